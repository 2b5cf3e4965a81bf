// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf/unwind_fde.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>
#include <string.h>

#include "symbols/elf/elf_file.h"
#include "symbols/sorted.h"

#define FORMAT_MASK		0x0f
#define RETURN_COLUMN		16

/* Real ones have under 30. Each is read again for every entry that shares it. */
#define MAX_CIE_BYTES		256

struct section {
	const unsigned char *ident;
	Elf_Data *data;
	uint64_t address;
	bool is_eh_frame;
};

uint64_t fde_read_encoded(struct bytes *bytes, uint64_t encoding)
{
	switch (encoding & FORMAT_MASK) {
	case DW_EH_PE_absptr:
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return bytes_fixed(bytes, 8);
	case DW_EH_PE_udata4:
		return bytes_fixed(bytes, 4);
	case DW_EH_PE_sdata4:
		return (uint64_t)(int32_t)bytes_fixed(bytes, 4);
	default:
		bytes->damaged = true;
		return 0;
	}
}

/* Finds how the entries that share @cie write addresses, and whether they are signal frames. */
static bool read_augmentation(const Dwarf_CIE *cie, uint64_t *encoding, uint64_t *table_encoding,
			      bool *is_signal_frame)
{
	struct bytes data;

	if (cie->augmentation[0] != 'z')
		return !cie->augmentation[0];
	data = (struct bytes){ cie->augmentation_data, cie->initial_instructions, false };
	for (const char *letter = cie->augmentation + 1; *letter; letter++) {
		if (*letter == 'R')
			*encoding = bytes_fixed(&data, 1);
		else if (*letter == 'P')
			fde_read_encoded(&data, bytes_fixed(&data, 1));
		else if (*letter == 'L')
			*table_encoding = bytes_fixed(&data, 1);
		else if (*letter == 'S')
			*is_signal_frame = true;
		else
			return false;
	}
	return !data.damaged;
}

static bool read_cie(const struct section *section, Dwarf_Off offset, Dwarf_CFI_Entry *entry)
{
	Dwarf_Off next;

	return offset < section->data->d_size &&
	       !dwarf_next_cfi(section->ident, section->data, section->is_eh_frame, offset, &next,
			       entry) &&
	       dwarf_cfi_cie_p(entry) && next - offset <= MAX_CIE_BYTES &&
	       entry->cie.return_address_register == RETURN_COLUMN;
}

static uint64_t read_table(const struct section *section, struct bytes data, uint64_t encoding)
{
	uint64_t here = section->address + (data.next - (const uint8_t *)section->data->d_buf);
	uint64_t address = fde_read_encoded(&data, encoding);

	return address && (encoding & ~FORMAT_MASK) == DW_EH_PE_pcrel ? here + address : address;
}

static bool read_fde(const struct object *object, const struct section *section,
		     const Dwarf_FDE *entry, struct fde *fde)
{
	uint64_t here = section->address + (entry->start - (const uint8_t *)section->data->d_buf);
	uint64_t encoding = DW_EH_PE_absptr, table_encoding = DW_EH_PE_omit, address, size;
	Dwarf_CFI_Entry shared;
	const Dwarf_CIE *cie = &shared.cie;

	if (!read_cie(section, entry->CIE_pointer, &shared))
		return false;
	*fde = (struct fde){
		.prelude = { cie->initial_instructions, cie->initial_instructions_end, false },
		.program = { entry->start, entry->end, false },
		.code_factor = cie->code_alignment_factor,
		.data_factor = (uint64_t)cie->data_alignment_factor,
	};
	if (!read_augmentation(cie, &encoding, &table_encoding, &fde->is_signal_frame))
		return false;
	address = fde_read_encoded(&fde->program, encoding);
	size = fde_read_encoded(&fde->program, encoding);
	if ((encoding & ~FORMAT_MASK) == DW_EH_PE_pcrel)
		address += here;
	else if (encoding & ~FORMAT_MASK)
		return false;
	if (cie->augmentation[0])
		fde->exception_table =
			read_table(section, bytes_take(&fde->program, bytes_uleb(&fde->program)),
				   table_encoding);
	return !fde->program.damaged && size && object_code_span(object, address, size, &fde->code);
}

static void add_entries(GArray *fdes, const struct object *object, const struct section *section)
{
	for (Dwarf_Off offset = 0, next = 0; offset < section->data->d_size; offset = next) {
		Dwarf_CFI_Entry entry;
		struct fde fde;

		if (!dwarf_next_cfi(section->ident, section->data, section->is_eh_frame, offset,
				    &next, &entry) &&
		    !dwarf_cfi_cie_p(&entry) && read_fde(object, section, &entry.fde, &fde))
			g_array_append_val(fdes, fde);
		if (next <= offset)
			break;
	}
}

static void add_section(GArray *fdes, const struct object *object, Elf *elf, const char *name)
{
	struct section section = { .is_eh_frame = !strcmp(name, ".eh_frame") };
	Elf_Scn *scn = elf_file_section(elf, name);
	GElf_Shdr header;

	if (!gelf_getshdr(scn, &header))
		return;
	if ((header.sh_flags & SHF_COMPRESSED) && elf_compress(scn, 0, 0) < 0)
		return;
	/* This fails, harmlessly, if it has been done before. */
	if (g_str_has_prefix(name, ".z"))
		elf_compress_gnu(scn, 0, 0);
	section.ident = (const unsigned char *)elf_getident(elf, NULL);
	section.address = header.sh_addr;
	section.data = elf_getdata(scn, NULL);
	if (section.data && section.data->d_buf)
		add_entries(fdes, object, &section);
}

static void add_debug_frame(GArray *fdes, const struct object *object, Elf *elf)
{
	add_section(fdes, object, elf, ".debug_frame");
	add_section(fdes, object, elf, ".zdebug_frame");
}

static bool cover_most_code(const GArray *fdes, Elf *elf)
{
	uint64_t covered = 0;
	GElf_Shdr text;

	for (unsigned int i = 0; i < fdes->len; i++) {
		const struct fde *fde = &g_array_index(fdes, struct fde, i);

		covered += fde->code.end - fde->code.start;
	}
	return !gelf_getshdr(elf_file_section(elf, ".text"), &text) ||
	       covered >= text.sh_size / 4 * 3;
}

/* Of two that start together the first stays; otherwise each ends where the next starts. */
static void make_disjoint(GArray *fdes)
{
	struct fde *all = (struct fde *)fdes->data;
	unsigned int kept = 0;

	for (unsigned int i = 0; i < fdes->len; i++) {
		if (kept && all[kept - 1].code.start == all[i].code.start)
			continue;
		if (kept)
			all[kept - 1].code.end = MIN(all[kept - 1].code.end, all[i].code.start);
		all[kept++] = all[i];
	}
	g_array_set_size(fdes, kept);
}

GArray *fde_list(struct object *object)
{
	GArray *fdes = g_array_new(false, false, sizeof(struct fde));
	Elf *elf = object_elf(object);
	const Elf64_Ehdr *header = elf64_getehdr(elf);

	if (!header || header->e_machine != EM_X86_64)
		return fdes;
	add_section(fdes, object, elf, ".eh_frame");
	add_debug_frame(fdes, object, elf);
	/* Looking for the debug file may mean a download, so not for every library. */
	if (!cover_most_code(fdes, elf))
		add_debug_frame(fdes, object, object_debug_elf(object));
	g_array_sort(fdes, sorted_compare);
	make_disjoint(fdes);
	return fdes;
}
