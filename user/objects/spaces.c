// SPDX-License-Identifier: GPL-2.0
#include "objects/spaces.h"

#include <errno.h>
#include <signal.h>

#include "base/clock.h"
#include "objects/moved_text.h"
#include "objects/space.h"

/* A process is examined again after a rest, which doubles between these. */
#define FIRST_REST_NS	(20 * NS_PER_MS)
#define LAST_REST_NS	(2 * NS_PER_SECOND)
#define SWEEP_NS	(500 * NS_PER_MS)
/* Each holds up to five descriptors. */
#define MAX_SPACES	4096

struct process {
	pid_t pid;
	char *name;
	uint64_t rest_ns;
	uint64_t rests_until;

	/* Of one that has a space. */
	uint32_t id;
	uint64_t given_at;
	struct space *space;
	struct generated *generated;
	uint64_t batch;		/* in which it was last read */
	unsigned int misses;	/* since then */
	uint64_t samples;
	uint64_t uncharged;
	bool is_gone;		/* its last samples are being named */
};

struct spaces {
	struct device *device;
	struct symbolizer *symbolizer;
	struct spaces_files files;
	bool tidies;
	GHashTable *by_pid;	/* struct process: all that have been examined and are not gone */
	GHashTable *by_id;	/* those with a space, gone or not */
	GArray *unseen;		/* of those that have been forgotten */
	uint64_t samples;
	uint64_t batch;
	uint64_t version;
	uint64_t swept_at;
};

static void clear_unseen(void *element)
{
	struct unseen *unseen = element;

	sight_clear(&unseen->sight);
	g_free(unseen->name);
}

static GArray *unseen_new(void)
{
	GArray *all = g_array_new(false, false, sizeof(struct unseen));

	g_array_set_clear_func(all, clear_unseen);
	return all;
}

static void add_unseen(GArray *all, struct unseen more)
{
	for (unsigned int i = 0; i < all->len; i++) {
		struct unseen *known = &g_array_index(all, struct unseen, i);

		if (g_str_equal(known->sight.code, more.sight.code) &&
		    g_str_equal(known->sight.remedy, more.sight.remedy)) {
			known->samples += more.samples;
			return;
		}
	}
	more.sight.code = g_strdup(more.sight.code);
	more.sight.remedy = g_strdup(more.sight.remedy);
	more.name = g_strdup(more.name);
	g_array_append_val(all, more);
}

static void add_process_unseen(GArray *all, const struct process *process)
{
	const struct sight *sight = space_sight(process->space);
	uint64_t samples = sight->level == SIGHT_NONE ? process->uncharged : process->samples;

	if (sight->level != SIGHT_WHOLE && samples)
		add_unseen(all, (struct unseen){ *sight, samples, process->pid, process->name });
}

struct spaces *spaces_new(struct device *device, struct symbolizer *symbolizer,
			  const struct spaces_files *files, bool tidies)
{
	struct spaces *spaces = g_new(struct spaces, 1);

	*spaces = (struct spaces){
		.device = device, .symbolizer = symbolizer, .files = *files, .tidies = tidies,
		.by_pid = g_hash_table_new(NULL, NULL), .by_id = g_hash_table_new(NULL, NULL),
		.unseen = unseen_new(), .batch = 1,
	};
	return spaces;
}

static void free_process(struct spaces *spaces, struct process *process)
{
	if (process->space) {
		symbolizer_remove(spaces->symbolizer, process->id);
		space_free(process->space, spaces->tidies);
	}
	g_free(process->name);
	g_free(process);
}

/* One with a space stays until its samples have been named. */
static gboolean retire(void *pid, void *value, void *spaces)
{
	struct process *process = value;

	(void)pid;
	if (process->space)
		process->is_gone = true;
	else
		free_process(spaces, process);
	return true;
}

void spaces_free(struct spaces *spaces)
{
	GHashTableIter iterator;
	void *process;

	if (!spaces)
		return;
	g_hash_table_foreach_remove(spaces->by_pid, retire, spaces);
	g_hash_table_iter_init(&iterator, spaces->by_id);
	while (g_hash_table_iter_next(&iterator, NULL, &process))
		free_process(spaces, process);
	g_array_unref(spaces->unseen);
	g_hash_table_unref(spaces->by_id);
	g_hash_table_unref(spaces->by_pid);
	g_free(spaces);
}

static struct process *process_of(struct spaces *spaces, pid_t pid)
{
	struct process *process = g_hash_table_lookup(spaces->by_pid, GINT_TO_POINTER(pid));

	if (!process) {
		process = g_new0(struct process, 1);
		process->pid = pid;
		g_hash_table_insert(spaces->by_pid, GINT_TO_POINTER(pid), process);
	}
	return process;
}

static bool has_generated_region(const GArray *regions)
{
	for (unsigned int i = 0; i < regions->len; i++) {
		if (region_may_be_generated(&g_array_index(regions, struct region, i)))
			return true;
	}
	return false;
}

static GArray *find_aliases(struct spaces *spaces, pid_t pid, const GArray *regions)
{
	GArray *aliases = g_array_new(false, false, sizeof(struct coz_alias));
	g_autoptr(GArray) moved = moved_text_find(pid, regions);

	for (unsigned int i = 0; i < moved->len; i++) {
		const struct moved_text *text = &g_array_index(moved, struct moved_text, i);
		struct span span = { text->offset, text->offset + (text->end - text->start) };
		g_autofree char *link = region_link(pid, text->file);
		uint32_t id = span.end < COZ_MAX_OFFSET ?
			      spaces->files.add_moved(pid, link, span, spaces->files.data) : 0;
		struct coz_alias alias = { text->start, text->end, COZ_PLACE(id, text->offset) };

		if (id)
			g_array_append_val(aliases, alias);
	}
	return aliases;
}

static void give_space(struct spaces *spaces, struct process *process, uint32_t id)
{
	process->generated = symbolizer_add_space(spaces->symbolizer, id);
	process->space = space_new(process->pid, process->generated);
	if (!process->space) {
		symbolizer_remove(spaces->symbolizer, id);
		device_release_object(spaces->device, id, COZ_OBJECT_FORGET);
		return;
	}
	process->id = id;
	process->given_at = clock_now();
	process->name = procfs_name(process->pid);
	g_hash_table_insert(spaces->by_id, GUINT_TO_POINTER(id), process);
}

/* Returns the process that has the pid now: after an exec, that is a new one. */
static struct process *examine(struct spaces *spaces, struct process *process, bool has_runtime)
{
	g_autoptr(GPtrArray) runtimes = g_ptr_array_new();
	g_autoptr(GArray) regions = regions_of(process->pid);
	g_autoptr(GArray) aliases = NULL;
	pid_t pid = process->pid;
	uint32_t id;

	process->rest_ns = CLAMP(2 * process->rest_ns, FIRST_REST_NS, LAST_REST_NS);
	process->rests_until = clock_now() + process->rest_ns;
	if ((!has_runtime && !process->space && !has_generated_region(regions)) ||
	    (!process->space && g_hash_table_size(spaces->by_id) >= MAX_SPACES))
		return process;
	spaces->files.scan(pid, runtimes, spaces->files.data);
	aliases = find_aliases(spaces, pid, regions);
	id = device_add_space(spaces->device, pid, aliases);
	if (id && process->space && id != process->id) {
		g_hash_table_remove(spaces->by_pid, GINT_TO_POINTER(pid));
		retire(NULL, process, spaces);
		process = process_of(spaces, pid);
	}
	/* The child of a vfork is in its parent's. */
	if (id && !g_hash_table_contains(spaces->by_id, GUINT_TO_POINTER(id)))
		give_space(spaces, process, id);
	if (id && process->space)
		space_examine(process->space, regions, runtimes);
	return process;
}

static void read_space(struct spaces *spaces, struct process *process)
{
	uint64_t version = generated_version(process->generated);
	g_autoptr(GArray) rows = NULL;

	space_read(process->space, process->misses);
	process->misses = 0;
	process->batch = spaces->batch;
	spaces->version += generated_version(process->generated) - version;
	rows = space_take_rows(process->space);
	if (rows)
		device_set_unwind(spaces->device, process->id, rows, NULL);
}

void spaces_examine(struct spaces *spaces, pid_t pid, bool has_runtime)
{
	struct process *process = process_of(spaces, pid);

	if (!process->space || !space_is_settled(process->space))
		process = examine(spaces, process, has_runtime);
	if (process->space)
		read_space(spaces, process);
}

void spaces_begin(struct spaces *spaces)
{
	spaces->batch++;
}

static void suspect(struct spaces *spaces, pid_t pid, bool is_placeless)
{
	struct process *process = process_of(spaces, pid);

	if (!is_placeless && process->space && space_is_settled(process->space))
		return;
	if (clock_now() < process->rests_until)
		return;
	process = examine(spaces, process, !is_placeless);
	if (process->space)
		read_space(spaces, process);
}

void spaces_suspect(struct spaces *spaces, pid_t pid)
{
	suspect(spaces, pid, false);
}

bool spaces_came_after(struct spaces *spaces, const struct coz_sample *sample)
{
	unsigned int i = sample->nr_kernel_frames;

	while (i < sample->nr_frames && COZ_PLACE_OBJECT(sample->frames[i]))
		i++;
	if (i == sample->nr_frames || sample->pid <= 0)
		return false;
	suspect(spaces, sample->pid, true);
	return sample->time < process_of(spaces, sample->pid)->given_at;
}

bool spaces_meet(struct spaces *spaces, uint64_t place)
{
	struct process *process =
		g_hash_table_lookup(spaces->by_id, GUINT_TO_POINTER(COZ_PLACE_OBJECT(place)));

	if (!process)
		return false;
	if (process->batch != spaces->batch)
		read_space(spaces, process);
	if (process->is_gone || generated_has(process->generated, COZ_PLACE_OFFSET(place)))
		return true;
	/* It may have begun to write a map, or have moved its text. */
	if (!space_is_settled(process->space) && clock_now() >= process->rests_until)
		examine(spaces, process, false);
	process->misses++;
	read_space(spaces, process);
	return true;
}

void spaces_count(struct spaces *spaces, pid_t pid, bool is_charged)
{
	struct process *process = g_hash_table_lookup(spaces->by_pid, GINT_TO_POINTER(pid));

	spaces->samples++;
	if (!process || !process->space)
		return;
	process->samples++;
	process->uncharged += !is_charged;
}

static gboolean retire_if_exited(void *pid, void *process, void *spaces)
{
	return kill(GPOINTER_TO_INT(pid), 0) && errno == ESRCH && retire(pid, process, spaces);
}

void spaces_forget_gone(struct spaces *spaces, void (*forgotten)(uint32_t id, void *data),
			void *data)
{
	GHashTableIter iterator;
	void *value;

	if (clock_now() < spaces->swept_at + SWEEP_NS)
		return;
	g_hash_table_iter_init(&iterator, spaces->by_id);
	while (g_hash_table_iter_next(&iterator, NULL, &value)) {
		struct process *process = value;

		if (!process->is_gone)
			continue;
		g_hash_table_iter_remove(&iterator);
		add_process_unseen(spaces->unseen, process);
		device_release_object(spaces->device, process->id, COZ_OBJECT_FORGET);
		forgotten(process->id, data);
		free_process(spaces, process);
	}
	g_hash_table_foreach_remove(spaces->by_pid, retire_if_exited, spaces);
	spaces->swept_at = clock_now();
}

uint64_t spaces_version(const struct spaces *spaces)
{
	return spaces->version;
}

bool spaces_may_hide(const struct spaces *spaces, const struct target *target)
{
	g_autoptr(GArray) spans = g_array_new(false, false, sizeof(struct span));
	GHashTableIter iterator;
	void *value;

	g_hash_table_iter_init(&iterator, spaces->by_id);
	while (!spans->len && g_hash_table_iter_next(&iterator, NULL, &value)) {
		const struct process *process = value;

		if (space_sight(process->space)->level != SIGHT_PARTIAL)
			continue;
		if (target->kind == TARGET_CALL)
			return true;
		generated_spans(process->generated, target, spans);
	}
	return spans->len;
}

static int most_first(const void *left, const void *right)
{
	const struct unseen *a = left, *b = right;

	return (a->samples < b->samples) - (a->samples > b->samples);
}

GArray *spaces_unseen(const struct spaces *spaces, uint64_t *total)
{
	GArray *all = unseen_new();
	GHashTableIter iterator;
	void *process;

	for (unsigned int i = 0; i < spaces->unseen->len; i++)
		add_unseen(all, g_array_index(spaces->unseen, struct unseen, i));
	g_hash_table_iter_init(&iterator, spaces->by_id);
	while (g_hash_table_iter_next(&iterator, NULL, &process))
		add_process_unseen(all, process);
	g_array_sort(all, most_first);
	*total = spaces->samples;
	return all;
}
