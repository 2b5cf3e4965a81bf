/* SPDX-License-Identifier: GPL-2.0 */
/* The inside of an inventory, for its own files only. */
#ifndef OBJECTS_INVENTORY_ENTRY_H
#define OBJECTS_INVENTORY_ENTRY_H

#include "objects/inventory.h"

/* One for each object that we have met, also if it turned out not to be ELF. */
struct entry {
	uint32_t id;
	bool in_use;		/* the module has its unwind rows */
	bool is_named;		/* by the user, who may have meant a program that is yet to run */
	bool is_closed;
	uint64_t met_at;	/* on the inventory's clock */
	uint64_t used_at;	/* the same, or 0 if it was never sampled */
	GPtrArray *identities;	/* its keys in the inventory's @scanned */
};

struct inventory {
	struct device *device;
	struct catalogue *catalogue;
	char *const *debug_dirs;
	bool waits_for_samples;
	GHashTable *entries;	/* by id */
	GHashTable *scanned;	/* the identities of mappings whose files are held */
	GArray *ids;
	unsigned int nr_taken;	/* of @ids, by inventory_take_new() */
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

static inline struct entry *inventory_entry(const struct inventory *inventory, uint32_t id)
{
	return g_hash_table_lookup(inventory->entries, GUINT_TO_POINTER(id));
}

/* Gives the module the object's unwind rows, and brings a program into the default scope. */
void inventory_put_to_use(struct inventory *inventory, struct entry *entry);

/* Moves the object's notices to the inventory's own. */
void inventory_keep_notices(struct inventory *inventory, uint32_t id);

#endif
