// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf/package.h"

#include <glib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "symbols/elf/elf_file.h"
#include "symbols/elf/unwind_bytes.h"

#define MAX_SECTION_BYTES	(1ULL << 31)
#define MAX_COLUMNS		16
/* Units may overlap and share strings, so a small package could make large files. */
#define MAX_UNIT_BYTES		(1U << 28)
#define MAX_EXTRACTED_BYTES	(1ULL << 32)

enum part {
	INFO, ABBREVIATIONS, LINES, OLD_LOCATIONS, LOCATIONS, RANGES, STRING_OFFSETS, STRINGS, NR_PARTS
};

static const struct {
	const char *section;
	uint32_t column;	/* its DW_SECT_ number */
	uint32_t version;	/* of the index in which that number means it; 0 for both */
} parts[NR_PARTS] = {
	[INFO] = { ".debug_info.dwo", 1, 0 },
	[ABBREVIATIONS] = { ".debug_abbrev.dwo", 3, 0 },
	[LINES] = { ".debug_line.dwo", 4, 0 },
	[OLD_LOCATIONS] = { ".debug_loc.dwo", 5, 2 },
	[LOCATIONS] = { ".debug_loclists.dwo", 5, 5 },
	[RANGES] = { ".debug_rnglists.dwo", 8, 5 },
	[STRING_OFFSETS] = { ".debug_str_offsets.dwo", 6, 0 },
	[STRINGS] = { ".debug_str.dwo", 0, 0 },
};

struct package {
	uint64_t version;
	uint64_t nr_columns;
	uint64_t nr_units;
	uint64_t nr_slots;
	struct bytes ids, rows, columns, offsets, sizes;	/* the index's tables */
	struct bytes sections[NR_PARTS];
	GPtrArray *copies;	/* which all those point into */
	uint64_t extracted;	/* bytes, so far */
};

static struct bytes copy_section(struct package *package, Elf *elf, const char *name)
{
	Elf_Scn *section = elf_file_section(elf, name);
	GElf_Chdr header;
	Elf_Data *data;
	uint8_t *copy;

	if (gelf_getchdr(section, &header) &&
	    (header.ch_size > MAX_SECTION_BYTES || elf_compress(section, 0, 0) < 0))
		section = NULL;
	data = elf_getdata(section, NULL);
	if (!data || !data->d_buf || !data->d_size || data->d_size > MAX_SECTION_BYTES)
		return (struct bytes){ (const uint8_t *)name, (const uint8_t *)name, false };
	copy = g_memdup2(data->d_buf, data->d_size);
	g_ptr_array_add(package->copies, copy);
	return (struct bytes){ copy, copy + data->d_size, false };
}

static bool read_index(struct package *package, struct bytes index)
{
	package->version = bytes_fixed(&index, 4);
	package->nr_columns = bytes_fixed(&index, 4);
	package->nr_units = bytes_fixed(&index, 4);
	package->nr_slots = bytes_fixed(&index, 4);
	if ((package->version != 2 && package->version != 5) || package->nr_columns > MAX_COLUMNS)
		return false;
	package->ids = bytes_take(&index, 8 * package->nr_slots);
	package->rows = bytes_take(&index, 4 * package->nr_slots);
	package->columns = bytes_take(&index, 4 * package->nr_columns);
	package->offsets = bytes_take(&index, 4 * package->nr_columns * package->nr_units);
	package->sizes = bytes_take(&index, 4 * package->nr_columns * package->nr_units);
	return !index.damaged;
}

struct package *package_read(Elf *elf)
{
	struct package *package = g_new0(struct package, 1);

	package->copies = g_ptr_array_new_with_free_func(g_free);
	if (!read_index(package, copy_section(package, elf, ".debug_cu_index"))) {
		package_free(package);
		return NULL;
	}
	for (int i = 0; i < NR_PARTS; i++)
		package->sections[i] = copy_section(package, elf, parts[i].section);
	return package;
}

void package_free(struct package *package)
{
	if (!package)
		return;
	g_ptr_array_unref(package->copies);
	g_free(package);
}

static uint64_t element(struct bytes table, uint64_t i, unsigned int size)
{
	bytes_take(&table, i * size);
	return bytes_fixed(&table, size);
}

/* Rows count from 1. Returns 0 if there is none. */
static uint64_t find_row(const struct package *package, uint64_t id)
{
	uint64_t mask = package->nr_slots - 1, slot = id & mask, step = ((id >> 32) & mask) | 1;

	for (uint64_t i = 0; i < package->nr_slots; i++, slot = (slot + step) & mask) {
		uint64_t row = element(package->rows, slot, 4);

		if (!row || element(package->ids, slot, 8) == id)
			return row <= package->nr_units ? row : 0;
	}
	return 0;
}

/* Empty if the unit has no such part. */
static struct bytes find_part(const struct package *package, uint64_t row, enum part part)
{
	struct bytes section = package->sections[part];

	if (parts[part].version && parts[part].version != package->version)
		return bytes_take(&section, 0);
	for (uint64_t i = 0; i < package->nr_columns; i++) {
		uint64_t cell = (row - 1) * package->nr_columns + i;

		if (element(package->columns, i, 4) != parts[part].column)
			continue;
		bytes_take(&section, element(package->offsets, cell, 4));
		return bytes_take(&section, element(package->sizes, cell, 4));
	}
	return bytes_take(&section, 0);
}

static bool append(GByteArray *array, const void *bytes, uint64_t size)
{
	if (array->len + size > MAX_UNIT_BYTES)
		return false;
	g_byte_array_append(array, bytes, (unsigned int)size);
	return true;
}

static bool append_string(GByteArray *array, struct bytes strings, uint64_t offset)
{
	const uint8_t *end;

	bytes_take(&strings, offset);
	end = strings.damaged ? NULL : memchr(strings.next, 0, bytes_left(&strings));
	return end && append(array, strings.next, (uint64_t)(end - strings.next) + 1);
}

struct dwo_headers {
	Elf64_Ehdr file;
	Elf64_Shdr null, names, parts[NR_PARTS];
};

/* All units share one table of strings. This one gets only its own, and @table is made to fit. */
static bool append_strings(const struct package *package, GByteArray *image, const Elf64_Shdr *table)
{
	uint64_t at = table->sh_offset, end = at + table->sh_size, start = image->len;
	unsigned int width = 4;

	/* DWARF 5 puts a header first, whose length tells the 64-bit format. */
	if (package->version == 5 && table->sh_size >= 8) {
		width = memcmp(image->data + at, "\xff\xff\xff\xff", 4) ? 4 : 8;
		at += 2ULL * width;
	}
	for (; at + width <= end; at += width) {
		uint64_t old = 0, new = image->len - start;

		memcpy(&old, image->data + at, width);
		memcpy(image->data + at, &new, width);
		if (!append_string(image, package->sections[STRINGS], old))
			return false;
	}
	return true;
}

static bool append_parts(const struct package *package, uint64_t row, GByteArray *image,
			 Elf64_Shdr *headers)
{
	for (int i = 0; i < STRINGS; i++) {
		struct bytes part = find_part(package, row, i);

		headers[i].sh_offset = image->len;
		headers[i].sh_size = bytes_left(&part);
		if (part.damaged || !append(image, part.next, bytes_left(&part)))
			return false;
	}
	headers[STRINGS].sh_offset = image->len;
	if (!append_strings(package, image, &headers[STRING_OFFSETS]))
		return false;
	headers[STRINGS].sh_size = image->len - headers[STRINGS].sh_offset;
	return true;
}

static bool build_dwo(const struct package *package, uint64_t row, GByteArray *image)
{
	struct dwo_headers headers = {
		.file = {
			.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
				     EV_CURRENT },
			.e_type = ET_REL,
			.e_machine = EM_X86_64,
			.e_version = EV_CURRENT,
			.e_ehsize = sizeof(Elf64_Ehdr),
			.e_shoff = sizeof(Elf64_Ehdr),
			.e_shentsize = sizeof(Elf64_Shdr),
			.e_shnum = 2 + NR_PARTS,
			.e_shstrndx = 1,
		},
		.names = { .sh_type = SHT_STRTAB, .sh_offset = sizeof(headers) },
	};

	g_byte_array_set_size(image, sizeof(headers));
	append(image, "", 1);
	for (int i = 0; i < NR_PARTS; i++) {
		headers.parts[i].sh_type = SHT_PROGBITS;
		headers.parts[i].sh_name = image->len - sizeof(headers);
		append(image, parts[i].section, strlen(parts[i].section) + 1);
	}
	headers.names.sh_size = image->len - sizeof(headers);
	if (!append_parts(package, row, image, headers.parts))
		return false;
	memcpy(image->data, &headers, sizeof(headers));
	return true;
}

int package_extract(struct package *package, uint64_t id)
{
	g_autoptr(GByteArray) image = g_byte_array_new();
	uint64_t row = find_row(package, id);
	bool is_whole;
	int fd;

	if (!row || package->extracted >= MAX_EXTRACTED_BYTES)
		return -1;
	is_whole = build_dwo(package, row, image);
	package->extracted += image->len;
	fd = is_whole ? memfd_create("dwo", MFD_CLOEXEC) : -1;
	if (fd < 0 || write(fd, image->data, image->len) == image->len)
		return fd;
	close(fd);
	return -1;
}
