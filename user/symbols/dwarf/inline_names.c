// SPDX-License-Identifier: GPL-2.0
#include "symbols/dwarf/inline_names.h"

#include <dwarf.h>
#include <string.h>

#include "symbols/dwarf/die.h"
#include "symbols/elf/demangle.h"

struct inline_names {
	struct line_index *lines;
	const struct function_index *functions;
	GHashTable *symbols;		/* struct function, by name */
	GHashTable *locals;		/* arrays of those of C++, by name without arguments */
	GHashTable *out_of_line;	/* labels, by the address of the origin's entry */
	GHashTable *given;		/* likewise */
};

/* A new string, or NULL if there is no list. */
static char *without_arguments(const char *shown)
{
	const char *last = strrchr(shown, ')');
	unsigned int depth = 0;

	for (const char *c = last; c && c > shown; c--) {
		if (*c == ')')
			depth++;
		else if (*c == '(' && !--depth)
			return g_strndup(shown, (size_t)(c - shown));
	}
	return NULL;
}

static bool is_local(const struct function *symbol)
{
	return g_str_has_prefix(symbol->name, "_ZL") || strstr(symbol->name, "_GLOBAL__N") ||
	       (g_str_has_prefix(symbol->name, "_ZN") && strchr(symbol->name, 'L'));
}

static void add_local(struct inline_names *names, struct function *symbol)
{
	g_autofree char *bare = without_arguments(symbol->shown);
	GPtrArray *overloads;

	if (!bare)
		return;
	overloads = g_hash_table_lookup(names->locals, bare);
	if (!overloads) {
		overloads = g_ptr_array_new();
		g_hash_table_insert(names->locals, g_steal_pointer(&bare), overloads);
	}
	g_ptr_array_add(overloads, symbol);
}

struct inline_names *inline_names_new(struct line_index *lines,
				      const struct function_index *functions)
{
	struct inline_names *names = g_new0(struct inline_names, 1);

	names->lines = lines;
	names->functions = functions;
	names->symbols = g_hash_table_new(g_str_hash, g_str_equal);
	names->locals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
					      (GDestroyNotify)g_ptr_array_unref);
	names->out_of_line = g_hash_table_new(NULL, NULL);
	names->given = g_hash_table_new(NULL, NULL);
	for (unsigned int i = 0; i < functions->symbols->len; i++) {
		struct function *symbol = &g_array_index(functions->symbols, struct function, i);

		if (!symbol->is_indirect)
			g_hash_table_insert(names->symbols, symbol->name, symbol);
		if (is_local(symbol))
			add_local(names, symbol);
	}
	return names;
}

void inline_names_free(struct inline_names *names)
{
	g_hash_table_unref(names->given);
	g_hash_table_unref(names->out_of_line);
	g_hash_table_unref(names->locals);
	g_hash_table_unref(names->symbols);
	g_free(names);
}

void inline_names_meet(struct inline_names *names, const struct inline_tree *tree)
{
	for (unsigned int i = 0; i < tree->instances->len; i++) {
		const struct instance *instance = tree->instances->pdata[i];
		const char *label;

		if (instance->caller || instance->name || !instance->entry.end)
			continue;
		label = function_index_locate(names->functions, instance->entry.start);
		if (label)
			g_hash_table_insert(names->out_of_line, die_origin(instance->die).addr,
					    (void *)label);
	}
}

static const char *label_of_symbol(const struct inline_names *names, const char *name)
{
	const struct function *symbol = g_hash_table_lookup(names->symbols, name);

	return symbol ? function_index_locate(names->functions, symbol->offset) : NULL;
}

static bool is_declared_at(struct inline_names *names, uint64_t offset, Dwarf_Word line)
{
	int unit = line_index_unit_at(names->lines, offset, &(uint64_t){ 0 });
	const struct instance *instance;

	if (unit < 0)
		return false;
	instance = inline_tree_at(line_index_tree(names->lines, (unsigned int)unit), offset);
	return instance && !instance->name &&
	       die_number(instance->function->die, DW_AT_decl_line) == line;
}

/* Another unit may have a copy of a header's static function. Its line tells overloads apart. */
static const char *label_of_local(struct inline_names *names, Dwarf_Die origin, const char *name)
{
	const GPtrArray *overloads = g_hash_table_lookup(names->locals, name);

	for (unsigned int i = 0; overloads && i < overloads->len; i++) {
		const struct function *symbol = overloads->pdata[i];

		if (is_declared_at(names, symbol->offset, die_number(origin, DW_AT_decl_line)))
			return function_index_locate(names->functions, symbol->offset);
	}
	return NULL;
}

static const char *find_label(struct inline_names *names, Dwarf_Die origin)
{
	const char *linkage = die_linkage_name(origin);
	const char *label = linkage ? label_of_symbol(names, linkage) : NULL;
	g_autofree char *name = NULL;

	label = label ?: g_hash_table_lookup(names->out_of_line, origin.addr);
	if (label)
		return label;
	if (is_mangled(linkage)) {
		name = demangle(linkage);
	} else {
		name = die_qualified_name(origin);
		label = label_of_local(names, origin, name) ?: label_of_symbol(names, name);
	}
	return label ?: function_index_label(names->functions, name);
}

const char *inline_names_label(struct inline_names *names, const struct instance *instance)
{
	const char *label;
	Dwarf_Die origin;

	if (instance->name)
		return function_index_label(names->functions, instance->name);
	origin = die_origin(instance->die);
	label = g_hash_table_lookup(names->given, origin.addr);
	if (!label) {
		label = find_label(names, origin);
		g_hash_table_insert(names->given, origin.addr, (void *)label);
	}
	return label;
}
