// SPDX-License-Identifier: GPL-2.0
#include "record/inventory.h"

#include <fcntl.h>
#include <unistd.h>

#include "profile/records.h"
#include "record/procfs.h"
#include "symbols/unwind.h"

struct inventory {
	struct device *device;
	struct catalogue *catalogue;
	GHashTable *scanned;		/* the identities of mappings */
	GArray *ids;
	GArray *unscanned;		/* pid_t: the rest of this round, or NULL */
	bool waits_for_samples;
	char *const *debug_dirs;
	bool in_use[COZ_MAX_OBJECTS + 1];
	bool met[COZ_MAX_OBJECTS + 1];	/* by id; also those that turned out not to be ELF */
};

static bool give_rows(struct inventory *inventory, uint32_t id, GArray *rows, GError **err)
{
	bool given = device_set_unwind(inventory->device, id, rows, err);

	g_array_unref(rows);
	return given;
}

/* Rows and lines take time to read, and most files never run: so only on demand. */
static void put_to_use(struct inventory *inventory, uint32_t id)
{
	g_autoptr(GError) problem = NULL;
	struct object *object;

	if (id > COZ_MAX_OBJECTS || inventory->in_use[id])
		return;
	inventory->in_use[id] = true;
	object = catalogue_object(inventory->catalogue, id);
	if (!object)
		return;
	if (object_is_executable(object))
		catalogue_mark_main(inventory->catalogue, id);
	if (!give_rows(inventory, id, unwind_rows(object), &problem))
		object_add_notice(object, g_strdup_printf("stacks may end in %s: %s",
							  object_path(object), problem->message));
}

struct inventory *inventory_new(struct device *device, struct catalogue *catalogue,
				char *const *debug_dirs)
{
	struct inventory *inventory = g_new0(struct inventory, 1);

	inventory->device = device;
	inventory->catalogue = catalogue;
	inventory->debug_dirs = debug_dirs;
	inventory->scanned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	inventory->ids = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	give_rows(inventory, COZ_OBJECT_VDSO, unwind_rows_of_vdso(), NULL);
	return inventory;
}

void inventory_free(struct inventory *inventory)
{
	g_hash_table_unref(inventory->scanned);
	g_array_unref(inventory->ids);
	g_clear_pointer(&inventory->unscanned, g_array_unref);
	g_free(inventory);
}

void inventory_wait_for_samples(struct inventory *inventory)
{
	inventory->waits_for_samples = true;
}

/* True once for each id. */
static bool first_meeting(struct inventory *inventory, uint32_t id)
{
	if (!id || id > COZ_MAX_OBJECTS || inventory->met[id])
		return false;
	inventory->met[id] = true;
	return true;
}

void inventory_leave_out(struct inventory *inventory, uint32_t id)
{
	first_meeting(inventory, id);
}

/* Takes over @fd. A file that isn't ELF, such as a JIT's, has no lines and is left out. */
static void catalogue_file(struct inventory *inventory, uint32_t id, int fd, pid_t pid)
{
	g_autofree char *path = procfs_path_of(fd);
	g_autofree char *root = procfs_root(pid);
	struct object *object = object_open(fd, path, root, NULL);

	if (!object)
		return;
	object_look_in(object, (const char *const *)inventory->debug_dirs);
	catalogue_add(inventory->catalogue, id, object);
	g_array_append_val(inventory->ids, id);
	/* Nearly every stack passes through these, from the first experiment on. */
	if (!inventory->waits_for_samples &&
	    (object_is_executable(object) || strstr(path, "/libc.so")))
		put_to_use(inventory, id);
}

static int open_regular(const struct root *root, const char *path)
{
	const char *fault;

	return root_open_file(root, path, &fault);
}

/* Takes over @fd. */
static bool add_file(struct inventory *inventory, int fd, pid_t pid, GError **err)
{
	uint32_t id;
	bool added = device_add_object(inventory->device, fd, &id, err);

	if (added && first_meeting(inventory, id))
		catalogue_file(inventory, id, fd, pid);
	else
		close(fd);
	return added;
}

bool inventory_add_program(struct inventory *inventory, const char *path, GError **err)
{
	int fd = open_regular(NULL, path);

	return fd < 0 || add_file(inventory, fd, getpid(), err);
}

static bool add_seen_by(struct inventory *inventory, pid_t pid, const char *path, GError **err)
{
	g_autofree char *directory = procfs_root(pid);
	struct root *root = root_get(directory);
	int fd = root ? open_regular(root, path) : -1;

	root_put(root);
	return fd < 0 || add_file(inventory, fd, pid, err);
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
static void scan_process(struct inventory *inventory, pid_t pid)
{
	g_autoptr(GArray) mappings = procfs_mappings(pid);

	for (unsigned int i = 0; i < mappings->len; i++) {
		const struct mapping *mapping = &g_array_index(mappings, struct mapping, i);
		int fd;

		if (g_hash_table_contains(inventory->scanned, mapping->identity))
			continue;
		fd = open_regular(NULL, mapping->link);
		if (fd < 0)
			continue;	/* unmapped meanwhile; if it matters, a sample names it */
		if (add_file(inventory, fd, pid, NULL))
			g_hash_table_add(inventory->scanned, g_strdup(mapping->identity));
	}
}

bool inventory_scan(struct inventory *inventory, GError **err)
{
	g_autoptr(GArray) pids = device_processes(inventory->device, err);

	for (unsigned int i = 0; pids && i < pids->len; i++)
		scan_process(inventory, g_array_index(pids, pid_t, i));
	return pids;
}

bool inventory_scan_some(struct inventory *inventory, int64_t length_us, GError **err)
{
	int64_t deadline = g_get_monotonic_time() + length_us;
	GArray *pids = g_steal_pointer(&inventory->unscanned) ?:
		       device_processes(inventory->device, err);

	if (!pids)
		return false;
	while (pids->len) {
		scan_process(inventory, g_array_index(pids, pid_t, pids->len - 1));
		g_array_set_size(pids, pids->len - 1);
		if (g_get_monotonic_time() >= deadline)
			break;
	}
	if (pids->len)
		inventory->unscanned = pids;
	else
		g_array_unref(pids);
	return true;
}

void inventory_meet(struct inventory *inventory, uint32_t id, pid_t pid)
{
	int fd = first_meeting(inventory, id) ?
		 device_open_object(inventory->device, id, NULL) : -1;

	if (fd >= 0)
		catalogue_file(inventory, id, fd, pid);
	put_to_use(inventory, id);
}

const GArray *inventory_ids(const struct inventory *inventory)
{
	return inventory->ids;
}

GArray *inventory_describe(const struct inventory *inventory, unsigned int first)
{
	GArray *objects = g_array_new(FALSE, FALSE, sizeof(struct profile_object));

	for (unsigned int i = first; i < inventory->ids->len; i++) {
		uint32_t id = g_array_index(inventory->ids, uint32_t, i);
		const struct object *object = catalogue_object(inventory->catalogue, id);
		struct profile_object described = { object_path(object), object_build_id(object) };

		g_array_append_val(objects, described);
	}
	return objects;
}
