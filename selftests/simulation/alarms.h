/* SPDX-License-Identifier: GPL-2.0 */
/* The model's events, in a binary heap. GSequence allocates for each, which is slow under ASan. */
#ifndef SIMULATION_ALARMS_H
#define SIMULATION_ALARMS_H

#include <glib.h>
#include <stdint.h>

struct machine;

struct alarm {
	uint64_t at;
	uint64_t order;		/* among those of the same time */
	unsigned int place;	/* in the heap, from 1; 0 if it is not set */
	void (*ring)(struct machine *machine, void *owner);
	void *owner;
};

void alarms_add(GPtrArray *heap, struct alarm *alarm);

/* Does nothing to one that is not set. */
void alarms_remove(GPtrArray *heap, struct alarm *alarm);

struct alarm *alarms_first(const GPtrArray *heap);

#endif
