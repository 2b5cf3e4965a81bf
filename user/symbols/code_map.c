// SPDX-License-Identifier: GPL-2.0
#include "symbols/code_map.h"

#include <string.h>

#include "symbols/go/owner.h"

/* The largest file out of scope that is worth reading whole, to tell it from others at its path. */
#define MAX_CHECKED_SIZE (16 << 20)

struct code_map {
	uint32_t id;
	struct object *object;
	struct scope *scope;
	struct binary_table *binaries;
	bool in_scope;
	enum granularity granularity;		/* AUTO until it is decided */

	/* Each of these is NULL until needed. */
	const struct binary *binary;
	struct function_index *functions;
	struct function_index *quick_functions;	/* kept if it comes into scope: frames borrow them */
	struct line_index *lines;
	GError *lines_error;
	struct frame_index *frames;
	struct go_owner *go;			/* stays NULL if it isn't Go */
};

struct code_map *code_map_new(uint32_t id, struct object *object, struct scope *scope,
			      struct binary_table *binaries)
{
	struct code_map *map = g_new0(struct code_map, 1);

	map->id = id;
	map->object = object;
	map->scope = scope;
	map->binaries = binaries;
	map->in_scope = scope_has_binary(scope, object_path(object), false);
	return map;
}

static void leave_binary(struct code_map *map)
{
	if (map->binary)
		binary_table_leave(map->binaries, g_steal_pointer(&map->binary));
}

void code_map_free(struct code_map *map)
{
	leave_binary(map);
	go_owner_free(map->go);
	frame_index_free(map->frames);
	line_index_free(map->lines);
	g_clear_error(&map->lines_error);
	function_index_free(map->functions);
	function_index_free(map->quick_functions);
	object_free(map->object);
	g_free(map);
}

static bool is_open(const struct code_map *map)
{
	return object_fd(map->object) >= 0;
}

bool code_map_mark_main(struct code_map *map)
{
	if (map->in_scope || !scope_has_binary(map->scope, code_map_path(map), true))
		return false;
	map->in_scope = true;
	/* Now it is worth a checksum. */
	if (is_open(map) && map->binary && !map->binary->build_id && !map->binary->checksum)
		leave_binary(map);
	return true;
}

uint32_t code_map_id(const struct code_map *map)
{
	return map->id;
}

struct object *code_map_object(const struct code_map *map)
{
	return map->object;
}

const char *code_map_path(const struct code_map *map)
{
	return object_path(map->object);
}

bool code_map_in_scope(const struct code_map *map)
{
	return map->in_scope;
}

bool code_map_is_named(const struct code_map *map, const char *lib)
{
	return !lib || object_is_named(map->object, lib);
}

static void narrow_to_own_modules(struct code_map *map)
{
	const GPtrArray *files = line_index_files(map->lines);

	map->go = map->go ?: go_owner_new(map->object);
	for (unsigned int i = 0; map->go && i < files->len; i++) {
		if (!go_owner_has(map->go, files->pdata[i]))
			scope_disown_source(map->scope, files->pdata[i]);
	}
}

struct line_index *code_map_lines(struct code_map *map, GError **err)
{
	if (!map->lines && !map->lines_error) {
		map->lines = line_index_new(map->object, &map->lines_error);
		if (map->lines)
			narrow_to_own_modules(map);
	}
	if (map->lines_error)
		g_propagate_error(err, g_error_copy(map->lines_error));
	return map->lines;
}

const struct function_index *code_map_functions(struct code_map *map)
{
	if (map->in_scope && !map->functions && is_open(map))
		map->functions = function_index_new(map->object, object_debug_elf(map->object));
	if (!map->functions && !map->quick_functions) {
		struct elf_file *debug = object_open_installed_debug(map->object);

		map->quick_functions = function_index_new(map->object, debug ? debug->elf : NULL);
		elf_file_free(debug);
	}
	return map->functions ?: map->quick_functions;
}

static bool has_source_in_scope(struct scope *scope, const struct line_index *index)
{
	const GPtrArray *files = line_index_files(index);

	for (unsigned int i = 0; i < files->len; i++) {
		if (scope_has_source(scope, files->pdata[i]))
			return true;
	}
	return false;
}

/* NULL if it has lines to profile. A Rust program built without -g may have its library's. */
static char *why_not_by_line(struct code_map *map)
{
	struct line_index *index = code_map_lines(map, NULL);

	if (map->lines_error)
		return g_strdup(map->lines_error->message);
	if (scope_names_sources(map->scope) || has_source_in_scope(map->scope, index))
		return NULL;
	return g_strdup_printf("%s has lines only for the system's sources. Build it with -g.",
			       code_map_path(map));
}

static enum granularity decide(struct code_map *map)
{
	g_autofree char *reason = NULL;
	const char *outcome = "Until then it is profiled by function.";

	if (scope_granularity(map->scope) != GRANULARITY_AUTO)
		return scope_granularity(map->scope);
	reason = why_not_by_line(map);
	if (!reason)
		return GRANULARITY_LINE;
	if (!code_map_functions(map)->parts->len)
		outcome = "It has no functions to profile either.";
	object_add_notice(map->object, g_strjoin(" ", reason, outcome, NULL));
	return GRANULARITY_FUNCTION;
}

bool code_map_is_by_function(struct code_map *map)
{
	if (map->in_scope && map->granularity == GRANULARITY_AUTO) {
		map->granularity = decide(map);
		map->go = map->go ?: go_owner_new(map->object);
		if (map->granularity == GRANULARITY_FUNCTION && scope_names_sources(map->scope))
			object_add_notice(map->object,
					  g_strdup_printf("--source-scope does not narrow %s, as it is profiled by function.",
							  code_map_path(map)));
	}
	return map->granularity == GRANULARITY_FUNCTION;
}

struct frame_index *code_map_frame_index(struct code_map *map)
{
	if (!map->frames && map->in_scope && !code_map_is_by_function(map) &&
	    code_map_lines(map, NULL))
		map->frames = frame_index_new(code_map_lines(map, NULL), code_map_functions(map));
	return map->frames;
}

const struct binary *code_map_binary(const struct code_map *map)
{
	return map->binary;
}

struct target code_map_target(struct code_map *map, enum target_kind kind, const char *name,
			      unsigned int line)
{
	struct target target = {
		kind, line, name, code_map_path(map), object_build_id(map->object), NULL
	};

	if (map->binary ? !!map->binary->checksum :
			  map->in_scope || object_file_size(map->object) <= MAX_CHECKED_SIZE)
		target.checksum = object_checksum(map->object);
	if (!map->binary)
		map->binary = binary_table_join(map->binaries, &target);
	return target;
}

void code_map_close(struct code_map *map)
{
	code_map_frame_index(map);
	code_map_functions(map);
	code_map_target(map, TARGET_BINARIES, code_map_path(map), 0);
	object_close(map->object);
}

static const char *base_name(const struct code_map *map)
{
	const char *path = code_map_path(map), *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

bool code_map_may_have(struct code_map *map, const struct target *target)
{
	struct target own;

	if (!target->object && target->kind == TARGET_LINE)
		return map->in_scope;
	if (!target->object)
		return g_str_has_prefix(target->name, base_name(map)) &&
		       target->name[strlen(base_name(map))] == ':';
	/* The path comes first, so that no other file is read. */
	if (!g_str_equal(target->object, code_map_path(map)))
		return false;
	own = code_map_target(map, target->kind, target->name, target->line);
	return (!target->build_id && !target->checksum) || target_equal(&own, target);
}

static struct frame frame_of(struct code_map *map, const char *label)
{
	return (struct frame){
		.function = label ? code_map_target(map, TARGET_FUNCTION, label, 0) :
				    code_map_target(map, TARGET_BINARIES, code_map_path(map), 0),
		.flags = map->in_scope ? FRAME_BINARY_IN_SCOPE : 0,
	};
}

static bool may_choose_function(struct code_map *map, const struct source_frame *source)
{
	if (!source->label || scope_granularity(map->scope) == GRANULARITY_LINE)
		return false;
	if (source->home)
		return scope_has_source(map->scope, source->home);
	/* Beside Go, code with no source is mostly cgo's own. */
	if (map->go)
		return false;
	return scope_has_function(map->scope, source->label + strlen(base_name(map)) + 1);
}

static uint64_t add_source_frames(struct code_map *map, uint64_t offset, GArray *frames)
{
	g_autoptr(GArray) sources = g_array_new(false, false, sizeof(struct source_frame));
	uint64_t end = frame_index_at(map->frames, offset, sources);

	for (unsigned int i = 0; i < sources->len; i++) {
		const struct source_frame *source = &g_array_index(sources, struct source_frame, i);
		struct frame frame = frame_of(map, source->label);

		frame.file = source->at.file;
		frame.line = source->at.line;
		if (i)
			frame.flags |= FRAME_INLINED;
		if (frame.file && scope_has_source(map->scope, frame.file))
			frame.flags |= FRAME_LINE_IN_SCOPE;
		if (may_choose_function(map, source))
			frame.flags |= FRAME_FUNCTION_IN_SCOPE;
		g_array_append_val(frames, frame);
	}
	return end;
}

uint64_t code_map_frames(struct code_map *map, uint64_t offset, GArray *frames)
{
	const struct function_part *part;
	uint64_t end = UINT64_MAX;
	struct frame frame;

	if (code_map_frame_index(map))
		return add_source_frames(map, offset, frames);
	part = spans_find(code_map_functions(map)->parts, offset, &end);
	frame = frame_of(map, part ? part->label : NULL);
	if (part && code_map_is_by_function(map) &&
	    (!map->go || scope_names_sources(map->scope) || go_owner_has_function(map->go, offset)))
		frame.flags |= FRAME_FUNCTION_IN_SCOPE;
	g_array_append_val(frames, frame);
	return end;
}
