/* SPDX-License-Identifier: GPL-2.0 */
/* The reader's side of a ring. */
#ifndef KERNEL_RING_H
#define KERNEL_RING_H

#include <coz_abi.h>
#include <stdbool.h>
#include <stdint.h>

/*
 * Hands every waiting sample to @consume, oldest first; the sample is valid during the call only.
 * False if the ring held something that is no sample, in which case the rest is discarded.
 */
bool ring_drain(struct coz_ring *ring, uint32_t ring_words,
		void (*consume)(const struct coz_sample *sample, void *data), void *data);

/* The same for a ring of events, which are all of one size. */
void ring_drain_events(struct coz_ring *ring, uint32_t ring_words,
		       void (*consume)(const struct coz_event *event, void *data), void *data);

#endif
