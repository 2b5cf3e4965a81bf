// SPDX-License-Identifier: GPL-2.0
#include "symbols/dwarf/statement.h"

#include <dwarf.h>

#include "symbols/sorted.h"

static const struct row *row_at(const struct unit *unit, unsigned int i)
{
	return &g_array_index(unit->rows, struct row, i);
}

static bool is_from_gcc(const struct unit *unit)
{
	Dwarf_Die die = object_unit_root(unit->object, unit->die);
	Dwarf_Attribute attribute;
	const char *producer;

	producer = dwarf_formstring(dwarf_attr(&die, DW_AT_producer, &attribute));
	return producer && g_str_has_prefix(producer, "GNU ");
}

/* A mark shows as an empty statement, followed by an instruction of the same line. */
static bool has_marks(const struct unit *unit)
{
	for (unsigned int i = 1; i < unit->rows->len; i++) {
		const struct row *mark = row_at(unit, i - 1), *next = row_at(unit, i);

		if (mark->is_statement && !mark->size && !next->is_statement &&
		    next->start == mark->start && next->line == mark->line)
			return true;
	}
	return false;
}

static bool begins_statement(Dwarf_Line *row)
{
	bool begins = false, ends = true;

	dwarf_linebeginstatement(row, &begins);
	dwarf_lineendsequence(row, &ends);
	return begins && !ends;
}

/* Only what the unit has a row for is sure to be an instruction, and not discarded code. */
static bool read_statement(const struct unit *unit, Dwarf_Line *row, const char *file,
			   unsigned int line, struct statement *statement)
{
	int number, column, known;
	Dwarf_Addr address;
	Dwarf_Files *files;
	struct span span;
	size_t index;

	if (dwarf_lineno(row, &number) || number != (int)line || dwarf_linecol(row, &column) ||
	    !column || dwarf_line_file(row, &files, &index) || unit_file(unit, index) != file ||
	    dwarf_lineaddr(row, &address) || !object_code_span(unit->object, address, 1, &span))
		return false;
	*statement = (struct statement){ .offset = span.start, .column = (unsigned int)column };
	known = sorted_find(unit->rows, span.start);
	return known >= 0 && row_at(unit, (unsigned int)known)->start == span.start;
}

GArray *statement_list(const struct unit *unit, const char *file, unsigned int line)
{
	GArray *statements = g_array_new(false, false, sizeof(struct statement));
	unsigned int last_column = 0;
	Dwarf_Die die = unit->die;
	Dwarf_Lines *rows;
	size_t count;

	if (!is_from_gcc(unit) || !has_marks(unit) || dwarf_getsrclines(&die, &rows, &count))
		return statements;
	for (size_t i = 0; i < count; i++) {
		Dwarf_Line *row = dwarf_onesrcline(rows, i);
		struct statement statement;

		if (!begins_statement(row))
			continue;
		if (!read_statement(unit, row, file, line, &statement)) {
			last_column = 0;
			continue;
		}
		statement.is_compound = statement.column == last_column;
		last_column = statement.column;
		g_array_append_val(statements, statement);
	}
	return statements;
}

bool statement_any_compound(const GArray *marks)
{
	for (unsigned int i = 0; i < marks->len; i++) {
		if (g_array_index(marks, struct statement, i).is_compound)
			return true;
	}
	return false;
}

bool statement_is_merged(GArray *marks, uint64_t offset)
{
	const struct statement *all = (const struct statement *)marks->data;
	int first = sorted_find(marks, offset - 1) + 1;

	for (int i = first + 1; i < (int)marks->len && all[i].offset == offset; i++) {
		if (all[i].column == all[first].column)
			return true;
	}
	return false;
}
