// SPDX-License-Identifier: GPL-2.0
#include "symbols/jit/script_calls.h"

#include <string.h>

/* The calls that one search looks at. */
#define MAX_STEPS 2048

struct script_calls {
	struct jit_functions *functions;
	struct script_reader reader;
	GHashTable *scripts;	/* by kept path: by name, an array of the positions of its brackets */
};

struct search {
	struct script_calls *calls;
	const struct jit_function *outer;
	GHashTable *scripts;
	unsigned int steps;
	bool is_ambiguous;
	unsigned int length;				/* of @found */
	struct script_call found[SCRIPT_MAX_DEPTH];	/* innermost first, like the next */
	struct script_call trial[SCRIPT_MAX_DEPTH];
};

struct script_calls *script_calls_new(struct jit_functions *functions, struct script_reader reader)
{
	struct script_calls *calls = g_new(struct script_calls, 1);

	*calls = (struct script_calls){
		functions, reader,
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref)
	};
	return calls;
}

void script_calls_free(struct script_calls *calls)
{
	if (!calls)
		return;
	g_hash_table_unref(calls->scripts);
	g_free(calls);
}

static bool is_in_name(char c)
{
	return g_ascii_isalnum(c) || c == '_' || c == '$' || c == '#' || (c & 0x80);
}

static void add_call(GHashTable *names, const char *start, const char *end, uint64_t position)
{
	g_autofree char *name = g_strndup(start, (size_t)(end - start));
	GArray *positions = g_hash_table_lookup(names, name);

	if (!positions) {
		positions = g_array_new(false, false, sizeof(position));
		g_hash_table_insert(names, g_steal_pointer(&name), positions);
	}
	g_array_append_val(positions, position);
}

static void scan(const char *text, GHashTable *names)
{
	uint32_t line = 1, column = 1;
	const char *name = text;

	for (const char *c = text; *c; c++) {
		if (*c == '(' && c > name)
			add_call(names, name, c, JIT_POSITION(line, column));
		if (!is_in_name(*c))
			name = c + 1;
		line += *c == '\n';
		column = *c == '\n' ? 1 : column + ((*c & 0xc0) != 0x80);
	}
}

static GHashTable *calls_in(struct script_calls *calls, const char *script)
{
	GHashTable *names = g_hash_table_lookup(calls->scripts, script);
	g_autofree char *text = NULL;

	if (names)
		return names;
	names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
	g_hash_table_insert(calls->scripts, (void *)script, names);
	text = calls->reader.read(script, calls->reader.data);
	if (text)
		scan(text, names);
	return names;
}

static void note_way(struct search *search, unsigned int length)
{
	if (!search->length) {
		memcpy(search->found, search->trial, sizeof(search->found));
		search->length = length;
	}
	search->is_ambiguous |= length != search->length;
	for (unsigned int i = 0; i < length && !search->is_ambiguous; i++) {
		search->is_ambiguous = search->trial[i].caller != search->found[i].caller;
		if (search->trial[i].line != search->found[i].line)
			search->found[i].line = 0;
	}
}

static bool is_tried(const struct search *search, unsigned int depth, const struct jit_function *caller)
{
	while (depth && search->trial[depth - 1].caller != caller)
		depth--;
	return depth;
}

/* NOLINTNEXTLINE(misc-no-recursion): SCRIPT_MAX_DEPTH bounds it. */
static void find_callers(struct search *search, const struct jit_function *callee, unsigned int depth)
{
	const char *name = strchr(callee->target.name, ':') + 1, *dot = strrchr(name, '.');
	GHashTableIter iterator;
	void *script;

	g_hash_table_iter_init(&iterator, search->scripts);
	while (depth < SCRIPT_MAX_DEPTH && g_hash_table_iter_next(&iterator, &script, NULL)) {
		const GArray *sites =
			g_hash_table_lookup(calls_in(search->calls, script), dot ? dot + 1 : name);

		for (unsigned int i = 0; sites && i < sites->len && !search->is_ambiguous; i++) {
			uint64_t at = g_array_index(sites, uint64_t, i);
			const struct jit_function *caller =
				jit_functions_at(search->calls->functions, script, at);

			search->is_ambiguous = ++search->steps > MAX_STEPS;
			/* A function begins at the bracket of its own declaration. */
			if (!caller || caller->first == at || caller == callee ||
			    is_tried(search, depth, caller))
				continue;
			search->trial[depth] = (struct script_call){ caller, (uint32_t)(at >> 32) };
			if (caller == search->outer)
				note_way(search, depth + 1);
			else
				find_callers(search, caller, depth + 1);
		}
	}
}

unsigned int script_calls_between(struct script_calls *calls, const struct jit_function *outer,
				  const struct jit_function *inner, GHashTable *scripts,
				  struct script_call chain[SCRIPT_MAX_DEPTH])
{
	struct search search = { .calls = calls, .outer = outer, .scripts = scripts };

	find_callers(&search, inner, 0);
	if (search.is_ambiguous)
		return 0;
	for (unsigned int i = 0; i < search.length; i++)
		chain[i] = search.found[search.length - 1 - i];
	return search.length;
}
