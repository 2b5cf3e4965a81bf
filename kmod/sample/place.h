/* SPDX-License-Identifier: GPL-2.0 */
/* From an address in the current thread to an object and offset, in an interrupt. */
#ifndef COZ_PLACE_H
#define COZ_PLACE_H

#include "sample/mapping.h"

#define COZ_CACHED_MAPPINGS 8

struct coz_objects;

/*
 * A thread's recent executable mappings. They spare it the process's shared mmap_lock, and answer
 * while a writer holds that.
 */
struct coz_mappings {
	struct coz_mapping recent[COZ_CACHED_MAPPINGS];
	unsigned long exec_pages;	/* the process's, when recent[] was last emptied */
	u64 exec_id;
	u64 emptied;
	unsigned int next;
	bool may_lock;
	bool were_locked;	/* or could not be, at a look-up since the last refresh */
};

/*
 * Forgets what may have changed. Call it once for each sample; current must have an mm. Under a
 * scheduler's lock it may not lock the mappings, since the unlock could wake a thread.
 */
void coz_mappings_refresh(struct coz_mappings *mappings, u64 now, bool may_lock);

/* Valid until the next call. NULL if @address isn't code, or can't be looked up just now. */
const struct coz_mapping *coz_mapping_of(struct coz_mappings *mappings, struct coz_objects *objects,
					 unsigned long address);

#endif
