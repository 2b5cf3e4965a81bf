// SPDX-License-Identifier: GPL-2.0
#include "symbols/target_compiler.h"

#include "base/error.h"
#include "model/wait.h"
#include "symbols/jit/generated.h"
#include "symbols/sorted.h"
#include "symbols/syscall.h"
#include "symbols/target_code.h"
#include "symbols/target_spec.h"

/* The calls and sets of files whose code is remembered for each object. */
#define MAX_REMEMBERED 64

/* The merged spans that a target has in one object, for the arrays of a selector. */
struct code {
	GArray *ranges;
	GArray *callers;
	GArray *callees;
};

struct target_compiler {
	const GPtrArray *maps;
	const GPtrArray *spaces;
	struct runtime_table *runtimes;
	GHashTable *named;	/* a set of struct target */
	GHashTable *remembered;	/* by object id: tables of struct code, by target */
};

struct target_compiler *target_compiler_new(const GPtrArray *maps, const GPtrArray *spaces,
					    struct runtime_table *runtimes)
{
	struct target_compiler *compiler = g_new0(struct target_compiler, 1);

	compiler->maps = maps;
	compiler->spaces = spaces;
	compiler->runtimes = runtimes;
	compiler->named = g_hash_table_new_full(target_hash, target_equal, g_free, NULL);
	compiler->remembered = g_hash_table_new_full(NULL, NULL, NULL,
						     (GDestroyNotify)g_hash_table_unref);
	return compiler;
}

void target_compiler_free(struct target_compiler *compiler)
{
	g_hash_table_unref(compiler->remembered);
	g_hash_table_unref(compiler->named);
	g_free(compiler);
}

void target_compiler_note_named(struct target_compiler *compiler, const struct target *target)
{
	g_hash_table_add(compiler->named, target_copy(target));
}

void target_compiler_forget(struct target_compiler *compiler, uint32_t id)
{
	g_hash_table_remove(compiler->remembered, GUINT_TO_POINTER(id));
}

static void append_ranges(GArray *ranges, uint32_t id, const GArray *spans)
{
	for (unsigned int i = 0; i < spans->len; i++) {
		const struct span *span = &g_array_index(spans, struct span, i);
		struct coz_range range = {
			COZ_PLACE(id, MIN(span->start, COZ_MAX_OFFSET)),
			COZ_PLACE(id, MIN(span->end, COZ_MAX_OFFSET)),
		};

		if (range.start < range.end)
			g_array_append_val(ranges, range);
	}
}

/* The copies of a binary have the same code, so what was read in one serves for all. */
static void select_in_binary(struct target_compiler *compiler, const struct target *target,
			     struct selector *selector)
{
	bool everywhere = g_hash_table_contains(compiler->named, target);
	const GPtrArray *maps = compiler->maps;
	g_autoptr(GArray) spans = spans_new();

	for (unsigned int i = 0; i < maps->len; i++) {
		target_code_spans(maps->pdata[i], target, everywhere, spans);
		runtime_table_spans(compiler->runtimes, maps->pdata[i], target, spans);
	}
	spans_merge(spans);
	for (unsigned int i = 0; i < maps->len; i++) {
		if (code_map_may_have(maps->pdata[i], target))
			append_ranges(selector->ranges, code_map_id(maps->pdata[i]), spans);
	}
}

static void free_code(void *data)
{
	struct code *code = data;

	g_array_unref(code->ranges);
	g_array_unref(code->callers);
	g_array_unref(code->callees);
	g_free(code);
}

static void read_spans(struct target_compiler *compiler, struct code_map *map,
		       const struct target *target, GArray *spans)
{
	runtime_table_spans(compiler->runtimes, map, target, spans);
	target_code_spans(map, target, true, spans);
	spans_merge(spans);
}

/* @outer alone, or else @inner beneath it. */
static struct code *read_code(struct target_compiler *compiler, struct code_map *map,
			      const struct target *outer, const struct target *inner)
{
	struct code *code = g_new(struct code, 1);

	*code = (struct code){ spans_new(), spans_new(), spans_new() };
	read_spans(compiler, map, outer, inner ? code->callers : code->ranges);
	if (!inner)
		return code;
	read_spans(compiler, map, inner, code->callees);
	if (code->callers->len && code->callees->len && code_map_frame_index(map)) {
		target_code_inlined_calls(map, outer, inner,
					  inner->kind == TARGET_BINARIES ? code->callers :
									   code->callees,
					  code->ranges);
		spans_merge(code->ranges);
	}
	return code;
}

static GHashTable *remembered_for(struct target_compiler *compiler, const struct code_map *map)
{
	void *id = GUINT_TO_POINTER(code_map_id(map));
	GHashTable *codes = g_hash_table_lookup(compiler->remembered, id);

	if (!codes || g_hash_table_size(codes) > MAX_REMEMBERED) {
		codes = g_hash_table_new_full(target_hash, target_equal, g_free, free_code);
		g_hash_table_insert(compiler->remembered, id, codes);
	}
	return codes;
}

static void add_inlined_calls(struct generated *space, const struct target *caller,
			      const struct target *callee, struct code *code)
{
	g_autoptr(GArray) frames = g_array_new(false, false, sizeof(struct frame));

	for (unsigned int i = 0; code->callers->len && i < code->callees->len; i++) {
		struct span span = g_array_index(code->callees, struct span, i);

		g_array_set_size(frames, 0);
		generated_frames(space, span.start, frames);
		if (target_code_has_call(frames, caller, callee))
			spans_add(code->ranges, span);
	}
}

static void append_code(struct selector *selector, uint32_t id, const struct code *code)
{
	append_ranges(selector->ranges, id, code->ranges);
	append_ranges(selector->callers, id, code->callers);
	append_ranges(selector->callees, id, code->callees);
}

/* Generated code keeps changing, so nothing is remembered. */
static void select_in_space(struct generated *space, const struct target *outer,
			    const struct target *inner, struct selector *selector)
{
	struct code *code = g_new(struct code, 1);

	*code = (struct code){ spans_new(), spans_new(), spans_new() };
	generated_spans(space, outer, inner ? code->callers : code->ranges);
	if (inner) {
		generated_spans(space, inner, code->callees);
		add_inlined_calls(space, outer, inner, code);
	}
	spans_merge(code->ranges);
	spans_merge(code->callers);
	spans_merge(code->callees);
	append_code(selector, generated_id(space), code);
	free_code(code);
}

/* For a @target that several binaries may have: @outer, or else @inner beneath it. */
static void select_by_name(struct target_compiler *compiler, const struct target *target,
			   const struct target *outer, const struct target *inner,
			   struct selector *selector)
{
	for (unsigned int i = 0; i < compiler->maps->len; i++) {
		struct code_map *map = compiler->maps->pdata[i];
		GHashTable *codes = remembered_for(compiler, map);
		struct code *code = g_hash_table_lookup(codes, target);

		if (!code) {
			code = read_code(compiler, map, outer, inner);
			g_hash_table_insert(codes, target_copy(target), code);
		}
		append_code(selector, code_map_id(map), code);
	}
	for (unsigned int i = 0; i < compiler->spaces->len; i++)
		select_in_space(compiler->spaces->pdata[i], outer, inner, selector);
}

/* libc is beneath every thread, and an event loop beneath all its handlers: those are not theirs. */
static void select_binaries(struct target_compiler *compiler, const struct target *target,
			    struct selector *selector)
{
	g_autoptr(GArray) everything = spans_new();

	spans_add(everything, (struct span){ 0, COZ_MAX_OFFSET });
	select_by_name(compiler, target, target, NULL, selector);
	selector->no_callbacks = true;
	for (unsigned int i = 0; i < compiler->maps->len; i++) {
		if (code_map_in_scope(compiler->maps->pdata[i]))
			append_ranges(selector->callers, code_map_id(compiler->maps->pdata[i]),
				      everything);
	}
	for (unsigned int i = 0; i < compiler->spaces->len; i++) {
		g_autoptr(GArray) spans = spans_new();

		generated_spans(compiler->spaces->pdata[i], NULL, spans);
		spans_merge(spans);
		append_ranges(selector->callers, generated_id(compiler->spaces->pdata[i]), spans);
	}
}

static bool select_kernel_function(struct kernel_symbols *kernel, const char *name, GArray *ranges,
				   GError **err)
{
	g_autoptr(GError) problem = NULL;

	if (!kernel || kernel_symbols_find(kernel, name, ranges, &problem))
		return true;
	/* Its module has been unloaded. */
	if (problem->code == ERROR_NOT_FOUND)
		return true;
	g_propagate_error(err, g_steal_pointer(&problem));
	return false;
}

/* For a target that is a state of the thread, and no code. */
static bool select_state(const struct target *target, struct selector *selector, GError **err)
{
	if (target->kind == TARGET_PROCESS) {
		selector->process = target->name;
		selector->waits = 0;
	} else if (target->kind == TARGET_KERNEL) {
		selector->in_kernel = true;
		selector->waits = 0;
	} else if (target->kind == TARGET_WAIT) {
		selector->only_waits = true;
		selector->waits = 1U << wait_named(target->name);
	} else {
		selector->syscall = syscall_find(target->name, ERROR_NOT_FOUND, err);
		return selector->syscall >= 0;
	}
	return true;
}

static bool select_call(struct target_compiler *compiler, struct kernel_symbols *kernel,
			const struct target *call, struct selector *selector, GError **err)
{
	g_autofree struct target *caller = NULL, *callee = NULL;

	target_spec_parse_call(call->name, &caller, &callee);
	if (callee->kind == TARGET_KERNEL || callee->kind == TARGET_SYSCALL ||
	    callee->kind == TARGET_WAIT) {
		select_by_name(compiler, call, caller, NULL, selector);
		return select_state(callee, selector, err);
	}
	select_by_name(compiler, call, caller, callee, selector);
	if (callee->kind == TARGET_KERNEL_FUNCTION &&
	    !select_kernel_function(kernel, callee->name, selector->callees, err))
		return false;
	if (!selector->callers->len || !selector->callees->len) {
		g_array_set_size(selector->callers, 0);
		g_array_set_size(selector->callees, 0);
	}
	return true;
}

static bool check_size(const struct target *target, const struct selector *selector, GError **err)
{
	unsigned int count = MAX(selector->callers->len, selector->callees->len);
	g_autofree char *name = NULL;

	count = MAX(count, selector->ranges->len);
	if (count <= COZ_MAX_RANGES)
		return true;
	name = target_spelling(target);
	return error_set(err, ERROR_FAILED,
			 "%s is in %u pieces, and the limit is %d\n"
			 "Give --what-if less code, or leave its file out with: --source-scope PATTERN",
			 name, count, COZ_MAX_RANGES);
}

bool target_compiler_select(struct target_compiler *compiler, struct kernel_symbols *kernel,
			    const struct target *target, struct selector *selector, GError **err)
{
	selector->waits = COZ_WAITS_OF_CALLS;
	switch (target->kind) {
	case TARGET_WAIT:
	case TARGET_PROCESS:
	case TARGET_KERNEL:
	case TARGET_SYSCALL:
		selector->any_code = true;
		return select_state(target, selector, err);
	case TARGET_KERNEL_FUNCTION:
		if (!select_kernel_function(kernel, target->name, selector->ranges, err))
			return false;
		break;
	case TARGET_CALL:
		if (!select_call(compiler, kernel, target, selector, err))
			return false;
		break;
	case TARGET_BINARIES:
		select_binaries(compiler, target, selector);
		break;
	default:
		if (target->build_id || target->checksum)
			select_in_binary(compiler, target, selector);
		else
			select_by_name(compiler, target, target, NULL, selector);
	}
	/* The numbers of spaces lie among those of files. */
	if (compiler->spaces->len) {
		g_array_sort(selector->ranges, sorted_compare);
		g_array_sort(selector->callers, sorted_compare);
		g_array_sort(selector->callees, sorted_compare);
	}
	return check_size(target, selector, err);
}
