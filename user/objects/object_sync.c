// SPDX-License-Identifier: GPL-2.0
#include "objects/object_sync.h"

#include <fcntl.h>
#include <unistd.h>

#include "kernel/procfs.h"
#include "objects/listing.h"
#include "symbols/elf/unwind.h"

/* Closed objects spare us reading a program at each of its runs, and cost memory like their files. */
#define MAX_CLOSED		128
#define MAX_CLOSED_BYTES	(1ULL << 30)
/* Probed files are held, so that their next run is counted from its start. */
#define MAX_IDLE_PROBED		128

/* One for each object that we have met, also if it turned out not to be ELF. */
struct entry {
	uint32_t id;
	bool in_use;		/* the module has its unwind rows */
	bool is_named;		/* by the user, who may have meant a program that is yet to run */
	bool is_closed;
	uint64_t met_at;	/* on the object sync's clock */
	uint64_t used_at;	/* the same, or 0 if it was never sampled */
	bool is_runtime;	/* of one that generates code */
	GArray *moved;		/* struct span of its text, or NULL */
	GPtrArray *identities;	/* its keys in the object sync's @scanned */
};

struct object_sync {
	struct device *device;
	struct symbolizer *symbolizer;
	char *const *debug_dirs;
	bool waits_for_samples;
	GHashTable *entries;	/* by id */
	GHashTable *scanned;	/* the entries whose files are held, by identities of mappings */
	GArray *ids;
	unsigned int nr_taken;	/* of @ids, by object_sync_take_new() */
	uint64_t clock;		/* counts meetings */
	GArray *idle;		/* struct coz_idle_object */
	GPtrArray *closed;	/* struct entry */
	GPtrArray *notices;	/* of objects that have left @ids */
	struct listing *listing;
	struct spaces *spaces;
};

static struct entry *find_entry(const struct object_sync *sync, uint32_t id)
{
	return g_hash_table_lookup(sync->entries, GUINT_TO_POINTER(id));
}

static bool give_rows(struct object_sync *sync, uint32_t id, GArray *rows, GError **err)
{
	bool given = device_set_unwind(sync->device, id, rows, err);

	g_array_unref(rows);
	return given;
}

/* Rows and lines take time to read, and most files never run: so only on demand. */
static void put_to_use(struct object_sync *sync, struct entry *entry)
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

	g_clear_pointer(&entry->moved, g_array_unref);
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
	sync->listing = listing_new();
	give_rows(sync, COZ_OBJECT_VDSO, unwind_rows_of_vdso(), NULL);
	return sync;
}

void object_sync_free(struct object_sync *sync)
{
	spaces_free(sync->spaces);
	listing_free(sync->listing);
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
	if (!find_entry(sync, id))
		add_entry(sync, id)->is_named = true;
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
	listing_add(sync->listing, object);
	entry->is_runtime = runtime_generates_code(symbolizer_runtime(sync->symbolizer, id));
	/* Nearly every stack passes through these, from the first experiment on. */
	if (!sync->waits_for_samples &&
	    (object_is_executable(object) || strstr(path, "/libc.so")))
		put_to_use(sync, entry);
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

	if (added && !find_entry(sync, id))
		return add_to_symbolizer(sync, id, fd, pid);
	close(fd);
	return added ? find_entry(sync, id) : NULL;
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
static struct entry *add_mapping(struct object_sync *sync, const struct mapping *mapping, pid_t pid)
{
	struct entry *entry = g_hash_table_lookup(sync->scanned, mapping->identity);
	int fd = entry ? -1 : open_regular(NULL, mapping->link);
	char *identity;

	/* It may have been unmapped meanwhile; if it matters, a sample names it. */
	if (fd < 0)
		return entry;
	entry = add_file(sync, fd, pid, NULL);
	if (!entry)
		return NULL;
	identity = g_strdup(mapping->identity);
	g_ptr_array_add(entry->identities, identity);
	g_hash_table_insert(sync->scanned, identity, entry);
	return entry;
}

static void scan_files(pid_t pid, GPtrArray *runtimes, void *data)
{
	g_autoptr(GArray) mappings = procfs_mappings(pid);
	struct object_sync *sync = data;

	for (unsigned int i = 0; i < mappings->len; i++) {
		struct entry *entry = add_mapping(sync, &g_array_index(mappings, struct mapping, i), pid);

		if (entry && entry->is_runtime)
			g_ptr_array_add(runtimes, symbolizer_object(sync->symbolizer, entry->id));
	}
}

static uint32_t add_moved(pid_t pid, const char *link, struct span text, void *data)
{
	struct object_sync *sync = data;
	int fd = open_regular(NULL, link);
	struct entry *entry = fd < 0 ? NULL : add_file(sync, fd, pid, NULL);

	if (!entry)
		return 0;
	entry->moved = entry->moved ?: spans_new();
	spans_add(entry->moved, text);
	spans_merge(entry->moved);
	return entry->id;
}

void object_sync_follow_spaces(struct object_sync *sync, bool tidies)
{
	sync->spaces = spaces_new(sync->device, sync->symbolizer,
				  &(struct spaces_files){ scan_files, add_moved, sync }, tidies);
}

struct spaces *object_sync_spaces(const struct object_sync *sync)
{
	return sync->spaces;
}

bool object_sync_is_moved(const struct object_sync *sync, uint64_t place)
{
	const struct entry *entry = find_entry(sync, COZ_PLACE_OBJECT(place));
	uint64_t end = UINT64_MAX;

	return entry && entry->moved && spans_find(entry->moved, COZ_PLACE_OFFSET(place), &end);
}

void object_sync_scan_process(struct object_sync *sync, pid_t pid)
{
	g_autoptr(GPtrArray) runtimes = g_ptr_array_new();

	scan_files(pid, runtimes, sync);
	/* Most of a machine's processes are idle, and a JVM must not be roused for nothing. */
	if (sync->spaces && !sync->waits_for_samples)
		spaces_examine(sync->spaces, pid, runtimes->len);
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
	struct entry *entry = find_entry(sync, id);

	if (!id || id == COZ_OBJECT_VDSO)
		return true;
	if (!entry) {
		int fd = device_open_object(sync->device, id, NULL);

		if (fd < 0)
			return false;
		entry = add_to_symbolizer(sync, id, fd, pid);
	}
	entry->used_at = ++sync->clock;
	/* First, since a runtime is slow to read, and meanwhile its generated code has no place. */
	if (sync->spaces && pid > 0 && entry->is_runtime)
		spaces_suspect(sync->spaces, pid);
	put_to_use(sync, entry);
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

static void keep_notices(struct object_sync *sync, uint32_t id)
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
		keep_notices(sync, g_array_index(sync->ids, uint32_t, i));
	for (unsigned int i = 0; i < sync->closed->len; i++)
		keep_notices(sync, ((struct entry *)sync->closed->pdata[i])->id);
	sync->notices = g_ptr_array_new_with_free_func(g_free);
	return notices;
}

GArray *object_sync_describe_new(struct object_sync *sync)
{
	return listing_take_new(sync->listing);
}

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
	struct entry *entry = find_entry(sync, id);

	if (!device_release_object(sync->device, id, COZ_OBJECT_FORGET))
		return false;
	if (!entry)
		return true;
	keep_notices(sync, id);
	forget_identities(sync, entry);
	if (entry->is_closed)
		g_ptr_array_remove(sync->closed, entry);
	else
		unlist(sync, id);
	symbolizer_remove(sync->symbolizer, id);
	g_hash_table_remove(sync->entries, GUINT_TO_POINTER(id));
	observer->forgotten(id, observer->data);
	return true;
}

void object_sync_forget_gone(struct object_sync *sync, const struct object_sync_observer *observer)
{
	for (unsigned int i = 0; i < sync->idle->len; i++)
		if (idle_at(sync, i)->flags & COZ_OBJECT_GONE)
			forget(sync, idle_at(sync, i)->id, observer);
	if (sync->spaces)
		spaces_forget_gone(sync->spaces, observer->forgotten, observer->data);
}

static void close_entry(struct object_sync *sync, struct entry *entry)
{
	/* The rows can't be given later. It may have got probes since it was listed. */
	put_to_use(sync, entry);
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
		struct entry *entry = find_entry(sync, idle->id);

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
