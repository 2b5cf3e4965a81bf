// SPDX-License-Identifier: GPL-2.0
#include "symbols/jit/jit_functions.h"

#include <string.h>

#include "symbols/intern.h"

/* How many functions that ended before a position are passed over, in search of its own. */
#define MAX_PASSED 256

/* Node 20 frees a script's name before it writes it to the dump, and malloc() reuses this much. */
#define SPOILT_BYTES 16

struct jit_functions {
	struct scope *scope;
	GHashTable *texts;	/* a set of interned strings */
	GPtrArray *all;		/* of struct jit_function */
	GHashTable *places;	/* the same, as a set: a script may have two of one name */
	GHashTable *scripts;	/* by kept path: a tree of those that are compiled, by @first */
	GHashTable *endings;	/* the paths of those scripts by ending_of(), or NULL if several */
};

static unsigned int hash_function(const void *key)
{
	const struct jit_function *function = key;

	return g_direct_hash(function->target.name) ^ g_direct_hash(function->target.object) * 31 ^
	       g_int64_hash(&function->first) * 65599;
}

static int same_function(const void *left, const void *right)
{
	const struct jit_function *a = left, *b = right;

	return a->target.name == b->target.name && a->target.object == b->target.object &&
	       a->first == b->first;
}

struct jit_functions *jit_functions_new(struct scope *scope)
{
	struct jit_functions *functions = g_new0(struct jit_functions, 1);

	functions->scope = scope;
	functions->texts = g_hash_table_new_full(g_str_hash, g_str_equal, intern_put, NULL);
	functions->all = g_ptr_array_new_with_free_func(g_free);
	functions->places = g_hash_table_new(hash_function, same_function);
	functions->scripts = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_tree_unref);
	functions->endings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	return functions;
}

void jit_functions_free(struct jit_functions *functions)
{
	g_hash_table_unref(functions->endings);
	g_hash_table_unref(functions->scripts);
	g_hash_table_unref(functions->places);
	g_ptr_array_unref(functions->all);
	g_hash_table_unref(functions->texts);
	scope_forget_sources(functions->scope);
	g_free(functions);
}

const char *jit_functions_keep(struct jit_functions *functions, const char *text)
{
	const char *copy = text ? g_hash_table_lookup(functions->texts, text) : NULL;

	if (text && !copy) {
		copy = intern_get(text);
		g_hash_table_add(functions->texts, (void *)copy);
	}
	return copy;
}

static int compare_positions(const void *a, const void *b)
{
	return (*(const uint64_t *)a > *(const uint64_t *)b) -
	       (*(const uint64_t *)a < *(const uint64_t *)b);
}

static char *ending_of(const char *name, size_t length)
{
	return g_strdup_printf("%zu %s", length, name + MIN(length, SPOILT_BYTES));
}

const char *jit_functions_file(struct jit_functions *functions, const char *bytes, size_t length)
{
	bool is_text = length && g_utf8_validate_len(bytes, length, NULL);
	g_autofree char *text = NULL;

	for (size_t i = 0; is_text && i < length; i++)
		is_text = !g_ascii_iscntrl(bytes[i]);
	text = is_text ? jit_script_path(bytes) : ending_of(bytes, length);
	return is_text ? jit_functions_keep(functions, text) :
			 g_hash_table_lookup(functions->endings, text);
}

/* V8 inlines only what has been busy enough to be compiled. */
static void note_compiled(struct jit_functions *functions, struct jit_function *function,
			  const char *spelling)
{
	GTree *script = g_hash_table_lookup(functions->scripts, function->target.object);

	if (!script) {
		char *ending = ending_of(spelling, strlen(spelling));

		g_hash_table_insert(functions->endings, ending,
				    g_hash_table_contains(functions->endings, ending) ?
				    NULL : (void *)function->target.object);
		script = g_tree_new(compare_positions);
		g_hash_table_insert(functions->scripts, (void *)function->target.object, script);
	}
	g_tree_insert(script, &function->first, function);
	function->is_compiled = true;
}

struct jit_function *jit_functions_get(struct jit_functions *functions, const struct jit_name *name)
{
	struct jit_function model = {
		.target = { .kind = TARGET_FUNCTION, .name = intern_find(name->label),
			    .object = intern_find(name->object) },
		.first = name->position,
		.is_users = name->is_users,
	};
	struct jit_function *function = g_hash_table_lookup(functions->places, &model);

	if (!function) {
		if (functions->all->len == JIT_MAX_FUNCTIONS)
			return NULL;
		function = g_memdup2(&model, sizeof(model));
		function->target.name = jit_functions_keep(functions, name->label);
		function->target.object = jit_functions_keep(functions, name->object);
		function->source = jit_functions_keep(functions, name->source);
		g_hash_table_add(functions->places, function);
		g_ptr_array_add(functions->all, function);
	}
	if (name->tier >= TIER_V8_BASELINE && !function->is_compiled)
		note_compiled(functions, function, name->script);
	return function;
}

const GPtrArray *jit_functions_all(const struct jit_functions *functions)
{
	return functions->all;
}

struct jit_function *jit_functions_at(struct jit_functions *functions, const char *script,
				      uint64_t position)
{
	GTree *tree = g_hash_table_lookup(functions->scripts, script);
	GTreeNode *node;

	if (!tree)
		return NULL;
	node = g_tree_upper_bound(tree, &position);
	node = node ? g_tree_node_previous(node) : g_tree_node_last(tree);
	for (int i = 0; node && i < MAX_PASSED; node = g_tree_node_previous(node), i++) {
		struct jit_function *function = g_tree_node_value(node);

		if (!function->last || position <= function->last)
			return function;
	}
	return NULL;
}

static bool is_in_scope(struct scope *scope, const struct jit_function *function, const char *file)
{
	if (!scope_has_binary(scope, function->target.object, true))
		return false;
	if (!scope_names_sources(scope))
		return function->is_users;
	return file && scope_has_source(scope, file);
}

struct frame jit_functions_frame(struct jit_functions *functions,
				 const struct jit_function *function, const char *file,
				 unsigned int line)
{
	enum granularity granularity = scope_granularity(functions->scope);
	struct frame frame = { .function = function->target };

	if (granularity != GRANULARITY_FUNCTION && file && line) {
		frame.file = file;
		frame.line = line;
	}
	if (!is_in_scope(functions->scope, function, file ?: function->source))
		return frame;
	frame.flags = FRAME_BINARY_IN_SCOPE | (frame.file ? FRAME_LINE_IN_SCOPE : 0) |
		      (granularity != GRANULARITY_LINE ? FRAME_FUNCTION_IN_SCOPE : 0);
	return frame;
}
