/* SPDX-License-Identifier: GPL-2.0 */
/* The inside of an object sync, for its own files only. */
#ifndef OBJECTS_OBJECT_SYNC_ENTRY_H
#define OBJECTS_OBJECT_SYNC_ENTRY_H

#include "objects/object_sync.h"

/* One for each object that we have met, also if it turned out not to be ELF. */
struct entry {
	uint32_t id;
	bool in_use;		/* the module has its unwind rows */
	bool is_named;		/* by the user, who may have meant a program that is yet to run */
	bool is_closed;
	uint64_t met_at;	/* on the object sync's clock */
	uint64_t used_at;	/* the same, or 0 if it was never sampled */
	GPtrArray *identities;	/* its keys in the object sync's @scanned */
};

struct object_sync {
	struct device *device;
	struct symbolizer *symbolizer;
	char *const *debug_dirs;
	bool waits_for_samples;
	GHashTable *entries;	/* by id */
	GHashTable *scanned;	/* the identities of mappings whose files are held */
	GArray *ids;
	unsigned int nr_taken;	/* of @ids, by object_sync_take_new() */
	uint64_t clock;		/* counts meetings */
	GArray *idle;		/* struct coz_idle_object */
	GPtrArray *closed;	/* struct entry */
	GPtrArray *notices;	/* of objects that have left @ids */
	GArray *listed;		/* struct profile_object, with strings from the next */
	GStringChunk *texts;
	GHashTable *fingerprints;	/* of @listed */
	unsigned int nr_described;
	bool has_described;
};

static inline struct entry *object_sync_entry(const struct object_sync *sync, uint32_t id)
{
	return g_hash_table_lookup(sync->entries, GUINT_TO_POINTER(id));
}

/* Gives the module the object's unwind rows, and brings a program into the default scope. */
void object_sync_put_to_use(struct object_sync *sync, struct entry *entry);

/* Moves the object's notices to the object sync's own. */
void object_sync_keep_notices(struct object_sync *sync, uint32_t id);

#endif
