/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A program's time per visit in its steady state, by the method of batch means. The batches adjoin,
 * so only the two ends of a series add an error of their own.
 */
#ifndef BENCH_BATCHES_H
#define BENCH_BATCHES_H

#include "../accuracy/estimate.h"
#include "../control.h"

struct batches {
	unsigned int settle_ms;	/* in which queues fill or drain after a change */
	unsigned int count;
	unsigned int ms;	/* of each */
};

/* Adds to @pairs, whose pairs_ratio() is then in microseconds. Exits if the program stalls. */
void batches_time(const struct batches *batches, const struct control *control,
		  struct pairs *pairs);

/* The gain from the batches of @base to those of @fast. */
struct estimate batches_gain(const struct pairs *base, const struct pairs *fast);

#endif
