// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf/split_unit.h"

#include <dwarf.h>
#include <glib.h>
#include <string.h>

#include "symbols/elf/elf_file.h"

static const char *string_of(Dwarf_Die *die, unsigned int kind)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr(die, kind, &attribute));
}

const char *split_unit_name(Dwarf_Die *skeleton)
{
	return string_of(skeleton, DW_AT_dwo_name) ?: string_of(skeleton, DW_AT_GNU_dwo_name) ?: "";
}

const char *split_unit_build_dir(Dwarf_Die *skeleton)
{
	return string_of(skeleton, DW_AT_comp_dir) ?: "";
}

static Elf_Data *table_holding(Elf *elf, const char *string)
{
	static const char *const names[] = { ".debug_str", ".debug_line_str", ".zdebug_str" };

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		Elf_Data *table = elf_getdata(elf_file_section(elf, names[i]), NULL);

		if (table && (uintptr_t)string - (uintptr_t)table->d_buf < table->d_size)
			return table;
	}
	return NULL;
}

/*
 * Only libdw can join the halves, and it takes no descriptor: it opens the name in the skeleton.
 * So for the length of the call it gets a string table in which that name is our descriptor's.
 */
bool split_unit_join(Dwarf_Die *skeleton, int fd, Dwarf_Die *split)
{
	const char *name = split_unit_name(skeleton);
	Elf_Data *table = table_holding(dwarf_getelf(dwarf_cu_getdwarf(skeleton->cu)), name);
	g_autofree char *pinned = g_strdup_printf("/proc/self/fd/%d", fd);
	size_t size = strlen(pinned) + 1;
	g_autofree char *stand_in = NULL;
	char *strings;
	bool joined;

	if (!table)
		return false;
	strings = table->d_buf;
	stand_in = g_malloc0(table->d_size + size);
	memcpy(stand_in + (name - strings), pinned, size);
	table->d_buf = stand_in;
	joined = !strcmp(split_unit_name(skeleton), pinned) &&
		 !dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, split, NULL, NULL, NULL) &&
		 split->cu;
	table->d_buf = strings;
	return joined;
}
