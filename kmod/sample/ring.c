// SPDX-License-Identifier: GPL-2.0
#include <linux/smp.h>
#include <linux/vmalloc.h>

#include "compat.h"
#include "sample/ring.h"

size_t coz_rings_size(void)
{
	return (size_t)nr_cpu_ids * COZ_RING_STRIDE;
}

void *coz_rings_alloc(void)
{
	return vmalloc_user(coz_rings_size());
}

void coz_rings_free(void *rings)
{
	vfree(rings);
}

int coz_rings_map(void *rings, struct vm_area_struct *vma)
{
	if (vma->vm_end - vma->vm_start != coz_rings_size() || !(vma->vm_flags & VM_SHARED))
		return -EINVAL;
	/* The mapping keeps the session open, and a child of the agent must not. */
	vm_flags_set(vma, VM_DONTCOPY);
	return remap_vmalloc_range(vma, rings, 0);
}

bool coz_ring_write(void *rings, struct coz_ring_writer *writer, const void *record, size_t size,
		    u32 room)
{
	struct coz_ring *ring = rings + (size_t)smp_processor_id() * COZ_RING_STRIDE;
	size_t nr_words = size / sizeof(u64);
	size_t at = writer->head % COZ_RING_WORDS;
	size_t before_end = min_t(size_t, nr_words, COZ_RING_WORDS - at);
	const u64 *words = record;
	/* Pairs with the reader's release: it has done with the words that we now overwrite. */
	u64 used = writer->head - smp_load_acquire(&ring->tail);

	lockdep_assert_irqs_disabled();
	if (used > room - nr_words) {
		WRITE_ONCE(writer->lost, writer->lost + 1);
		return false;
	}
	memcpy(&ring->data[at], words, before_end * sizeof(u64));
	memcpy(ring->data, words + before_end, (nr_words - before_end) * sizeof(u64));
	writer->head += nr_words;
	/* Pairs with the reader's acquire: the record is whole before the head passes it. */
	smp_store_release(&ring->head, writer->head);
	return true;
}

void coz_ring_write_sample(void *rings, struct coz_ring_writer *writer, struct coz_ring_stack *last,
			   struct coz_sample *sample)
{
	u64 *last_end = last->frames + ARRAY_SIZE(last->frames);
	const u64 *end = sample->frames + sample->nr_frames;
	long limit = min_t(long, last->count, sample->nr_frames), shared = 0;
	size_t fresh;

	while (shared < limit && end[-1 - shared] == last_end[-1 - shared])
		shared++;
	sample->nr_shared_frames = shared;
	fresh = sample->nr_frames - shared;
	if (!coz_ring_write(rings, writer, sample, struct_size(sample, frames, fresh),
			    COZ_RING_WORDS))
		return;
	memcpy(last_end - sample->nr_frames, sample->frames, fresh * sizeof(u64));
	last->count = sample->nr_frames;
}
