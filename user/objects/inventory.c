// SPDX-License-Identifier: GPL-2.0
#include "objects/inventory_entry.h"

#include <fcntl.h>
#include <unistd.h>

#include "kernel/procfs.h"
#include "profile/records.h"
#include "symbols/elf/unwind.h"

/* Of the objects that come after the start. A sample names its own object in any case. */
#define MAX_LISTED_LATE 4096

static bool give_rows(struct inventory *inventory, uint32_t id, GArray *rows, GError **err)
{
	bool given = device_set_unwind(inventory->device, id, rows, err);

	g_array_unref(rows);
	return given;
}

/* Rows and lines take time to read, and most files never run: so only on demand. */
void inventory_put_to_use(struct inventory *inventory, struct entry *entry)
{
	g_autoptr(GError) problem = NULL;
	uint32_t id = entry->id;
	struct object *object;

	if (entry->in_use)
		return;
	entry->in_use = true;
	object = catalogue_object(inventory->catalogue, id);
	if (!object)
		return;
	if (object_is_executable(object))
		catalogue_mark_main(inventory->catalogue, id);
	if (!give_rows(inventory, id, unwind_rows(object), &problem))
		object_add_notice(object, g_strdup_printf("stacks may end in %s: %s",
							  object_path(object), problem->message));
}

static void free_entry(void *data)
{
	struct entry *entry = data;

	g_ptr_array_unref(entry->identities);
	g_free(entry);
}

struct inventory *inventory_new(struct device *device, struct catalogue *catalogue,
				char *const *debug_dirs)
{
	struct inventory *inventory = g_new0(struct inventory, 1);

	inventory->device = device;
	inventory->catalogue = catalogue;
	inventory->debug_dirs = debug_dirs;
	inventory->entries = g_hash_table_new_full(NULL, NULL, NULL, free_entry);
	inventory->scanned = g_hash_table_new(g_str_hash, g_str_equal);
	inventory->ids = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	inventory->idle = g_array_new(FALSE, FALSE, sizeof(struct coz_idle_object));
	inventory->closed = g_ptr_array_new();
	inventory->notices = g_ptr_array_new_with_free_func(g_free);
	inventory->listed = g_array_new(FALSE, FALSE, sizeof(struct profile_object));
	inventory->texts = g_string_chunk_new(PATH_MAX);
	inventory->fingerprints = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	give_rows(inventory, COZ_OBJECT_VDSO, unwind_rows_of_vdso(), NULL);
	return inventory;
}

void inventory_free(struct inventory *inventory)
{
	g_hash_table_unref(inventory->fingerprints);
	g_string_chunk_free(inventory->texts);
	g_array_unref(inventory->listed);
	g_ptr_array_unref(inventory->notices);
	g_ptr_array_unref(inventory->closed);
	g_array_unref(inventory->idle);
	g_array_unref(inventory->ids);
	g_hash_table_unref(inventory->scanned);
	g_hash_table_unref(inventory->entries);
	g_free(inventory);
}

void inventory_wait_for_samples(struct inventory *inventory)
{
	inventory->waits_for_samples = true;
}

static struct entry *add_entry(struct inventory *inventory, uint32_t id)
{
	struct entry *entry = g_new0(struct entry, 1);

	entry->id = id;
	entry->met_at = ++inventory->clock;
	entry->identities = g_ptr_array_new_with_free_func(g_free);
	g_hash_table_insert(inventory->entries, GUINT_TO_POINTER(id), entry);
	return entry;
}

void inventory_leave_out(struct inventory *inventory, uint32_t id)
{
	if (!inventory_entry(inventory, id))
		add_entry(inventory, id)->is_named = true;
}

static void list_object(struct inventory *inventory, const struct object *object)
{
	const char *build_id = object_build_id(object);
	struct profile_object listed = { 0 };

	if (inventory->has_described &&
	    inventory->listed->len - inventory->nr_described >= MAX_LISTED_LATE)
		return;
	if (!g_hash_table_add(inventory->fingerprints,
			      g_strjoin(" ", build_id ?: "", object_path(object), NULL)))
		return;
	listed.path = g_string_chunk_insert(inventory->texts, object_path(object));
	listed.build_id = build_id ? g_string_chunk_insert(inventory->texts, build_id) : NULL;
	g_array_append_val(inventory->listed, listed);
}

/* Takes over @fd. A file that isn't ELF, such as a JIT's, has no lines and is left out. */
static struct entry *catalogue_file(struct inventory *inventory, uint32_t id, int fd, pid_t pid)
{
	g_autofree char *path = procfs_path_of(fd);
	g_autofree char *root = procfs_root(pid);
	struct object *object = object_open(fd, path, root, NULL);
	struct entry *entry = add_entry(inventory, id);

	if (!object)
		return entry;
	object_look_in(object, (const char *const *)inventory->debug_dirs);
	catalogue_add(inventory->catalogue, id, object);
	g_array_append_val(inventory->ids, id);
	list_object(inventory, object);
	/* Nearly every stack passes through these, from the first experiment on. */
	if (!inventory->waits_for_samples &&
	    (object_is_executable(object) || strstr(path, "/libc.so")))
		inventory_put_to_use(inventory, entry);
	return entry;
}

static int open_regular(const struct root *root, const char *path)
{
	const char *fault;

	return root_open_file(root, path, &fault);
}

/* Takes over @fd. NULL if the module refuses it. */
static struct entry *add_file(struct inventory *inventory, int fd, pid_t pid, GError **err)
{
	uint32_t id;
	bool added = device_add_object(inventory->device, fd, &id, err);

	if (added && !inventory_entry(inventory, id))
		return catalogue_file(inventory, id, fd, pid);
	close(fd);
	return added ? inventory_entry(inventory, id) : NULL;
}

/* Takes over @fd, which is -1 if there is no such file. */
static bool add_named(struct inventory *inventory, int fd, pid_t pid, GError **err)
{
	struct entry *entry = fd < 0 ? NULL : add_file(inventory, fd, pid, err);

	if (entry)
		entry->is_named = true;
	return fd < 0 || entry;
}

bool inventory_add_program(struct inventory *inventory, const char *path, GError **err)
{
	return add_named(inventory, open_regular(NULL, path), getpid(), err);
}

static bool add_seen_by(struct inventory *inventory, pid_t pid, const char *path, GError **err)
{
	g_autofree char *directory = procfs_root(pid);
	struct root *root = root_get(directory);
	int fd = root ? open_regular(root, path) : -1;

	root_put(root);
	return add_named(inventory, fd, pid, err);
}

bool inventory_add_path(struct inventory *inventory, const char *path, GError **err)
{
	g_autoptr(GArray) pids = device_processes(inventory->device, err);

	if (!pids)
		return false;
	/* Members come first: a file that we share may have its debug file under their root. */
	for (unsigned int i = 0; i < pids->len; i++)
		if (!add_seen_by(inventory, g_array_index(pids, pid_t, i), path, err))
			return false;
	return inventory_add_program(inventory, path, err);
}

/* A file that the module has no room for is left out: a build may run any number of them. */
void inventory_scan_process(struct inventory *inventory, pid_t pid)
{
	g_autoptr(GArray) mappings = procfs_mappings(pid);

	for (unsigned int i = 0; i < mappings->len; i++) {
		const struct mapping *mapping = &g_array_index(mappings, struct mapping, i);
		struct entry *entry;
		char *identity;
		int fd;

		if (g_hash_table_contains(inventory->scanned, mapping->identity))
			continue;
		fd = open_regular(NULL, mapping->link);
		if (fd < 0)
			continue;	/* unmapped meanwhile; if it matters, a sample names it */
		entry = add_file(inventory, fd, pid, NULL);
		if (!entry)
			continue;
		identity = g_strdup(mapping->identity);
		g_ptr_array_add(entry->identities, identity);
		g_hash_table_add(inventory->scanned, identity);
	}
}

bool inventory_scan(struct inventory *inventory, GError **err)
{
	g_autoptr(GArray) pids = device_processes(inventory->device, err);

	for (unsigned int i = 0; pids && i < pids->len; i++)
		inventory_scan_process(inventory, g_array_index(pids, pid_t, i));
	return pids;
}

bool inventory_meet(struct inventory *inventory, uint32_t id, pid_t pid)
{
	struct entry *entry = inventory_entry(inventory, id);

	if (!id || id == COZ_OBJECT_VDSO)
		return true;
	if (!entry) {
		int fd = device_open_object(inventory->device, id, NULL);

		if (fd < 0)
			return false;
		entry = catalogue_file(inventory, id, fd, pid);
	}
	entry->used_at = ++inventory->clock;
	inventory_put_to_use(inventory, entry);
	return true;
}

const GArray *inventory_ids(const struct inventory *inventory)
{
	return inventory->ids;
}

unsigned int inventory_take_new(struct inventory *inventory)
{
	unsigned int first = inventory->nr_taken;

	inventory->nr_taken = inventory->ids->len;
	return first;
}

void inventory_keep_notices(struct inventory *inventory, uint32_t id)
{
	struct object *object = catalogue_object(inventory->catalogue, id);
	char *notice;

	while (object && (notice = object_take_notice(object)))
		g_ptr_array_add(inventory->notices, notice);
}

GPtrArray *inventory_take_notices(struct inventory *inventory)
{
	GPtrArray *notices = inventory->notices;

	for (unsigned int i = 0; i < inventory->ids->len; i++)
		inventory_keep_notices(inventory, g_array_index(inventory->ids, uint32_t, i));
	for (unsigned int i = 0; i < inventory->closed->len; i++)
		inventory_keep_notices(inventory, ((struct entry *)inventory->closed->pdata[i])->id);
	inventory->notices = g_ptr_array_new_with_free_func(g_free);
	return notices;
}

GArray *inventory_describe_new(struct inventory *inventory)
{
	GArray *objects = g_array_copy(inventory->listed);

	g_array_remove_range(objects, 0, inventory->nr_described);
	inventory->nr_described = inventory->listed->len;
	inventory->has_described = true;
	return objects;
}
