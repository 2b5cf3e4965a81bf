/* SPDX-License-Identifier: GPL-2.0 */
/* A session's progress points, by the module's numbers, and how often each has been visited. */
#ifndef POINTS_POINTS_H
#define POINTS_POINTS_H

#include <coz_abi.h>
#include <stdint.h>

#include "base/messages.h"
#include "objects/object_sync.h"

#define POINTS_MOVED_TEXT \
	"the program has moved this code to anonymous or huge pages, where the kernel can't probe it\n" \
	"Name syscall:NAME or a function of a library, or start the program so that it leaves its text in place"

/* What others may read of one. */
struct point {
	char *name;
	bool is_latency;
	bool times_calls;	/* its requests are the calls of a function */
	bool is_marked;		/* by a program, and not named by the user */
	bool has_counters;
	bool is_moved;		/* some member runs it where no probe works */
	uint64_t hits;		/* the module's count */
	uint64_t stride;	/* visits to a hit */
	uint64_t visits;
	uint64_t counted_ns;	/* the time in which those were counted */
};

struct points;

struct points *points_new(struct messages *messages);
void points_free(struct points *points);

unsigned int points_count(const struct points *points);
const struct point *points_at(const struct points *points, uint32_t number);

/* Returns its number. The name must be new, and there must be room. */
uint32_t points_add(struct points *points, const char *name, bool is_latency);

/* The marked point @name, which is added if new. -1, with one warning, if there is no room. */
int points_add_marked(struct points *points, const char *name, bool is_latency);

/* The same for a new point that the agent probes by itself. */
int points_add_own(struct points *points, const char *name);

/* The point has code at @place. */
void points_note_place(struct points *points, uint32_t number, uint64_t place);

/* Warns, once for each, of the points that turn out to be in moved text. */
void points_find_moved(struct points *points, const struct object_sync *sync);

void points_note_calls(struct points *points, uint32_t number);
void points_note_counter(struct points *points, uint32_t number);

/*
 * The hits in the module's @tally so far are not counted: of any point, or of one with a new
 * stride.
 */
void points_start_counting(struct points *points, const struct coz_tally *tally);
void points_set_stride(struct points *points, uint32_t number, uint64_t stride,
		       const struct coz_tally *tally);

/* The last tally given to those two. */
const struct coz_tally *points_tally_at_probing(const struct points *points);

void points_count_hits(struct points *points, uint32_t number, uint64_t hits, uint64_t span_ns);

#endif
