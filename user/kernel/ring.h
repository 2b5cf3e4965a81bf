/* SPDX-License-Identifier: GPL-2.0 */
/* The reader's side of a ring. */
#ifndef KERNEL_RING_H
#define KERNEL_RING_H

#include <coz_abi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The last sample that was rebuilt from a ring. Zero it to begin. */
struct ring_stack {
	unsigned int nr_frames;
	__u64 words[COZ_MAX_SAMPLE_WORDS];
};

/*
 * Hands every waiting sample to @consume, oldest first; the sample is valid during the call only.
 * It still lacks its shared frames, and takes ring_sample_size() bytes.
 * False if the ring held something that is no sample, in which case the rest is discarded.
 */
bool ring_drain(struct coz_ring *ring, uint32_t ring_words,
		void (*consume)(const struct coz_sample *sample, void *data), void *data);

size_t ring_sample_size(const struct coz_sample *sample);

/*
 * Give it each of a ring's samples in turn. Returns the sample with all its frames, valid until the
 * next call, or NULL if it shares more than there were.
 */
const struct coz_sample *ring_rebuild(struct ring_stack *last, const struct coz_sample *sample);

/* Drains a ring of events, which are all of one size. */
void ring_drain_events(struct coz_ring *ring, uint32_t ring_words,
		       void (*consume)(const struct coz_event *event, void *data), void *data);

#endif
