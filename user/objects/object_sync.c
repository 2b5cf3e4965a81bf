// SPDX-License-Identifier: GPL-2.0
#include "objects/object_sync_entry.h"

#include <fcntl.h>
#include <unistd.h>

#include "kernel/procfs.h"
#include "profile/records.h"
#include "symbols/elf/unwind.h"

/* Of the objects that come after the start. A sample names its own object in any case. */
#define MAX_LISTED_LATE 4096

static bool give_rows(struct object_sync *sync, uint32_t id, GArray *rows, GError **err)
{
	bool given = device_set_unwind(sync->device, id, rows, err);

	g_array_unref(rows);
	return given;
}

/* Rows and lines take time to read, and most files never run: so only on demand. */
void object_sync_put_to_use(struct object_sync *sync, struct entry *entry)
{
	g_autoptr(GError) problem = NULL;
	uint32_t id = entry->id;
	struct object *object;

	if (entry->in_use)
		return;
	entry->in_use = true;
	object = symbolizer_object(sync->symbolizer, id);
	if (!object)
		return;
	if (object_is_executable(object))
		symbolizer_mark_main(sync->symbolizer, id);
	if (!give_rows(sync, id, unwind_rows(object), &problem))
		object_add_notice(object, g_strdup_printf("stacks may end in %s: %s",
							  object_path(object), problem->message));
}

static void free_entry(void *data)
{
	struct entry *entry = data;

	g_ptr_array_unref(entry->identities);
	g_free(entry);
}

struct object_sync *object_sync_new(struct device *device, struct symbolizer *symbolizer,
				    char *const *debug_dirs)
{
	struct object_sync *sync = g_new0(struct object_sync, 1);

	sync->device = device;
	sync->symbolizer = symbolizer;
	sync->debug_dirs = debug_dirs;
	sync->entries = g_hash_table_new_full(NULL, NULL, NULL, free_entry);
	sync->scanned = g_hash_table_new(g_str_hash, g_str_equal);
	sync->ids = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	sync->idle = g_array_new(FALSE, FALSE, sizeof(struct coz_idle_object));
	sync->closed = g_ptr_array_new();
	sync->notices = g_ptr_array_new_with_free_func(g_free);
	sync->listed = g_array_new(FALSE, FALSE, sizeof(struct profile_object));
	sync->texts = g_string_chunk_new(PATH_MAX);
	sync->fingerprints = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	give_rows(sync, COZ_OBJECT_VDSO, unwind_rows_of_vdso(), NULL);
	return sync;
}

void object_sync_free(struct object_sync *sync)
{
	g_hash_table_unref(sync->fingerprints);
	g_string_chunk_free(sync->texts);
	g_array_unref(sync->listed);
	g_ptr_array_unref(sync->notices);
	g_ptr_array_unref(sync->closed);
	g_array_unref(sync->idle);
	g_array_unref(sync->ids);
	g_hash_table_unref(sync->scanned);
	g_hash_table_unref(sync->entries);
	g_free(sync);
}

void object_sync_wait_for_samples(struct object_sync *sync)
{
	sync->waits_for_samples = true;
}

static struct entry *add_entry(struct object_sync *sync, uint32_t id)
{
	struct entry *entry = g_new0(struct entry, 1);

	entry->id = id;
	entry->met_at = ++sync->clock;
	entry->identities = g_ptr_array_new_with_free_func(g_free);
	g_hash_table_insert(sync->entries, GUINT_TO_POINTER(id), entry);
	return entry;
}

void object_sync_leave_out(struct object_sync *sync, uint32_t id)
{
	if (!object_sync_entry(sync, id))
		add_entry(sync, id)->is_named = true;
}

static void list_object(struct object_sync *sync, const struct object *object)
{
	const char *build_id = object_build_id(object);
	struct profile_object listed = { 0 };

	if (sync->has_described &&
	    sync->listed->len - sync->nr_described >= MAX_LISTED_LATE)
		return;
	if (!g_hash_table_add(sync->fingerprints,
			      g_strjoin(" ", build_id ?: "", object_path(object), NULL)))
		return;
	listed.path = g_string_chunk_insert(sync->texts, object_path(object));
	listed.build_id = build_id ? g_string_chunk_insert(sync->texts, build_id) : NULL;
	g_array_append_val(sync->listed, listed);
}

/* Takes over @fd. A file that isn't ELF, such as a JIT's, has no lines and is left out. */
static struct entry *add_to_symbolizer(struct object_sync *sync, uint32_t id, int fd, pid_t pid)
{
	g_autofree char *path = procfs_path_of(fd);
	g_autofree char *root = procfs_root(pid);
	struct object *object = object_open(fd, path, root, NULL);
	struct entry *entry = add_entry(sync, id);

	if (!object)
		return entry;
	object_look_in(object, (const char *const *)sync->debug_dirs);
	symbolizer_add(sync->symbolizer, id, object);
	g_array_append_val(sync->ids, id);
	list_object(sync, object);
	/* Nearly every stack passes through these, from the first experiment on. */
	if (!sync->waits_for_samples &&
	    (object_is_executable(object) || strstr(path, "/libc.so")))
		object_sync_put_to_use(sync, entry);
	return entry;
}

static int open_regular(const struct root *root, const char *path)
{
	const char *fault;

	return root_open_file(root, path, &fault);
}

/* Takes over @fd. NULL if the module refuses it. */
static struct entry *add_file(struct object_sync *sync, int fd, pid_t pid, GError **err)
{
	uint32_t id;
	bool added = device_add_object(sync->device, fd, &id, err);

	if (added && !object_sync_entry(sync, id))
		return add_to_symbolizer(sync, id, fd, pid);
	close(fd);
	return added ? object_sync_entry(sync, id) : NULL;
}

/* Takes over @fd, which is -1 if there is no such file. */
static bool add_named(struct object_sync *sync, int fd, pid_t pid, GError **err)
{
	struct entry *entry = fd < 0 ? NULL : add_file(sync, fd, pid, err);

	if (entry)
		entry->is_named = true;
	return fd < 0 || entry;
}

bool object_sync_add_program(struct object_sync *sync, const char *path, GError **err)
{
	return add_named(sync, open_regular(NULL, path), getpid(), err);
}

static bool add_seen_by(struct object_sync *sync, pid_t pid, const char *path, GError **err)
{
	g_autofree char *directory = procfs_root(pid);
	struct root *root = root_get(directory);
	int fd = root ? open_regular(root, path) : -1;

	root_put(root);
	return add_named(sync, fd, pid, err);
}

bool object_sync_add_path(struct object_sync *sync, const char *path, GError **err)
{
	g_autoptr(GArray) pids = device_processes(sync->device, err);

	if (!pids)
		return false;
	/* Members come first: a file that we share may have its debug file under their root. */
	for (unsigned int i = 0; i < pids->len; i++)
		if (!add_seen_by(sync, g_array_index(pids, pid_t, i), path, err))
			return false;
	return object_sync_add_program(sync, path, err);
}

/* A file that the module has no room for is left out: a build may run any number of them. */
void object_sync_scan_process(struct object_sync *sync, pid_t pid)
{
	g_autoptr(GArray) mappings = procfs_mappings(pid);

	for (unsigned int i = 0; i < mappings->len; i++) {
		const struct mapping *mapping = &g_array_index(mappings, struct mapping, i);
		struct entry *entry;
		char *identity;
		int fd;

		if (g_hash_table_contains(sync->scanned, mapping->identity))
			continue;
		fd = open_regular(NULL, mapping->link);
		if (fd < 0)
			continue;	/* unmapped meanwhile; if it matters, a sample names it */
		entry = add_file(sync, fd, pid, NULL);
		if (!entry)
			continue;
		identity = g_strdup(mapping->identity);
		g_ptr_array_add(entry->identities, identity);
		g_hash_table_add(sync->scanned, identity);
	}
}

bool object_sync_scan(struct object_sync *sync, GError **err)
{
	g_autoptr(GArray) pids = device_processes(sync->device, err);

	for (unsigned int i = 0; pids && i < pids->len; i++)
		object_sync_scan_process(sync, g_array_index(pids, pid_t, i));
	return pids;
}

bool object_sync_meet(struct object_sync *sync, uint32_t id, pid_t pid)
{
	struct entry *entry = object_sync_entry(sync, id);

	if (!id || id == COZ_OBJECT_VDSO)
		return true;
	if (!entry) {
		int fd = device_open_object(sync->device, id, NULL);

		if (fd < 0)
			return false;
		entry = add_to_symbolizer(sync, id, fd, pid);
	}
	entry->used_at = ++sync->clock;
	object_sync_put_to_use(sync, entry);
	return true;
}

const GArray *object_sync_ids(const struct object_sync *sync)
{
	return sync->ids;
}

unsigned int object_sync_take_new(struct object_sync *sync)
{
	unsigned int first = sync->nr_taken;

	sync->nr_taken = sync->ids->len;
	return first;
}

void object_sync_keep_notices(struct object_sync *sync, uint32_t id)
{
	struct object *object = symbolizer_object(sync->symbolizer, id);
	char *notice;

	while (object && (notice = object_take_notice(object)))
		g_ptr_array_add(sync->notices, notice);
}

GPtrArray *object_sync_take_notices(struct object_sync *sync)
{
	GPtrArray *notices = sync->notices;

	for (unsigned int i = 0; i < sync->ids->len; i++)
		object_sync_keep_notices(sync, g_array_index(sync->ids, uint32_t, i));
	for (unsigned int i = 0; i < sync->closed->len; i++)
		object_sync_keep_notices(sync, ((struct entry *)sync->closed->pdata[i])->id);
	sync->notices = g_ptr_array_new_with_free_func(g_free);
	return notices;
}

GArray *object_sync_describe_new(struct object_sync *sync)
{
	GArray *objects = g_array_copy(sync->listed);

	g_array_remove_range(objects, 0, sync->nr_described);
	sync->nr_described = sync->listed->len;
	sync->has_described = true;
	return objects;
}
