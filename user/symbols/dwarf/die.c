// SPDX-License-Identifier: GPL-2.0
#include "symbols/dwarf/die.h"

#include <dwarf.h>
#include <glib.h>
#include <stdbool.h>

#define MAX_INDIRECTIONS 8

const char *die_text(Dwarf_Die die, unsigned int kind)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(&die, kind, &attribute));
}

Dwarf_Word die_number(Dwarf_Die die, unsigned int kind)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr_integrate(&die, kind, &attribute), &number) ? 0 : number;
}

/* Follows references of one @kind to their end. */
static Dwarf_Die follow(Dwarf_Die die, unsigned int kind)
{
	Dwarf_Attribute attribute;
	Dwarf_Die next;

	for (int i = 0; i < MAX_INDIRECTIONS; i++) {
		if (!dwarf_formref_die(dwarf_attr(&die, kind, &attribute), &next))
			break;
		die = next;
	}
	return die;
}

Dwarf_Die die_origin(Dwarf_Die die)
{
	return follow(die, DW_AT_abstract_origin);
}

const char *die_linkage_name(Dwarf_Die origin)
{
	return die_text(origin, DW_AT_linkage_name) ?: die_text(origin, DW_AT_MIPS_linkage_name);
}

static bool has_scopes(Dwarf_Die *unit)
{
	int language = dwarf_srclang(unit);

	return language != DW_LANG_C89 && language != DW_LANG_C && language != DW_LANG_C99 &&
	       language != DW_LANG_C11 && language != DW_LANG_Go;
}

/*
 * Moves @scope to its child that is or holds the entry at @offset. dwarf_getscopes_die() would read
 * all of the unit that comes before.
 */
static bool descend(Dwarf_Die *scope, Dwarf_Off offset)
{
	Dwarf_Die next;

	if (dwarf_child(scope, scope))
		return false;
	while (!dwarf_siblingof(scope, &next) && dwarf_dieoffset(&next) <= offset &&
	       dwarf_dieoffset(&next) > dwarf_dieoffset(scope))
		*scope = next;
	return dwarf_dieoffset(scope) <= offset;
}

static void append_scope(GString *name, Dwarf_Die scope)
{
	const char *own = die_text(scope, DW_AT_name);
	Dwarf_Word line = die_number(scope, DW_AT_decl_line);

	if (own)
		g_string_append_printf(name, "%s::", own);
	else if (dwarf_tag(&scope) == DW_TAG_namespace)
		g_string_append(name, "(anonymous namespace)::");
	else if (line)
		g_string_append_printf(name, "{unnamed at line %lu}::", line);
	else if (dwarf_tag(&scope) != DW_TAG_lexical_block)
		g_string_append(name, "{unnamed}::");
}

char *die_qualified_name(Dwarf_Die origin)
{
	Dwarf_Die declaration = follow(origin, DW_AT_specification), scope;
	Dwarf_Off offset = dwarf_dieoffset(&declaration);
	GString *name = g_string_new(NULL);

	if (dwarf_diecu(&declaration, &scope, NULL, NULL) && has_scopes(&scope)) {
		while (descend(&scope, offset) && dwarf_dieoffset(&scope) < offset)
			append_scope(name, scope);
	}
	g_string_append(name, die_text(origin, DW_AT_name) ?: "{unnamed}");
	return g_string_free(name, false);
}
