// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf/label.h"

#include "symbols/elf/function.h"
#include "symbols/elf/image.h"
#include "symbols/elf/operation.h"
#include "symbols/elf/unwind_fde.h"
#include "symbols/sorted.h"

#define MAX_INSTRUCTIONS	(1 << 22)
#define EVEX			0x62
#define UD1			0xb90f

/* Follows jumps and calls from where functions begin. */
struct walk {
	struct image image;
	struct operation_decoder *decoder;
	GArray *extents;	/* struct span, sorted: the functions, some of them empty */
	uint8_t *seen;		/* by offset: an instruction begins there */
	unsigned int steps;
};

static void read_table(const struct object *object, Elf *elf, Elf_Scn *section, const char *name,
		       GArray *addresses)
{
	GElf_Shdr header;
	GElf_Sym symbol;
	struct span span;

	if (!gelf_getshdr(section, &header) ||
	    (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
		return;
	for (int i = 0; gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++) {
		if (GELF_ST_TYPE(symbol.st_info) == STT_NOTYPE && symbol.st_shndx != SHN_UNDEF &&
		    symbol.st_shndx != SHN_ABS &&
		    !g_strcmp0(elf_strptr(elf, header.sh_link, symbol.st_name), name) &&
		    object_code_span(object, symbol.st_value, 1, &span))
			g_array_append_vals(addresses, &symbol.st_value, 1);
	}
}

static void read_tables(const struct object *object, Elf *elf, const char *name, GArray *addresses)
{
	for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));)
		read_table(object, elf, section, name, addresses);
}

static int compare_extents(const void *left, const void *right)
{
	const struct span *a = left, *b = right;

	return compare_numbers(a->start, b->start) ?: compare_numbers(a->end, b->end);
}

static GArray *list_extents(struct object *object)
{
	GArray *extents = g_array_new(false, false, sizeof(struct span));
	g_autoptr(GArray) functions = function_list_mangled(object);
	g_autoptr(GArray) fdes = fde_list(object);
	struct span span;
	GElf_Ehdr header;

	for (unsigned int i = 0; i < functions->len; i++) {
		const struct function *function = &g_array_index(functions, struct function, i);

		span = (struct span){ function->offset, function->offset + function->size };
		g_array_append_val(extents, span);
	}
	for (unsigned int i = 0; i < fdes->len; i++) {
		const struct fde *fde = &g_array_index(fdes, struct fde, i);

		/* The C library starts that of its return from a signal one byte early. */
		if (!fde->is_signal_frame)
			g_array_append_vals(extents, &fde->code, 1);
	}
	if (gelf_getehdr(object_elf(object), &header) &&
	    object_code_span(object, header.e_entry, 0, &span))
		g_array_append_val(extents, span);
	g_array_sort(extents, compare_extents);
	return extents;
}

/* Data may follow a call that never returns, but hardly within its function. */
static bool falls_through(const struct walk *walk, const struct operation *last, uint64_t offset)
{
	int i;

	if (last->kind != OPERATION_CALL)
		return last->kind != OPERATION_STOP && last->kind != OPERATION_JUMP;
	i = sorted_find(walk->extents, offset);
	return i >= 0 && offset + last->size < g_array_index(walk->extents, struct span, i).end;
}

/* The walk stops at AVX-512 and ud1, some of whose sizes Capstone 4 gets wrong. */
static struct operation decode(struct walk *walk, uint64_t address)
{
	struct bytes code = image_at(&walk->image, address), start = code;
	uint64_t opcode = bytes_fixed(&start, 2);

	if ((opcode & 0xff) == EVEX || opcode == UD1)
		return (struct operation){ .kind = OPERATION_STOP };
	return operation_decode(walk->decoder, code.next, bytes_left(&code), address);
}

static void walk_from(struct walk *walk, int extent, uint64_t goal)
{
	g_autoptr(GArray) pending = g_array_new(false, false, sizeof(uint64_t));
	uint64_t address = image_code_address(&walk->image,
					      g_array_index(walk->extents, struct span, extent).start);

	g_array_append_val(pending, address);
	for (unsigned int i = 0; i < pending->len && !walk->seen[goal]; i++) {
		uint64_t offset;

		address = g_array_index(pending, uint64_t, i);
		while ((offset = image_code_offset(&walk->image, address)) && !walk->seen[offset] &&
		       walk->steps < MAX_INSTRUCTIONS) {
			struct operation next = decode(walk, address);

			walk->seen[offset] = true;
			walk->steps++;
			if (next.target)
				g_array_append_val(pending, next.target);
			if (!falls_through(walk, &next, offset))
				break;
			address += next.size;
		}
	}
}

static bool is_reached(struct walk *walk, uint64_t address)
{
	uint64_t goal = image_code_offset(&walk->image, address);
	int nearest = sorted_find(walk->extents, goal);

	if (!goal)
		return false;
	if (nearest >= 0)
		walk_from(walk, nearest, goal);
	for (int i = 0; i < (int)walk->extents->len && !walk->seen[goal]; i++)
		walk_from(walk, i, goal);
	return walk->seen[goal];
}

bool label_find(struct object *object, const char *name, GArray *offsets)
{
	g_autoptr(GArray) addresses = g_array_new(false, false, sizeof(uint64_t));
	struct walk walk = { 0 };
	bool is_code = true;

	read_tables(object, object_elf(object), name, addresses);
	read_tables(object, object_debug_elf(object), name, addresses);
	if (!addresses->len)
		return true;
	image_read(&walk.image, object);
	walk.decoder = operation_decoder_new();
	walk.extents = list_extents(object);
	walk.seen = g_malloc0(walk.image.size);
	for (unsigned int i = 0; i < addresses->len && is_code; i++) {
		uint64_t address = g_array_index(addresses, uint64_t, i);
		uint64_t offset = image_code_offset(&walk.image, address);

		is_code = is_reached(&walk, address);
		if (is_code)
			g_array_append_val(offsets, offset);
	}
	g_free(walk.seen);
	g_array_unref(walk.extents);
	operation_decoder_free(walk.decoder);
	image_clear(&walk.image);
	return is_code;
}
