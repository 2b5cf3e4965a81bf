// SPDX-License-Identifier: GPL-2.0
#include "symbols/dwarf/call_entry.h"

#include <dwarf.h>
#include <string.h>

#include "symbols/dwarf/die.h"
#include "symbols/dwarf/inline_tree.h"
#include "symbols/dwarf/statement.h"
#include "symbols/elf/demangle.h"
#include "symbols/elf/function.h"
#include "symbols/go/entry.h"
#include "symbols/go/lines.h"
#include "symbols/intern.h"
#include "symbols/sorted.h"

struct search {
	const char *name;
	GArray *symbols;	/* uint64_t */
	GArray *offsets;
	const struct unit *unit;
	const struct inline_tree *tree;
	GHashTable *verdicts;	/* by declaration: the search itself if it is the one, else NULL */
	enum miscount miscount;
	struct location call;	/* of the first copy that has one */
};

static void note_miscount(struct search *search, enum miscount miscount, const struct instance *copy)
{
	if (search->miscount || !miscount)
		return;
	search->miscount = miscount;
	if (copy->call_file)
		search->call = (struct location){ intern_get(copy->call_file), copy->call_line };
}

/* A deleting destructor has the name of the one that it calls. */
static bool is_called(const struct function *function, const char *name)
{
	if (g_str_has_prefix(function->name, "_Z") && g_str_has_suffix(function->name, "D0Ev") &&
	    strchr(function->shown, '~'))
		return !strcmp(function->name, name);
	return function_is_named(function, name);
}

static bool add_symbols(struct object *object, const struct go_table *go, const char *name,
			GArray *offsets)
{
	g_autoptr(GArray) functions = function_list_for(object, name);

	for (unsigned int i = 0; i < functions->len; i++) {
		const struct function *function = &g_array_index(functions, struct function, i);

		if (!is_called(function, name) || go_table_at(go, function->offset))
			continue;
		if (function->is_indirect)
			return false;
		g_array_append_vals(offsets, &function->offset, 1);
	}
	return true;
}

bool call_entry_symbols(struct object *object, const char *name, GArray *offsets)
{
	struct go_table *go = go_table_new(object);
	bool is_direct = add_symbols(object, go, name, offsets);

	if (go)
		go_entry_functions(go, name, offsets);
	go_table_free(go);
	return is_direct;
}

/* Demangling every function would be slow, and few have even their last word in the name. */
static bool may_be_named(Dwarf_Die origin, const char *name)
{
	const char *plain = die_text(origin, DW_AT_name);
	g_autofree char *stem = plain ? g_strndup(plain, strcspn(plain, "<")) : NULL;

	return stem && strstr(name, stem);
}

/* _FORTIFY_SOURCE wraps a function in an inline one of the same name, which goes on to call it. */
static bool is_wrapper(Dwarf_Die origin, const char *linkage)
{
	return dwarf_hasattr_integrate(&origin, DW_AT_artificial) &&
	       dwarf_hasattr_integrate(&origin, DW_AT_external) &&
	       !(linkage && g_str_has_prefix(linkage, "_Z"));
}

static bool is_named(Dwarf_Die origin, const char *name)
{
	const char *linkage = die_linkage_name(origin);
	g_autofree char *shown = NULL;

	if (is_wrapper(origin, linkage))
		return false;
	if (!g_strcmp0(linkage, name))
		return true;
	if (!may_be_named(origin, name))
		return false;
	shown = is_mangled(linkage) ? demangle(linkage) : die_qualified_name(origin);
	return is_called(&(struct function){ .name = (char *)linkage ?: shown, .shown = shown },
			 name);
}

static bool is_wanted(struct search *search, const struct instance *instance)
{
	Dwarf_Die origin = die_origin(instance->die);
	void *verdict;

	if (!g_hash_table_lookup_extended(search->verdicts, origin.addr, NULL, &verdict)) {
		verdict = is_named(origin, search->name) ? search : NULL;
		g_hash_table_insert(search->verdicts, origin.addr, verdict);
	}
	return verdict;
}

/* The copies of a function that was found by its symbol are wanted, whatever DWARF calls them. */
static void want_symbols(struct search *search)
{
	for (unsigned int i = 0; i < search->symbols->len; i++) {
		uint64_t offset = g_array_index(search->symbols, uint64_t, i);
		const struct instance *instance = inline_tree_at(search->tree, offset);
		Dwarf_Die origin;

		if (!instance)
			continue;
		origin = die_origin(instance->function->die);
		if (may_be_named(origin, search->name))
			g_hash_table_insert(search->verdicts, origin.addr, search);
	}
}

static bool has_same_place(Dwarf_Die a, Dwarf_Die b)
{
	return die_number(a, DW_AT_decl_line) == die_number(b, DW_AT_decl_line) &&
	       die_number(a, DW_AT_decl_column) == die_number(b, DW_AT_decl_column);
}

/*
 * gcc may split a function into a head and a .part, then inline the part again. That looks like
 * recursion, but for being called from the function's own declaration.
 */
static bool is_rejoined_part(const struct instance *instance)
{
	Dwarf_Die die = instance->die;

	return instance->caller && has_same_place(die, instance->caller->die) &&
	       (!instance->call_line ||
		(instance->call_line == die_number(die, DW_AT_decl_line) &&
		 die_number(die, DW_AT_call_column) == die_number(die, DW_AT_decl_column)));
}

/* An entry counts only if the line table agrees that an instruction begins there. */
static void add_entry(struct search *search, const struct instance *instance)
{
	GArray *rows = search->unit->rows;
	int i = sorted_find(rows, instance->first_offset);

	if (i >= 0 && g_array_index(rows, struct row, i).start == instance->first_offset)
		g_array_append_vals(search->offsets, &instance->first_offset, 1);
}

/* The functions in which a mark at @model's declaration may be something other than a call. */
static GHashTable *doubtful_functions(struct search *search, const struct instance *model)
{
	GHashTable *doubtful = g_hash_table_new(NULL, NULL);

	for (unsigned int i = 0; i < search->tree->instances->len; i++) {
		const struct instance *instance = search->tree->instances->pdata[i];

		if (has_same_place(instance->die, model->die) &&
		    (!instance->caller || is_rejoined_part(instance) ||
		     !is_wanted(search, instance)))
			g_hash_table_add(doubtful, (void *)instance->function);
	}
	return doubtful;
}

/* The copy of @model's function that is or holds @host, or else @model. */
static const struct instance *copy_near(const struct instance *model, const struct instance *host)
{
	while (host && host->caller && !has_same_place(host->die, model->die))
		host = host->caller;
	return host && host->caller ? host : model;
}

/*
 * An inlined call that was then repeated has one entry in DWARF, but a mark for each repeat. False
 * if the compiler makes no such marks.
 */
static bool add_repeats(struct search *search, const struct instance *model)
{
	unsigned int line = (unsigned int)die_number(model->die, DW_AT_decl_line);
	const char *file = instance_declaring_file(model, search->unit);
	g_autoptr(GArray) marks = statement_list(search->unit, file, line);
	g_autoptr(GHashTable) doubtful = doubtful_functions(search, model);

	for (unsigned int i = 0; i < marks->len; i++) {
		const struct statement *mark = &g_array_index(marks, struct statement, i);

		/* A macro defined the function, and all its statements are marked alike. */
		if (mark->is_compound && mark->column == die_number(model->die, DW_AT_decl_column))
			return true;
	}
	for (unsigned int i = 0; i < marks->len; i++) {
		const struct statement *mark = &g_array_index(marks, struct statement, i);
		const struct instance *host = inline_tree_at(search->tree, mark->offset);

		if (mark->column != die_number(model->die, DW_AT_decl_column) || !host ||
		    g_hash_table_contains(doubtful, host->function))
			continue;
		g_array_append_vals(search->offsets, &mark->offset, 1);
		if (statement_is_merged(marks, mark->offset))
			note_miscount(search, MISCOUNT_MERGED, copy_near(model, host));
	}
	return marks->len;
}

static void check_copies(struct search *search, const GPtrArray *copies, bool has_marks)
{
	struct miscount_finder *finder = miscount_finder_new(search->unit, search->tree);

	g_array_sort(search->offsets, sorted_compare);
	for (unsigned int i = 0; i < copies->len && !search->miscount; i++) {
		const struct instance *callee = copies->pdata[i];
		struct point_copy copy = {
			.host = callee->caller, .callee = callee, .has_marks = has_marks,
		};

		note_miscount(search, miscount_find(finder, &copy, search->offsets), callee);
	}
	miscount_finder_free(finder);
}

static void search_unit(struct search *search, const struct unit *unit, const Dwarf_Die *root)
{
	g_autoptr(GHashTable) repeated = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) copies = g_ptr_array_new();
	struct inline_tree *tree = inline_tree_read(unit, root);
	bool has_marks = false;

	search->unit = unit;
	search->tree = tree;
	want_symbols(search);
	for (unsigned int i = 0; i < tree->instances->len; i++) {
		const struct instance *instance = tree->instances->pdata[i];

		if (!instance->caller || !instance->entry.end || !is_wanted(search, instance) ||
		    is_rejoined_part(instance))
			continue;
		add_entry(search, instance);
		g_ptr_array_add(copies, (void *)instance);
		if (g_hash_table_add(repeated, die_origin(instance->die).addr))
			has_marks |= add_repeats(search, instance);
	}
	check_copies(search, copies, has_marks);
	inline_tree_free(tree);
}

enum miscount call_entry_inlined(struct object *object, const char *name, GArray *offsets,
				 struct location *call)
{
	g_autoptr(GHashTable) verdicts = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) symbols = g_array_copy(offsets);
	struct search search = {
		.name = name, .symbols = symbols, .offsets = offsets, .verdicts = verdicts,
	};
	struct go_table *go = go_table_new(object);
	Dwarf *dwarf = go_lines_need_dwarf(go) ? object_dwarf(object) : NULL;
	Dwarf_CU *cu = NULL;
	Dwarf_Die die;

	while (dwarf && !dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &die, NULL)) {
		struct unit *unit = die.cu && !go_lines_replace(go, &die) ?
				    unit_read(object, &die) : NULL;

		if (!unit)
			continue;
		die = object_unit_root(object, die);
		search_unit(&search, unit, &die);
		unit_free(unit);
	}
	if (go)
		go_entry_inlined(go, name, offsets);
	go_table_free(go);
	*call = search.call;
	return search.miscount;
}
