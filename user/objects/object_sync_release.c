// SPDX-License-Identifier: GPL-2.0
/* Letting go of the files that nobody runs any more, so that they can be deleted or unmounted. */
#include "objects/object_sync_entry.h"

/* Closed objects spare us reading a program at each of its runs, and cost memory like their files. */
#define MAX_CLOSED		128
#define MAX_CLOSED_BYTES	(1ULL << 30)
/* Probed files are held, so that their next run is counted from its start. */
#define MAX_IDLE_PROBED		128

bool object_sync_list_idle(struct object_sync *sync, GError **err)
{
	return device_idle_objects(sync->device, sync->idle, err);
}

static const struct coz_idle_object *idle_at(const struct object_sync *sync, unsigned int i)
{
	return &g_array_index(sync->idle, struct coz_idle_object, i);
}

/* Once the file is not held, another may get its inode number. */
static void forget_identities(struct object_sync *sync, struct entry *entry)
{
	for (unsigned int i = 0; i < entry->identities->len; i++)
		g_hash_table_remove(sync->scanned, entry->identities->pdata[i]);
	g_ptr_array_set_size(entry->identities, 0);
}

static void unlist(struct object_sync *sync, uint32_t id)
{
	/* It is most likely a new one. */
	for (unsigned int i = sync->ids->len; i--;) {
		if (g_array_index(sync->ids, uint32_t, i) != id)
			continue;
		g_array_remove_index(sync->ids, i);
		sync->nr_taken -= i < sync->nr_taken;
		return;
	}
}

/* False if it has been mapped again. */
static bool forget(struct object_sync *sync, uint32_t id,
		   const struct object_sync_observer *observer)
{
	struct entry *entry = object_sync_entry(sync, id);
	g_autoptr(GList) lines = NULL;

	if (!device_release_object(sync->device, id, COZ_OBJECT_FORGET))
		return false;
	if (!entry)
		return true;
	object_sync_keep_notices(sync, id);
	forget_identities(sync, entry);
	if (entry->is_closed)
		g_ptr_array_remove(sync->closed, entry);
	else
		unlist(sync, id);
	lines = symbolizer_remove(sync->symbolizer, id);
	g_hash_table_remove(sync->entries, GUINT_TO_POINTER(id));
	observer->forgotten(id, lines, observer->data);
	return true;
}

void object_sync_forget_gone(struct object_sync *sync, const struct object_sync_observer *observer)
{
	for (unsigned int i = 0; i < sync->idle->len; i++)
		if (idle_at(sync, i)->flags & COZ_OBJECT_GONE)
			forget(sync, idle_at(sync, i)->id, observer);
}

static void close_entry(struct object_sync *sync, struct entry *entry)
{
	/* The rows can't be given later. It may have got probes since it was listed. */
	object_sync_put_to_use(sync, entry);
	if (!device_release_object(sync->device, entry->id, 0))
		return;
	forget_identities(sync, entry);
	if (entry->is_closed)
		return;
	symbolizer_close(sync->symbolizer, entry->id);
	unlist(sync, entry->id);
	entry->is_closed = true;
	g_ptr_array_add(sync->closed, entry);
}

/* NULL unless the closed objects take too much room. One always stays, however large. */
static const struct entry *next_to_evict(const struct object_sync *sync)
{
	const GPtrArray *closed = sync->closed;
	const struct entry *stalest = NULL;
	uint64_t bytes = 0;

	for (unsigned int i = 0; i < closed->len; i++) {
		const struct entry *entry = closed->pdata[i];

		bytes += object_file_size(symbolizer_object(sync->symbolizer, entry->id));
		if (!stalest || entry->used_at < stalest->used_at)
			stalest = entry;
	}
	return closed->len > MAX_CLOSED || (closed->len > 1 && bytes > MAX_CLOSED_BYTES) ?
	       stalest : NULL;
}

static bool is_worth_keeping(const struct object_sync *sync, const struct entry *entry)
{
	return symbolizer_object(sync->symbolizer, entry->id) &&
	       (entry->used_at || symbolizer_is_indexed(sync->symbolizer, entry->id));
}

static int latest_first(const void *a, const void *b)
{
	const struct entry *left = *(struct entry *const *)a, *right = *(struct entry *const *)b;

	return (left->met_at < right->met_at) - (left->met_at > right->met_at);
}

void object_sync_close_idle(struct object_sync *sync, const struct object_sync_observer *observer)
{
	g_autoptr(GPtrArray) probed = g_ptr_array_new();
	const struct entry *stalest;

	for (unsigned int i = 0; i < sync->idle->len; i++) {
		const struct coz_idle_object *idle = idle_at(sync, i);
		struct entry *entry = object_sync_entry(sync, idle->id);

		if ((idle->flags & COZ_OBJECT_GONE) || (entry && entry->is_named))
			continue;
		if (entry && (idle->flags & COZ_OBJECT_PROBED))
			g_ptr_array_add(probed, entry);
		else if (entry && is_worth_keeping(sync, entry))
			close_entry(sync, entry);
		/* A plain release fails if the file has got probes since it was listed. */
		else if (device_release_object(sync->device, idle->id, 0))
			forget(sync, idle->id, observer);
	}
	g_ptr_array_sort(probed, latest_first);
	for (unsigned int i = MAX_IDLE_PROBED; i < probed->len; i++)
		forget(sync, ((struct entry *)probed->pdata[i])->id, observer);
	while ((stalest = next_to_evict(sync)) && forget(sync, stalest->id, observer))
		continue;
}
