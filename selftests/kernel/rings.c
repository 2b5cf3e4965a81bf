// SPDX-License-Identifier: GPL-2.0
#include "rings.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "session.h"
#include "support.h"

#define HEADER_WORDS	(sizeof(struct coz_sample) / sizeof(uint64_t))

static struct rings map_set(int session, int set)
{
	struct rings rings = { .info = session_info(session) };
	size_t size = (size_t)rings.info.nr_rings * rings.info.ring_stride;

	rings.memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, session, set * size);
	rings.last = calloc(rings.info.nr_rings, sizeof(*rings.last));
	REQUIRE(rings.memory != MAP_FAILED && rings.last);
	return rings;
}

struct rings rings_map(int session)
{
	return map_set(session, 0);
}

struct rings rings_map_events(int session)
{
	return map_set(session, 1);
}

struct coz_ring *rings_at(const struct rings *rings, unsigned int cpu)
{
	return (struct coz_ring *)(rings->memory + (size_t)cpu * rings->info.ring_stride);
}

uint64_t user_frame(const union sample *sample)
{
	const struct coz_sample *fields = &sample->fields;

	return fields->flags & COZ_SAMPLE_SOFTIRQ ? 0 : fields->frames[fields->nr_kernel_frames];
}

static bool take(struct coz_ring *ring, uint32_t ring_words, union sample *last,
		 union sample *sample)
{
	struct coz_sample *fields = &sample->fields;
	uint64_t head = __atomic_load_n(&ring->head, __ATOMIC_ACQUIRE);
	uint64_t tail = ring->tail;
	size_t fresh;

	if (tail == head)
		return false;
	for (size_t i = 0; i < HEADER_WORDS; i++)
		sample->words[i] = ring->data[tail++ % ring_words];
	if (fields->link.type > COZ_TYPE_STACK) {
		REQUIRE(!fields->nr_frames && !fields->nr_shared_frames && tail <= head);
		__atomic_store_n(&ring->tail, tail, __ATOMIC_RELEASE);
		return true;
	}
	REQUIRE(fields->nr_frames >= 1 && fields->nr_kernel_frames <= COZ_MAX_KERNEL_FRAMES);
	REQUIRE(fields->nr_frames - fields->nr_kernel_frames <= COZ_MAX_FRAMES);
	REQUIRE(fields->nr_frames >=
		fields->nr_kernel_frames + !(fields->flags & COZ_SAMPLE_SOFTIRQ));
	REQUIRE(fields->nr_shared_frames <= MIN(fields->nr_frames, last->fields.nr_frames));
	fresh = fields->nr_frames - fields->nr_shared_frames;
	for (size_t i = 0; i < fresh; i++)
		sample->words[HEADER_WORDS + i] = ring->data[tail++ % ring_words];
	memcpy(fields->frames + fresh,
	       last->fields.frames + last->fields.nr_frames - fields->nr_shared_frames,
	       fields->nr_shared_frames * sizeof(uint64_t));
	memcpy(last, sample, (HEADER_WORDS + fields->nr_frames) * sizeof(uint64_t));
	REQUIRE(tail <= head);
	__atomic_store_n(&ring->tail, tail, __ATOMIC_RELEASE);
	return true;
}

bool rings_next(const struct rings *rings, union sample *sample)
{
	for (unsigned int cpu = 0; cpu < rings->info.nr_rings; cpu++)
		if (take(rings_at(rings, cpu), rings->info.ring_words, &rings->last[cpu], sample))
			return true;
	return false;
}

bool rings_next_event(const struct rings *rings, struct coz_event *event)
{
	for (unsigned int cpu = 0; cpu < rings->info.nr_rings; cpu++) {
		struct coz_ring *ring = rings_at(rings, cpu);
		uint64_t tail = ring->tail;

		if (tail == __atomic_load_n(&ring->head, __ATOMIC_ACQUIRE))
			continue;
		memcpy(event, &ring->data[tail % rings->info.ring_words], sizeof(*event));
		__atomic_store_n(&ring->tail, tail + sizeof(*event) / sizeof(*ring->data),
				 __ATOMIC_RELEASE);
		return true;
	}
	return false;
}

long rings_drain(const struct rings *rings, pid_t tid)
{
	union sample sample;
	long count = 0;

	while (rings_next(rings, &sample))
		count += sample.fields.tid == tid;
	return count;
}

bool is_sampled(const struct rings *rings, struct worker *worker)
{
	worker_call(worker, job_burn_hot, 20 * MS);
	return rings_drain(rings, worker->tid) > 0;
}
