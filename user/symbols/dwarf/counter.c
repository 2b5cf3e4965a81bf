// SPDX-License-Identifier: GPL-2.0
#include "symbols/dwarf/counter.h"

#include <dwarf.h>

#include "symbols/dwarf/die.h"

#define MAX_DEPTH	32
#define CONSTANT	(-1)

struct formula {
	Dwarf_Op *operations;
	size_t count;
	int base;		/* a register's number, or CONSTANT */
};

static bool read_formula(Dwarf_Die *variable, Dwarf_Addr address, struct formula *formula)
{
	Dwarf_Attribute attribute;
	unsigned int first;

	if (dwarf_getlocation_addr(dwarf_attr(variable, DW_AT_location, &attribute), address,
				   &formula->operations, &formula->count, 1) != 1 || !formula->count)
		return false;
	first = formula->operations[0].atom;
	if (first >= DW_OP_reg0 && first <= DW_OP_reg31) {
		formula->base = (int)first - DW_OP_reg0;
		return formula->count == 1;
	}
	if (first >= DW_OP_breg0 && first <= DW_OP_breg31)
		formula->base = (int)first - DW_OP_breg0;
	else if ((first >= DW_OP_const1u && first <= DW_OP_consts) ||
		 (first >= DW_OP_lit0 && first <= DW_OP_lit31))
		formula->base = CONSTANT;
	else
		return false;
	return formula->operations[formula->count - 1].atom == DW_OP_stack_value;
}

static bool steps(Dwarf_Die *variable, Dwarf_Addr from, Dwarf_Addr to)
{
	struct formula a, b;

	if (!read_formula(variable, from, &a) || !read_formula(variable, to, &b) || a.base != b.base)
		return false;
	for (size_t i = 0; i < MIN(a.count, b.count); i++) {
		if (a.operations[i].atom != b.operations[i].atom ||
		    a.operations[i].number != b.operations[i].number)
			return true;
	}
	return false;
}

/* Moves @scope to its block that holds both addresses. @found is set if a variable of it steps. */
static bool search_scope(Dwarf_Die *scope, unsigned int except_line, Dwarf_Addr from, Dwarf_Addr to,
			 bool *found)
{
	bool has_block = false;
	Dwarf_Die child;

	for (int end = dwarf_child(scope, &child); !end && !*found;) {
		Dwarf_Off offset = dwarf_dieoffset(&child);
		int tag = dwarf_tag(&child);

		if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) {
			*found = (!except_line || die_number(child, DW_AT_decl_line) != except_line) &&
				 steps(&child, from, to);
		} else if (tag == DW_TAG_lexical_block && dwarf_haspc(&child, from) == 1 &&
			   dwarf_haspc(&child, to) == 1) {
			*scope = child;
			has_block = true;
		}
		end = dwarf_siblingof(&child, &child) || dwarf_dieoffset(&child) <= offset;
	}
	return has_block;
}

bool counter_steps(const struct instance *host, unsigned int except_line, Dwarf_Addr from,
		   Dwarf_Addr to)
{
	bool found = false;

	for (; host && !found; host = host->caller, except_line = 0) {
		Dwarf_Die scope = host->die;

		for (int depth = 0; depth < MAX_DEPTH && !found; depth++) {
			if (!search_scope(&scope, except_line, from, to, &found))
				break;
		}
	}
	return found;
}
