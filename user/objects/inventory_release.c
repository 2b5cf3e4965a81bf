// SPDX-License-Identifier: GPL-2.0
/* Letting go of the files that nobody runs any more, so that they can be deleted or unmounted. */
#include "objects/inventory_entry.h"

/* Closed objects spare us reading a program at each of its runs, and cost memory like their files. */
#define MAX_CLOSED		128
#define MAX_CLOSED_BYTES	(1ULL << 30)
/* Probed files are held, so that their next run is counted from its start. */
#define MAX_IDLE_PROBED		128

bool inventory_list_idle(struct inventory *inventory, GError **err)
{
	return device_idle_objects(inventory->device, inventory->idle, err);
}

static const struct coz_idle_object *idle_at(const struct inventory *inventory, unsigned int i)
{
	return &g_array_index(inventory->idle, struct coz_idle_object, i);
}

/* Once the file is not held, another may get its inode number. */
static void forget_identities(struct inventory *inventory, struct entry *entry)
{
	for (unsigned int i = 0; i < entry->identities->len; i++)
		g_hash_table_remove(inventory->scanned, entry->identities->pdata[i]);
	g_ptr_array_set_size(entry->identities, 0);
}

static void unlist(struct inventory *inventory, uint32_t id)
{
	/* It is most likely a new one. */
	for (unsigned int i = inventory->ids->len; i--;) {
		if (g_array_index(inventory->ids, uint32_t, i) != id)
			continue;
		g_array_remove_index(inventory->ids, i);
		inventory->nr_taken -= i < inventory->nr_taken;
		return;
	}
}

/* False if it has been mapped again. */
static bool forget(struct inventory *inventory, uint32_t id,
		   const struct inventory_observer *observer)
{
	struct entry *entry = inventory_entry(inventory, id);
	g_autoptr(GList) lines = NULL;

	if (!device_release_object(inventory->device, id, COZ_OBJECT_FORGET))
		return false;
	if (!entry)
		return true;
	inventory_keep_notices(inventory, id);
	forget_identities(inventory, entry);
	if (entry->is_closed)
		g_ptr_array_remove(inventory->closed, entry);
	else
		unlist(inventory, id);
	lines = catalogue_remove(inventory->catalogue, id);
	g_hash_table_remove(inventory->entries, GUINT_TO_POINTER(id));
	observer->forgotten(id, lines, observer->data);
	return true;
}

void inventory_forget_gone(struct inventory *inventory, const struct inventory_observer *observer)
{
	for (unsigned int i = 0; i < inventory->idle->len; i++)
		if (idle_at(inventory, i)->flags & COZ_OBJECT_GONE)
			forget(inventory, idle_at(inventory, i)->id, observer);
}

static void close_entry(struct inventory *inventory, struct entry *entry)
{
	/* The rows can't be given later. It may have got probes since it was listed. */
	inventory_put_to_use(inventory, entry);
	if (!device_release_object(inventory->device, entry->id, 0))
		return;
	forget_identities(inventory, entry);
	if (entry->is_closed)
		return;
	catalogue_close(inventory->catalogue, entry->id);
	unlist(inventory, entry->id);
	entry->is_closed = true;
	g_ptr_array_add(inventory->closed, entry);
}

/* NULL unless the closed objects take too much room. One always stays, however large. */
static const struct entry *next_to_evict(const struct inventory *inventory)
{
	const GPtrArray *closed = inventory->closed;
	const struct entry *stalest = NULL;
	uint64_t bytes = 0;

	for (unsigned int i = 0; i < closed->len; i++) {
		const struct entry *entry = closed->pdata[i];

		bytes += object_file_size(catalogue_object(inventory->catalogue, entry->id));
		if (!stalest || entry->used_at < stalest->used_at)
			stalest = entry;
	}
	return closed->len > MAX_CLOSED || (closed->len > 1 && bytes > MAX_CLOSED_BYTES) ?
	       stalest : NULL;
}

static bool is_worth_keeping(const struct inventory *inventory, const struct entry *entry)
{
	return catalogue_object(inventory->catalogue, entry->id) &&
	       (entry->used_at || catalogue_is_indexed(inventory->catalogue, entry->id));
}

static int latest_first(const void *a, const void *b)
{
	const struct entry *left = *(struct entry *const *)a, *right = *(struct entry *const *)b;

	return (left->met_at < right->met_at) - (left->met_at > right->met_at);
}

void inventory_close_idle(struct inventory *inventory, const struct inventory_observer *observer)
{
	g_autoptr(GPtrArray) probed = g_ptr_array_new();
	const struct entry *stalest;

	for (unsigned int i = 0; i < inventory->idle->len; i++) {
		const struct coz_idle_object *idle = idle_at(inventory, i);
		struct entry *entry = inventory_entry(inventory, idle->id);

		if ((idle->flags & COZ_OBJECT_GONE) || (entry && entry->is_named))
			continue;
		if (entry && (idle->flags & COZ_OBJECT_PROBED))
			g_ptr_array_add(probed, entry);
		else if (entry && is_worth_keeping(inventory, entry))
			close_entry(inventory, entry);
		/* A plain release fails if the file has got probes since it was listed. */
		else if (device_release_object(inventory->device, idle->id, 0))
			forget(inventory, idle->id, observer);
	}
	g_ptr_array_sort(probed, latest_first);
	for (unsigned int i = MAX_IDLE_PROBED; i < probed->len; i++)
		forget(inventory, ((struct entry *)probed->pdata[i])->id, observer);
	while ((stalest = next_to_evict(inventory)) && forget(inventory, stalest->id, observer))
		continue;
}
