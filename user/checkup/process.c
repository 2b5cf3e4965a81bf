// SPDX-License-Identifier: GPL-2.0
#include "checkup/process.h"

#include "kernel/procfs.h"
#include "objects/space.h"
#include "symbols/dwarf/line_index.h"
#include "symbols/elf/function.h"
#include "symbols/elf/unwind.h"

static void clear_checkup(void *element)
{
	struct object_checkup *checkup = element;

	g_free(checkup->path);
	g_free(checkup->build_id);
	g_ptr_array_unref(checkup->notes);
}

static unsigned int count_symbols(struct object *object)
{
	g_autoptr(GArray) functions = function_list(object);
	g_autoptr(GHashTable) offsets = g_hash_table_new(g_int64_hash, g_int64_equal);

	for (unsigned int i = 0; i < functions->len; i++)
		g_hash_table_add(offsets, &g_array_index(functions, struct function, i).offset);
	return g_hash_table_size(offsets);
}

static void examine(struct object *object, struct object_checkup *checkup)
{
	g_autoptr(GArray) rows = unwind_rows(object);
	g_autoptr(GError) error = NULL;
	struct line_index *lines = line_index_new(object, &error);
	char *notice;

	checkup->build_id = g_strdup(object_build_id(object));
	checkup->symbols = count_symbols(object);
	checkup->unwind_rows = rows->len;
	while ((notice = object_take_notice(object)))
		g_ptr_array_add(checkup->notes, notice);
	if (lines)
		checkup->source_files = line_index_files(lines)->len;
	/* Libraries seldom have lines, and seldom need them. */
	else if (object_is_executable(object) && !checkup->notes->len &&
		 !runtime_generates_code(runtime_of(object)))
		g_ptr_array_add(checkup->notes, g_strdup(error->message));
	if (!rows->len)
		g_ptr_array_add(checkup->notes,
				g_strdup_printf("%s has no unwind data. Build it with -fasynchronous-unwind-tables, or with frame pointers.",
						object_path(object)));
	line_index_free(lines);
}

/* Takes over @fd. If it is a runtime's, @runtimes gets the object. */
static struct object_checkup check_file(int fd, const char *root, const char *const *debug_dirs,
					GPtrArray *runtimes)
{
	g_autofree char *path = procfs_path_of(fd);
	g_autoptr(GError) error = NULL;
	struct object *object = object_open(fd, path, root, &error);
	struct object_checkup checkup = {
		.path = g_strdup(object ? object_path(object) : path),
		.notes = g_ptr_array_new_with_free_func(g_free),
	};

	if (object) {
		object_look_in(object, debug_dirs);
		examine(object, &checkup);
		if (runtime_generates_code(runtime_of(object)))
			g_ptr_array_add(runtimes, object);
		else
			object_free(object);
	} else {
		g_ptr_array_add(checkup.notes, g_strdup(error->message));
	}
	return checkup;
}

static GArray *check_objects(pid_t pid, const char *const *debug_dirs, GPtrArray *runtimes,
			     GError **err)
{
	g_autoptr(GArray) checkups = g_array_new(FALSE, FALSE, sizeof(struct object_checkup));
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GArray) mappings = procfs_mappings(pid);
	g_autofree char *root = procfs_root(pid);

	if (!procfs_check_process(pid, err))
		return NULL;
	g_array_set_clear_func(checkups, clear_checkup);
	for (unsigned int i = 0; i < mappings->len; i++) {
		const struct mapping *mapping = &g_array_index(mappings, struct mapping, i);
		struct object_checkup checkup;
		const char *fault;
		int fd;

		if (!g_hash_table_add(seen, mapping->identity) ||
		    g_pattern_match_simple("*/jit-*.dump", mapping->identity))
			continue;
		fd = root_open_file(NULL, mapping->link, &fault);
		if (fd < 0)
			continue;
		checkup = check_file(fd, root, debug_dirs, runtimes);
		g_array_append_val(checkups, checkup);
	}
	if (checkups->len)
		return g_steal_pointer(&checkups);
	error_set(err, ERROR_DENIED,
		  "can't read any file that process %d runs\n"
		  "Use sudo, and name a live process rather than a kernel thread.", pid);
	return NULL;
}

static void clear_process(void *element)
{
	g_array_unref(((struct process_checkup *)element)->objects);
}

GArray *checkup_processes_new(void)
{
	GArray *processes = g_array_new(FALSE, FALSE, sizeof(struct process_checkup));

	g_array_set_clear_func(processes, clear_process);
	return processes;
}

static void check_runtime(pid_t pid, const GPtrArray *runtimes, GArray *findings)
{
	g_autoptr(GArray) regions = regions_of(pid);
	struct scope *scope = scope_new(NULL, NULL);
	struct binary_table *arrivals = binary_table_new(true);
	struct generated *generated = generated_new(0, scope, arrivals);
	struct space *space = space_new(pid, generated);

	if (space) {
		const struct sight *sight = space_sight(space);

		space_examine(space, regions, runtimes);
		if (sight->level == SIGHT_WHOLE)
			findings_add(findings, "runtime", FINDING_OK,
				     "the code that process %d generates can be seen", pid);
		else
			findings_add(findings, "runtime",
				     sight->level == SIGHT_NONE ? FINDING_FAILED : FINDING_WARNING,
				     "process %d runs %s\n%s", pid, sight->code, sight->remedy);
		space_free(space, false);
	}
	generated_free(generated);
	binary_table_free(arrivals);
	scope_free(scope);
}

void checkup_process(pid_t pid, const char *const *debug_dirs, GArray *processes, GArray *findings)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(GPtrArray) runtimes = g_ptr_array_new_with_free_func((GDestroyNotify)object_free);
	struct process_checkup process = { pid, check_objects(pid, debug_dirs, runtimes, &error) };

	if (runtimes->len)
		check_runtime(pid, runtimes, findings);
	if (process.objects)
		g_array_append_val(processes, process);
	else
		findings_add(findings, "process", FINDING_FAILED, "%s", error->message);
}
