// SPDX-License-Identifier: GPL-2.0
#include "symbols/dwarf/inline_tree.h"

#include <dwarf.h>

#include "symbols/sorted.h"

/* An entry still to be read, followed by its siblings. */
struct visit {
	Dwarf_Die die;
	const struct instance *within;
};

static void read_call_site(const struct unit *unit, struct instance *instance)
{
	Dwarf_Attribute attribute;
	Dwarf_Word file, line;

	if (dwarf_formudata(dwarf_attr(&instance->die, DW_AT_call_file, &attribute), &file) ||
	    dwarf_formudata(dwarf_attr(&instance->die, DW_AT_call_line, &attribute), &line) ||
	    !line || line > INT_MAX)
		return;
	instance->call_file = unit_file(unit, file);
	instance->call_line = (unsigned int)line;
}

static void read_pieces(struct inline_tree *tree, const struct unit *unit,
			struct instance *instance)
{
	struct piece piece = { .instance = instance };
	Dwarf_Addr base, start, end;
	ptrdiff_t next = 0;

	while ((next = dwarf_ranges(&instance->die, next, &base, &start, &end)) > 0) {
		if (!object_code_span(unit->object, start, end - start, &piece.span))
			continue;
		if (!instance->entry.end)
			instance->entry = piece.span;
		g_array_append_val(tree->pieces, piece);
	}
}

/* The first piece may be code that was hoisted out of a loop, or runs on one branch only. */
static uint64_t first_offset(const struct unit *unit, struct instance *instance)
{
	Dwarf_Attribute attribute;
	Dwarf_Addr address;
	struct span byte;

	if (!dwarf_formaddr(dwarf_attr(&instance->die, DW_AT_entry_pc, &attribute), &address) &&
	    object_code_span(unit->object, address, 1, &byte))
		return byte.start;
	return instance->entry.start;
}

static const struct instance *add_instance(struct inline_tree *tree, const struct unit *unit,
					   Dwarf_Die *die, const struct instance *caller)
{
	struct instance *instance = g_new0(struct instance, 1);

	instance->die = *die;
	instance->number = tree->instances->len;
	instance->caller = caller;
	instance->function = caller ? caller->function : instance;
	if (caller)
		read_call_site(unit, instance);
	read_pieces(tree, unit, instance);
	instance->first_offset = first_offset(unit, instance);
	g_ptr_array_add(tree->instances, instance);
	return instance;
}

/* Adds the entry if it is an instance. Returns whether its children may be instances. */
static bool read_entry(struct inline_tree *tree, const struct unit *unit, Dwarf_Die *die,
		       const struct instance **within)
{
	switch (dwarf_tag(die)) {
	case DW_TAG_subprogram:
		if (dwarf_hasattr(die, DW_AT_low_pc) || dwarf_hasattr(die, DW_AT_ranges))
			*within = add_instance(tree, unit, die, NULL);
		else
			*within = NULL;
		return true;
	case DW_TAG_inlined_subroutine:
		/* What was inlined into discarded code has addresses that may look real. */
		if (!*within || !(*within)->function->entry.end)
			return false;
		*within = add_instance(tree, unit, die, *within);
		return true;
	case DW_TAG_lexical_block:
	case DW_TAG_try_block:
	case DW_TAG_catch_block:
	case DW_TAG_namespace:
	case DW_TAG_module:
	case DW_TAG_class_type:
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
		return true;
	default:
		return false;
	}
}

/* Not recursive, and always forwards, so that no file can exhaust the stack or make a loop. */
static void read_entries(struct inline_tree *tree, const struct unit *unit, const Dwarf_Die *root)
{
	g_autoptr(GArray) stack = g_array_new(false, false, sizeof(struct visit));
	struct visit next = { .die = *root };
	Dwarf_Off reached = 0;

	if (!dwarf_child(&next.die, &next.die))
		g_array_append_val(stack, next);
	while (stack->len) {
		struct visit visit = g_array_index(stack, struct visit, stack->len - 1);

		g_array_set_size(stack, stack->len - 1);
		if (dwarf_dieoffset(&visit.die) <= reached)
			continue;
		reached = dwarf_dieoffset(&visit.die);
		next.within = visit.within;
		if (!dwarf_siblingof(&visit.die, &next.die))
			g_array_append_val(stack, next);
		if (read_entry(tree, unit, &visit.die, &next.within) &&
		    !dwarf_child(&visit.die, &next.die))
			g_array_append_val(stack, next);
	}
}

/* The first piece that holds @offset, from piece @i outwards, or -1. */
static int enclosing(const struct inline_tree *tree, int i, uint64_t offset)
{
	while (i >= 0 && g_array_index(tree->pieces, struct piece, i).span.end <= offset)
		i = g_array_index(tree->pieces, struct piece, i).enclosing;
	return i;
}

static void free_instance(void *instance)
{
	g_free(((struct instance *)instance)->name);
	g_free(instance);
}

struct inline_tree *inline_tree_new(void)
{
	struct inline_tree *tree = g_new0(struct inline_tree, 1);

	tree->instances = g_ptr_array_new_with_free_func(free_instance);
	tree->pieces = g_array_new(false, false, sizeof(struct piece));
	return tree;
}

struct inline_tree *inline_tree_read(const struct unit *unit, const Dwarf_Die *root)
{
	struct inline_tree *tree = inline_tree_new();

	read_entries(tree, unit, root);
	/* The sort is stable, and callers were read first. */
	g_array_sort(tree->pieces, sorted_compare);
	for (int i = 0; i < (int)tree->pieces->len; i++) {
		struct piece *piece = &g_array_index(tree->pieces, struct piece, i);

		piece->enclosing = enclosing(tree, i - 1, piece->span.start);
	}
	return tree;
}

void inline_tree_free(struct inline_tree *tree)
{
	if (!tree)
		return;
	g_array_unref(tree->pieces);
	g_ptr_array_unref(tree->instances);
	g_free(tree);
}

const struct instance *inline_tree_at(const struct inline_tree *tree, uint64_t offset)
{
	int i = enclosing(tree, sorted_find(tree->pieces, offset), offset);

	return i < 0 ? NULL : g_array_index(tree->pieces, struct piece, i).instance;
}

const char *instance_declaring_file(const struct instance *instance, const struct unit *unit)
{
	Dwarf_Die die = instance->die, other;
	Dwarf_Attribute attribute;
	Dwarf_Word file;

	if (unit->go ||
	    dwarf_formudata(dwarf_attr_integrate(&die, DW_AT_decl_file, &attribute), &file) ||
	    !dwarf_cu_die(attribute.cu, &other, NULL, NULL, NULL, NULL, NULL, NULL))
		return NULL;
	/* A split unit has no line table of its own. */
	return attribute.cu == die.cu ? unit_file(unit, file) : unit_die_file(&other, file);
}
