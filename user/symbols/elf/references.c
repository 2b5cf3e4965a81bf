// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf/references.h"

#include <dwarf.h>
#include <string.h>

#include "symbols/elf/unwind_fde.h"
#include "symbols/sorted.h"

/* An opcode of up to three bytes, then a distance. */
#define OPCODE_BYTES 3

struct tally {
	const struct image *image;
	uint8_t *counts;
	GArray *tables;		/* uint64_t: the addresses that a lea takes */
	uint64_t pads_left;	/* bounds the work that a damaged file can cause */
};

static bool note(struct tally *tally, uint64_t address)
{
	uint64_t offset = image_code_offset(tally->image, address);

	if (offset && tally->counts[offset] < UINT8_MAX)
		tally->counts[offset]++;
	return offset;
}

static uint64_t signed_word(const uint8_t *bytes)
{
	int32_t word;

	memcpy(&word, bytes, sizeof(word));
	return (uint64_t)(int64_t)word;
}

/* These two are given the place of a 32-bit distance, and look at the opcode before it. */
static bool follows_branch(const uint8_t *distance)
{
	return distance[-1] == 0xe8 || distance[-1] == 0xe9 ||
	       (distance[-2] == 0x0f && (distance[-1] & 0xf0) == 0x80) ||
	       (distance[-2] == 0xc7 && distance[-1] == 0xf8);
}

static bool follows_lea(const uint8_t *distance)
{
	return distance[-2] == 0x8d && (distance[-1] & 0xc7) == 0x05;
}

static void scan_code(struct tally *tally, const struct image_segment *segment)
{
	for (uint64_t i = 1; i + sizeof(int32_t) <= segment->size; i++) {
		const uint8_t *word = tally->image->bytes + segment->offset + i;
		uint64_t target = segment->address + i + sizeof(int32_t) + signed_word(word);

		if (segment->offset + i < OPCODE_BYTES)
			continue;
		if (follows_branch(word) || follows_lea(word))
			note(tally, target);
		if (follows_lea(word) && (word[-3] & 0xf8) == 0x48 && !(target % sizeof(int32_t)))
			g_array_append_val(tally->tables, target);
		if (tally->image->is_fixed)
			note(tally, signed_word(word));
	}
}

/* This finds relocations and exported symbols too. */
static void scan_pointers(struct tally *tally, const struct image_segment *segment)
{
	uint64_t pointer;

	for (uint64_t i = -segment->address % sizeof(pointer); i + sizeof(pointer) <= segment->size;
	     i += sizeof(pointer)) {
		memcpy(&pointer, tally->image->bytes + segment->offset + i, sizeof(pointer));
		note(tally, pointer);
	}
}

/* A position-independent jump table holds distances from its start, and ends before the next. */
static void scan_tables(struct tally *tally)
{
	const uint64_t *starts;

	g_array_sort(tally->tables, sorted_compare);
	starts = (const uint64_t *)tally->tables->data;
	for (unsigned int i = 0; i < tally->tables->len; i++) {
		struct bytes table = image_at(tally->image, starts[i]);

		if (i + 1 < tally->tables->len && starts[i + 1] - starts[i] < bytes_left(&table))
			table = bytes_take(&table, starts[i + 1] - starts[i]);
		while (bytes_left(&table) >= sizeof(int32_t) && signed_word(table.next) &&
		       note(tally, starts[i] + signed_word(table.next)))
			table.next += sizeof(int32_t);
	}
}

static uint64_t read_number(struct bytes *bytes, uint64_t encoding)
{
	return encoding == DW_EH_PE_uleb128 ? bytes_uleb(bytes) : fde_read_encoded(bytes, encoding);
}

/* Each call site in a function's exception table has a start, a size, a landing pad and an action. */
static void scan_landing_pads(struct tally *tally, const struct fde *fde)
{
	uint64_t base = image_code_address(tally->image, fde->code.start), encoding;
	struct bytes header = image_at(tally->image, fde->exception_table), sites;
	const uint8_t *start = header.next;

	encoding = bytes_fixed(&header, 1);
	if (encoding != DW_EH_PE_omit) {
		base = encoding & DW_EH_PE_pcrel ?
		       fde->exception_table + (uint64_t)(header.next - start) : 0;
		base += read_number(&header, encoding);
	}
	if (bytes_fixed(&header, 1) != DW_EH_PE_omit)
		bytes_uleb(&header);
	encoding = bytes_fixed(&header, 1);
	sites = bytes_take(&header, bytes_uleb(&header));
	for (; bytes_left(&sites) && !sites.damaged && tally->pads_left; tally->pads_left--) {
		uint64_t pad;

		read_number(&sites, encoding);
		read_number(&sites, encoding);
		pad = read_number(&sites, encoding);
		bytes_uleb(&sites);
		if (pad)
			note(tally, base + pad);
	}
}

uint8_t *references_count(const struct image *image, const GArray *fdes)
{
	g_autoptr(GArray) tables = g_array_new(false, false, sizeof(uint64_t));
	struct tally tally = { image, g_try_malloc0(image->size), tables, image->size };

	if (!tally.counts)
		return NULL;
	for (unsigned int i = 0; i < image->nr_segments; i++) {
		if (image->segments[i].is_code)
			scan_code(&tally, &image->segments[i]);
		scan_pointers(&tally, &image->segments[i]);
	}
	scan_tables(&tally);
	for (unsigned int i = 0; i < fdes->len; i++) {
		if (g_array_index(fdes, struct fde, i).exception_table)
			scan_landing_pads(&tally, &g_array_index(fdes, struct fde, i));
	}
	return tally.counts;
}
