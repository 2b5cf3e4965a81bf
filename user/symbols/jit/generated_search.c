// SPDX-License-Identifier: GPL-2.0
#include "symbols/jit/generated_search.h"

#include <string.h>

#include "base/error.h"
#include "symbols/nearest.h"
#include "symbols/spec.h"

static const char *name_of(const struct jit_function *function)
{
	return strchr(function->target.name, ':') + 1;
}

static bool is_in_scope(struct generated *generated, const struct jit_function *function)
{
	return jit_functions_frame(generated_functions(generated), function, NULL, 0).flags;
}

/* A method may go without its class or package, and a script may be given by its path. */
static bool is_named(const struct jit_function *function, const char *spec)
{
	g_autofree char *script = NULL;
	const char *wanted, *name = name_of(function);
	size_t extra;

	if (g_str_equal(spec, function->target.name) || g_str_equal(spec, name))
		return true;
	wanted = spec_split(spec, &script);
	if (!g_str_has_suffix(name, wanted))
		return false;
	extra = strlen(name) - strlen(wanted);
	if (extra && name[extra - 1] != '.')
		return false;
	return !script || (function->source && target_matches_source(script, function->source)) ||
	       !strncmp(spec, function->target.name, strlen(script) + 1);
}

static void find_functions(struct generated *generated, const char *spec, bool in_scope,
			   GHashTable *matches)
{
	const GPtrArray *all = jit_functions_all(generated_functions(generated));

	for (unsigned int i = 0; i < all->len; i++) {
		const struct jit_function *function = all->pdata[i];

		if (!is_named(function, spec) || (in_scope && !is_in_scope(generated, function)))
			continue;
		generated_read_all(generated, function);
		g_hash_table_add(matches, target_copy(&function->target));
	}
}

static void find_lines(struct generated *generated, const char *spec, GHashTable *matches)
{
	g_autofree char *file = NULL;
	guint64 number = g_ascii_strtoull(spec_split(spec, &file), NULL, 10);
	GHashTableIter iterator;
	void *code;

	g_hash_table_iter_init(&iterator, generated_read_codes(generated));
	while (g_hash_table_iter_next(&iterator, &code, NULL)) {
		const GArray *frames = ((struct jit_code *)code)->frames;

		for (unsigned int i = 0; i < frames->len; i++) {
			const struct frame *frame = &g_array_index(frames, struct frame, i);
			struct target line = frame_line(frame);

			if ((frame->flags & FRAME_LINE_IN_SCOPE) && frame->line == number &&
			    target_matches_source(file, frame->file))
				g_hash_table_add(matches, target_copy(&line));
		}
	}
}

static void refuse_several(const GList *matches, const char *spec, GError **err)
{
	struct nearest examples = { 0 };
	g_autofree char *list = NULL;

	for (; matches; matches = matches->next) {
		const struct target *match = matches->data;
		g_autofree char *text = match->kind == TARGET_FUNCTION && match->object[0] == '/' ?
			g_strconcat(match->object, strchr(match->name, ':'), NULL) :
			target_spelling(match);

		nearest_offer(&examples, text, 0);
	}
	list = nearest_finish(&examples);
	error_set(err, ERROR_USAGE, "'%s' fits more than one. Give it in full, such as:%s", spec, list);
}

struct target *generated_search(const GPtrArray *spaces, const char *spec, bool in_scope,
				GError **err)
{
	g_autoptr(GHashTable) matches = g_hash_table_new_full(target_hash, target_equal, g_free, NULL);
	g_autoptr(GList) all = NULL;

	for (unsigned int i = 0; i < spaces->len; i++) {
		generated_read_all(spaces->pdata[i], NULL);
		if (spec_form(spec) == SPEC_LINE)
			find_lines(spaces->pdata[i], spec, matches);
		else
			find_functions(spaces->pdata[i], spec, in_scope, matches);
	}
	all = g_hash_table_get_keys(matches);
	if (all && all->next)
		refuse_several(all, spec, err);
	return all && !all->next ? target_copy(all->data) : NULL;
}

void generated_search_suggest(const GPtrArray *spaces, const char *spec, GError **err)
{
	struct nearest nearest = { 0 };
	g_autofree char *list = NULL;

	for (unsigned int i = 0; i < spaces->len; i++) {
		const GPtrArray *all = jit_functions_all(generated_functions(spaces->pdata[i]));

		for (unsigned int j = 0; j < all->len; j++) {
			const struct jit_function *function = all->pdata[j];
			const char *dot = strrchr(name_of(function), '.');

			if (is_in_scope(spaces->pdata[i], function))
				nearest_offer(&nearest, function->target.name,
					      MIN(nearest_distance(spec, function->target.name),
						  nearest_distance(spec, dot ? dot + 1 :
									       name_of(function))));
		}
	}
	list = nearest_finish(&nearest);
	if (!list[0])
		return;
	g_clear_error(err);
	error_set(err, ERROR_NOT_FOUND,
		  "No code has been generated for '%s'. Let it run first, or give one of the nearest functions:%s",
		  spec, list);
}

void generated_search_sources(const GPtrArray *spaces, GPtrArray *paths)
{
	for (unsigned int i = 0; i < spaces->len; i++) {
		const GPtrArray *all = jit_functions_all(generated_functions(spaces->pdata[i]));

		for (unsigned int j = 0; j < all->len; j++) {
			const struct jit_function *function = all->pdata[j];

			if (function->source)
				g_ptr_array_add(paths, (void *)function->source);
		}
	}
}
