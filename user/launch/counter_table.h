/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The memory that the agent shares with the preloaded library. Either side may find anything in it.
 */
#ifndef LAUNCH_COUNTER_TABLE_H
#define LAUNCH_COUNTER_TABLE_H

#include <coz_abi.h>
#include <stdint.h>

#include "launch/loadable.h"

#define COUNTER_TABLE_VARIABLE	"COZ_COUNTERS"	/* in the environment: the table's path */
#define COUNTER_SLOTS		COZ_MAX_NUMBERED_PROBES
#define COUNTER_SLOT_WORDS	(COZ_COUNTER_WORDS / COUNTER_SLOTS)	/* a cache line */
#define COUNTER_LABELS		1024	/* more than slots, since a lost race wastes one */
#define COUNTER_NAME_SIZE	1020

/* As upstream's coz.h numbers them. */
enum counter_kind {
	COUNTER_THROUGHPUT = 1,
	COUNTER_BEGIN,
	COUNTER_END,
};

struct counter_label {
	uint32_t kind;
	char name[COUNTER_NAME_SIZE];
};

/*
 * There is no lock for a dying process to keep. A process takes a label of its own, fills it in,
 * and then swaps its number into the first free slot.
 */
struct counter_table {
	uint64_t counts[COUNTER_SLOTS][COUNTER_SLOT_WORDS];	/* the page that the module reads */
	uint32_t slots[COUNTER_SLOTS];				/* a label's index + 1; 0 if free */
	uint64_t labels_taken;
	struct file_id loader;					/* the machine's own */
	uint32_t closed;					/* the agent is leaving */
	uint32_t open_offers;					/* programs yet to load it */
	struct counter_label labels[COUNTER_LABELS];
};

#endif
