/* SPDX-License-Identifier: GPL-2.0 */
/* The rings that carry samples or events to the agent, one for each CPU. */
#ifndef COZ_RING_H
#define COZ_RING_H

#include <linux/mm.h>

#include <coz_abi.h>

/* Some seconds of most programs, and 30 samples of the largest size; a power of two. */
#define COZ_RING_WORDS	32768
#define COZ_RING_STRIDE	PAGE_ALIGN(sizeof(struct coz_ring) + COZ_RING_WORDS * sizeof(u64))

/* Kept out of the mapping, where the reader could change it. */
struct coz_ring_writer {
	u64 head;
	u64 lost;
};

/* The stack of a ring's last sample, which ends where @frames does. */
struct coz_ring_stack {
	unsigned int count;
	u64 frames[COZ_MAX_KERNEL_FRAMES + COZ_MAX_FRAMES];
};

size_t coz_rings_size(void);
void *coz_rings_alloc(void);
void coz_rings_free(void *rings);
int coz_rings_map(void *rings, struct vm_area_struct *vma);

/*
 * Appends to this CPU's ring, or counts the loss if that would take it past @room words.
 * Interrupts must be off.
 */
bool coz_ring_write(void *rings, struct coz_ring_writer *writer, const void *record, size_t size,
		    u32 room);

/* The same for a sample, less the frames that it shares with @last. */
void coz_ring_write_sample(void *rings, struct coz_ring_writer *writer, struct coz_ring_stack *last,
			   struct coz_sample *sample);

#endif
