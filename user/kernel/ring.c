// SPDX-License-Identifier: GPL-2.0
#include "kernel/ring.h"

#include <string.h>

#define HEADER_WORDS (sizeof(struct coz_sample) / sizeof(__u64))
#define EVENT_WORDS (sizeof(struct coz_event) / sizeof(__u64))

/* A sample may straddle the ring's end, so each is copied out before it is read. */
union sample_copy {
	struct coz_sample sample;
	__u64 words[COZ_MAX_SAMPLE_WORDS];
};

size_t ring_sample_size(const struct coz_sample *sample)
{
	return sizeof(*sample) + (sample->nr_frames - sample->nr_shared_frames) * sizeof(__u64);
}

static bool is_valid(const struct coz_sample *sample)
{
	return (sample->nr_frames || sample->link.type >= COZ_TYPE_WAIT) &&
	       sample->nr_shared_frames <= sample->nr_frames &&
	       sample->nr_kernel_frames <= sample->nr_frames &&
	       sample->nr_kernel_frames <= COZ_MAX_KERNEL_FRAMES &&
	       sample->nr_frames - sample->nr_kernel_frames <= COZ_MAX_FRAMES &&
	       !sample->name[sizeof(sample->name) - 1];
}

static void copy_words(__u64 *to, const struct coz_ring *ring, uint32_t ring_words, uint64_t from,
		       uint64_t count)
{
	for (uint64_t i = 0; i < count; i++)
		to[i] = ring->data[(from + i) & (ring_words - 1)];
}

/* The length in words of the sample at @tail, or 0 if there is no whole, valid one. */
static uint64_t copy_sample(union sample_copy *copy, const struct coz_ring *ring,
			    uint32_t ring_words, uint64_t tail, uint64_t waiting)
{
	uint64_t frames;

	if (waiting < HEADER_WORDS || waiting > ring_words)
		return 0;
	copy_words(copy->words, ring, ring_words, tail, HEADER_WORDS);
	frames = copy->sample.nr_frames - copy->sample.nr_shared_frames;
	if (!is_valid(&copy->sample) || HEADER_WORDS + frames > waiting)
		return 0;
	copy_words(copy->words + HEADER_WORDS, ring, ring_words, tail + HEADER_WORDS, frames);
	return HEADER_WORDS + frames;
}

bool ring_drain(struct coz_ring *ring, uint32_t ring_words,
		void (*consume)(const struct coz_sample *sample, void *data), void *data)
{
	/* Acquire: the samples before head are read only after head is. */
	uint64_t head = __atomic_load_n(&ring->head, __ATOMIC_ACQUIRE);
	uint64_t tail = ring->tail;
	union sample_copy copy;

	while (tail != head) {
		uint64_t length = copy_sample(&copy, ring, ring_words, tail, head - tail);

		if (!length)
			break;
		consume(&copy.sample, data);
		tail += length;
	}
	/* Release: the kernel reuses the words only after they have been copied. */
	__atomic_store_n(&ring->tail, head, __ATOMIC_RELEASE);
	return tail == head;
}

/* The shared frames stay where they are, and the rest of the sample goes in front of them. */
const struct coz_sample *ring_rebuild(struct ring_stack *last, const struct coz_sample *sample)
{
	void *whole = last->words + COZ_MAX_SAMPLE_WORDS - sample->nr_frames - HEADER_WORDS;

	if (!sample->nr_frames)
		return sample;
	if (sample->nr_shared_frames > last->nr_frames)
		return NULL;
	last->nr_frames = sample->nr_frames;
	return memcpy(whole, sample, ring_sample_size(sample));
}

void ring_drain_events(struct coz_ring *ring, uint32_t ring_words,
		       void (*consume)(const struct coz_event *event, void *data), void *data)
{
	/* Acquire and release: as for samples. */
	uint64_t head = __atomic_load_n(&ring->head, __ATOMIC_ACQUIRE);
	uint64_t waiting = head - ring->tail;
	union {
		struct coz_event event;
		__u64 words[EVENT_WORDS];
	} copy;

	for (; waiting >= EVENT_WORDS && waiting <= ring_words; waiting -= EVENT_WORDS) {
		copy_words(copy.words, ring, ring_words, head - waiting, EVENT_WORDS);
		consume(&copy.event, data);
	}
	__atomic_store_n(&ring->tail, head, __ATOMIC_RELEASE);
}
