// SPDX-License-Identifier: GPL-2.0
#include "symbols/dwarf/unit.h"

#include <dwarf.h>

#include "symbols/dwarf/source_path.h"
#include "symbols/intern.h"
#include "symbols/sorted.h"

#define MAX_ROW_SIZE INT32_MAX

static char *path_of(Dwarf_Die *die, size_t number)
{
	const char *directory, *name;
	Dwarf_Attribute attribute;
	Dwarf_Files *files;

	if (dwarf_getsrcfiles(die, &files, NULL))
		return NULL;
	name = dwarf_filesrc(files, number, NULL, NULL);
	if (!name)
		return NULL;
	/* A unit in a .dwo file leaves its directory to its skeleton. */
	directory = dwarf_formstring(dwarf_attr_integrate(die, DW_AT_comp_dir, &attribute));
	return source_path_normalise(directory, name);
}

const char *unit_die_file(Dwarf_Die *die, size_t number)
{
	g_autofree char *path = path_of(die, number);

	return path ? intern_find(path) : NULL;
}

static void read_files(struct unit *unit)
{
	char *path;

	while ((path = path_of(&unit->die, unit->files->len))) {
		g_ptr_array_add(unit->files, (void *)intern_get(path));
		g_free(path);
	}
}

static void read_spans(struct unit *unit)
{
	Dwarf_Addr base, start, end;
	ptrdiff_t next = 0;
	struct span span;

	while ((next = dwarf_ranges(&unit->die, next, &base, &start, &end)) > 0) {
		if (start < end && object_code_span(unit->object, start, end - start, &span))
			g_array_append_val(unit->spans, span);
	}
	g_array_sort(unit->spans, sorted_compare);
}

static Dwarf_Addr address_of(Dwarf_Lines *lines, size_t i)
{
	Dwarf_Addr address = 0;

	dwarf_lineaddr(dwarf_onesrcline(lines, i), &address);
	return address;
}

static bool ends_sequence(Dwarf_Line *line)
{
	bool ends = true;

	dwarf_lineendsequence(line, &ends);
	return ends;
}

/* The span of the unit's code that holds @address, whose file offset goes to @offset. Or NULL. */
static const struct span *span_at(const struct unit *unit, Dwarf_Addr address, uint64_t *offset)
{
	const struct span *span;
	struct span byte;
	int i;

	if (!object_code_span(unit->object, address, 1, &byte))
		return NULL;
	i = sorted_find(unit->spans, byte.start);
	if (i < 0)
		return NULL;
	span = &g_array_index(unit->spans, struct span, i);
	*offset = byte.start;
	return byte.start < span->end ? span : NULL;
}

/*
 * The rows of discarded code count up from address 0, and libdw sorts them in among the real ones.
 * They can't be told apart, and a probe on a false row would corrupt an instruction, so skip every
 * row up to the last end of a sequence that is not the end of some real code.
 */
static size_t first_trusted_row(const struct unit *unit, Dwarf_Lines *lines, size_t count)
{
	Dwarf_Addr last_end = 0;
	size_t first = 0;

	if (!count || address_of(lines, 0) > 1)
		return 0;
	for (size_t i = 0; i < count; i++) {
		Dwarf_Addr end = address_of(lines, i);
		const struct span *span;
		uint64_t offset;

		/* Some linkers move discarded code to the top of the address space instead. */
		if (!ends_sequence(dwarf_onesrcline(lines, i)) || end > INT64_MAX)
			continue;
		span = span_at(unit, end - 1, &offset);
		if (!span || span->end != offset + 1 || end == last_end)
			first = i + 1;
		last_end = end;
	}
	return first;
}

static bool read_row(const struct unit *unit, Dwarf_Lines *lines, size_t i, struct row *row)
{
	Dwarf_Line *line = dwarf_onesrcline(lines, i);
	Dwarf_Addr address = address_of(lines, i);
	const struct span *span;
	bool is_statement;
	Dwarf_Files *files;
	uint64_t size;
	size_t file;
	int number;

	if (ends_sequence(line) || dwarf_lineno(line, &number) || number <= 0 ||
	    dwarf_line_file(line, &files, &file) || dwarf_linebeginstatement(line, &is_statement))
		return false;
	span = span_at(unit, address, &row->start);
	if (!span)
		return false;
	size = MIN(address_of(lines, i + 1) - address, span->end - row->start);
	row->size = MIN(size, MAX_ROW_SIZE);
	row->file = unit_file(unit, file);
	row->line = (uint32_t)number;
	row->is_statement = is_statement;
	return row->file && (row->size || is_statement);
}

static void read_rows(struct unit *unit, Dwarf_Lines *lines, size_t count)
{
	unsigned int kept = 0;

	g_array_set_size(unit->rows, (unsigned int)count);
	for (size_t i = first_trusted_row(unit, lines, count); i + 1 < count; i++)
		kept += read_row(unit, lines, i, &g_array_index(unit->rows, struct row, kept));
	g_array_set_size(unit->rows, kept);
}

struct unit *unit_new(const struct object *object)
{
	struct unit *unit = g_new0(struct unit, 1);

	unit->object = object;
	unit->spans = g_array_new(false, false, sizeof(struct span));
	unit->files = g_ptr_array_new_with_free_func(intern_put);
	unit->rows = g_array_new(false, false, sizeof(struct row));
	return unit;
}

struct unit *unit_read(const struct object *object, Dwarf_Die *die)
{
	struct unit *unit = unit_new(object);
	Dwarf_Lines *lines;
	size_t count;

	unit->die = *die;
	read_spans(unit);
	if (unit->spans->len && !dwarf_getsrclines(die, &lines, &count)) {
		read_files(unit);
		read_rows(unit, lines, count);
	}
	if (unit->rows->len)
		return unit;
	unit_free(unit);
	return NULL;
}

void unit_free(struct unit *unit)
{
	g_array_unref(unit->rows);
	g_ptr_array_unref(unit->files);
	g_array_unref(unit->spans);
	g_free(unit);
}

const char *unit_file(const struct unit *unit, uint64_t number)
{
	return number < unit->files->len ? unit->files->pdata[number] : NULL;
}

const struct row *unit_row_at(const struct unit *unit, uint64_t offset)
{
	int i = sorted_find(unit->rows, offset);
	const struct row *row;

	if (i < 0)
		return NULL;
	row = &g_array_index(unit->rows, struct row, i);
	return offset - row->start < row->size ? row : NULL;
}
