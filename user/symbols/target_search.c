// SPDX-License-Identifier: GPL-2.0
#include "symbols/target_search.h"

#include <coz_abi.h>
#include <string.h>

#include "base/error.h"
#include "symbols/code_map.h"
#include "symbols/code_search.h"
#include "symbols/jit/generated_search.h"
#include "symbols/nearest.h"
#include "symbols/scope_check.h"
#include "symbols/syscall.h"
#include "symbols/target_spec.h"

/* The pattern's last word, against each component of @path, with and without its endings. */
static size_t path_distance(const char *pattern, const char *path)
{
	g_autofree char *last = g_path_get_basename(pattern);
	g_auto(GStrv) components = g_strsplit(path, "/", -1);
	size_t best = SIZE_MAX;

	for (char **component = components; *component; component++) {
		if (!**component)
			continue;
		best = MIN(best, nearest_distance(last, *component));
		(*component)[strcspn(*component, ".")] = '\0';
		best = MIN(best, nearest_distance(last, *component));
	}
	return best;
}

static bool check_paths(const GPtrArray *paths, const struct target *target, GError **err)
{
	bool is_source = target->kind == TARGET_FILES;
	struct nearest nearest = { 0 };
	g_autofree char *list = NULL;

	for (unsigned int i = 0; i < paths->len; i++) {
		if (is_source ? target_matches_source(target->name, paths->pdata[i]) :
				target_matches_binary(target->name, paths->pdata[i]))
			return true;
	}
	for (unsigned int i = 0; i < paths->len; i++)
		nearest_offer(&nearest, paths->pdata[i],
			      path_distance(target->name, paths->pdata[i]));
	list = nearest_finish(&nearest);
	return error_set(err, ERROR_NOT_FOUND, "No %s matches '%s'. %s%s",
			 is_source ? "source file of the binaries in scope" : "binary",
			 target->name, list[0] ? "The nearest are:" : "Start the program first.",
			 list);
}

static bool check_by_line(const struct target_search *search, GError **err)
{
	return scope_granularity(search->scope) != GRANULARITY_FUNCTION ||
	       error_set(err, ERROR_USAGE,
			 "Lines and source files are not read when profiling by function. Name a function, or leave out --granularity.");
}

static bool check_files(const struct target_search *search, const struct target *target,
			GError **err)
{
	g_autoptr(GPtrArray) paths = g_ptr_array_new();

	for (unsigned int i = 0; i < search->maps->len; i++) {
		struct code_map *map = search->maps->pdata[i];

		if (code_map_frame_index(map))
			g_ptr_array_extend(paths,
					   (GPtrArray *)line_index_files(code_map_lines(map, NULL)),
					   NULL, NULL);
	}
	generated_search_sources(search->spaces, paths);
	return (paths->len || scope_check_lines(search->scope, search->maps, err)) &&
	       check_paths(paths, target, err);
}

static bool check_binaries(const struct target_search *search, const struct target *target,
			   GError **err)
{
	g_autoptr(GPtrArray) paths = g_ptr_array_new();

	for (unsigned int i = 0; i < search->maps->len; i++)
		g_ptr_array_add(paths, (void *)code_map_path(search->maps->pdata[i]));
	return check_paths(paths, target, err);
}

static bool check_kernel_function(const struct target_search *search, const char *name,
				  GError **err)
{
	g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(struct coz_range));

	if (!search->kernel)
		return error_set(err, ERROR_FAILED,
				 "The kernel's functions could not be read, so '%s' can't be found. Give kernel, or syscall:NAME.",
				 name);
	return kernel_symbols_find(search->kernel, name, ranges, err);
}

/* For the kinds that keep the name that the user wrote. */
static bool check_exists(const struct target_search *search, const struct target *target,
			 GError **err)
{
	switch (target->kind) {
	case TARGET_FILES:
		return check_by_line(search, err) && check_files(search, target, err);
	case TARGET_BINARIES:
		return check_binaries(search, target, err);
	case TARGET_SYSCALL:
		return syscall_find(target->name, ERROR_NOT_FOUND, err) >= 0;
	case TARGET_KERNEL_FUNCTION:
		return check_kernel_function(search, target->name, err);
	default:
		return true;
	}
}

static struct target *find_line(const struct target_search *search, const char *spec, GError **err)
{
	return generated_search(search->spaces, spec, true, err) ?:
	       *err ? NULL : code_search_line(search->scope, search->maps, spec, err);
}

/* The user's generated code comes before the runtime's own functions, and libraries' after them. */
static struct target *find_function(const struct target_search *search, const char *spec,
				    GError **err)
{
	struct target *found = generated_search(search->spaces, spec, true, err);
	GError *refusal = NULL;

	if (!found && !*err)
		found = runtime_table_find(search->runtimes, search->maps, spec, err);
	if (!found && !*err)
		found = code_search_function(search->maps, spec, err);
	if (!g_error_matches(*err, error_domain(), ERROR_NOT_FOUND))
		return found;
	found = generated_search(search->spaces, spec, false, &refusal);
	if (found || refusal) {
		g_error_free(*err);
		*err = refusal;
	} else {
		generated_search_suggest(search->spaces, spec, err);
	}
	return found;
}

static struct target *find_one(const struct target_search *search, const struct target *written,
			       GError **err)
{
	g_autofree char *spec = target_spelling(written);
	GError *refusal = NULL;
	struct target *found;

	if (written->kind == TARGET_LINE)
		found = check_by_line(search, &refusal) ? find_line(search, spec, &refusal) : NULL;
	else if (written->kind == TARGET_FUNCTION)
		found = find_function(search, spec, &refusal);
	else
		found = check_exists(search, written, &refusal) ? target_copy(written) : NULL;
	if (refusal)
		g_propagate_error(err, refusal);
	return found;
}

static bool is_spelled_alike(const struct target *a, const struct target *b)
{
	return a->kind == b->kind && a->line == b->line && g_str_equal(a->name, b->name);
}

/* A call is known only by its name, which must give its halves back. */
static struct target *join_call(const struct target *caller, const struct target *callee,
				GError **err)
{
	g_autofree char *outer = target_spelling(caller), *inner = target_spelling(callee);
	g_autofree char *name = g_strconcat(outer, ">", inner, NULL);
	g_autofree struct target *first = NULL, *second = NULL;

	target_spec_parse_call(name, &first, &second);
	if (is_spelled_alike(first, caller) && is_spelled_alike(second, callee))
		return target_copy(&(struct target){ .kind = TARGET_CALL, .name = name });
	error_set(err, ERROR_USAGE,
		  "'%s' would be read as another target. Name the caller or the callee by a line.",
		  name);
	return NULL;
}

struct target *target_search_find(const struct target_search *search, const char *spec,
				  GError **err)
{
	g_autofree struct target *written = NULL, *outer = NULL, *inner = NULL;
	g_autofree struct target *caller = NULL, *callee = NULL;

	if (!target_spec_check_form(spec, err))
		return NULL;
	written = target_spec_parse(spec);
	if (written->kind != TARGET_CALL)
		return find_one(search, written, err);
	target_spec_parse_call(spec, &outer, &inner);
	caller = find_one(search, outer, err);
	callee = caller ? find_one(search, inner, err) : NULL;
	return callee ? join_call(caller, callee, err) : NULL;
}
