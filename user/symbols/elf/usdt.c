// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf/usdt.h"

#include <gelf.h>
#include <string.h>

#include "symbols/elf/elf_file.h"
#include "symbols/spec.h"

#define NOTE_OWNER	"stapsdt"
#define NOTE_TYPE	3

/* A note begins with these addresses, and goes on with its provider, name and arguments. */
enum { NOTE_SITE, NOTE_BASE, NOTE_SEMAPHORE, NOTE_ADDRESSES };

struct reader {
	struct object *object;
	Elf *elf;
	uint64_t base;		/* the address of .stapsdt.base, or 0 */
	GArray *sites;
};

/* The kernel adds to whatever word it is given. Returns 0 if this can be no semaphore. */
static uint64_t semaphore_offset(Elf *elf, uint64_t address)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		uint64_t into = address - segment.p_vaddr, offset = segment.p_offset + into;

		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) &&
		    into < segment.p_filesz && segment.p_filesz - into >= sizeof(uint16_t))
			return offset % sizeof(uint16_t) ? 0 : offset;
	}
	return 0;
}

/* The nops of 1, 5 and 10 bytes, which are those that headers use. */
static bool is_nop(Elf *elf, uint64_t offset)
{
	static const uint8_t nops[][10] = {
		{ 0x90 }, { 0x0f, 0x1f, 0x44 }, { 0x66, 0x2e, 0x0f, 0x1f, 0x84 }
	};
	static const size_t sizes[] = { 1, 5, 10 };

	for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
		const Elf_Data *code = elf_getdata_rawchunk(elf, (int64_t)offset, sizes[i], ELF_T_BYTE);

		if (code && !memcmp(code->d_buf, nops[i], sizes[i]))
			return true;
	}
	return false;
}

static bool locate(const struct reader *reader, const uint64_t *addresses, struct usdt_site *site)
{
	/* A tool that moves the code after linking moves this section too, but not the notes. */
	uint64_t shift = reader->base && addresses[NOTE_BASE] ?
			 reader->base - addresses[NOTE_BASE] : 0;
	struct span span;

	if (!object_code_span(reader->object, addresses[NOTE_SITE] + shift, 1, &span) ||
	    !is_nop(reader->elf, span.start))
		return false;
	site->offset = span.start;
	if (addresses[NOTE_SEMAPHORE])
		site->semaphore = semaphore_offset(reader->elf, addresses[NOTE_SEMAPHORE] + shift);
	return site->semaphore || !addresses[NOTE_SEMAPHORE];
}

static void read_note(struct reader *reader, const char *note, size_t size)
{
	size_t width = gelf_fsize(reader->elf, ELF_T_ADDR, 1, EV_CURRENT);
	uint64_t addresses[NOTE_ADDRESSES] = { 0 };
	const char *end = note + size, *gap;
	struct usdt_site site = { 0 };

	if (size < NOTE_ADDRESSES * width)
		return;
	for (int i = 0; i < NOTE_ADDRESSES; i++) {
		for (size_t byte = 0; byte < width; byte++)
			addresses[i] |= (uint64_t)(uint8_t)*note++ << (CHAR_BIT * byte);
	}
	gap = memchr(note, '\0', (size_t)(end - note));
	if (!gap || !memchr(gap + 1, '\0', (size_t)(end - gap - 1)) ||
	    !locate(reader, addresses, &site))
		return;
	site.spec = g_strconcat(SPEC_USDT_PREFIX, note, ":", gap + 1, NULL);
	g_array_append_val(reader->sites, site);
}

static void read_notes(struct reader *reader, Elf_Data *data)
{
	size_t next = 0, owner, content;
	GElf_Nhdr note;

	while (data && (next = gelf_getnote(data, next, &note, &owner, &content))) {
		const char *bytes = data->d_buf;

		if (note.n_type == NOTE_TYPE && note.n_namesz == sizeof(NOTE_OWNER) &&
		    !memcmp(bytes + owner, NOTE_OWNER, sizeof(NOTE_OWNER)))
			read_note(reader, bytes + content, note.n_descsz);
	}
}

static void clear_site(void *site)
{
	g_free(((struct usdt_site *)site)->spec);
}

GArray *usdt_list(struct object *object)
{
	struct reader reader = {
		.object = object,
		.elf = object_elf(object),
		.sites = g_array_new(false, false, sizeof(struct usdt_site)),
	};
	GElf_Shdr header;

	g_array_set_clear_func(reader.sites, clear_site);
	if (gelf_getshdr(elf_file_section(reader.elf, ".stapsdt.base"), &header))
		reader.base = header.sh_addr;
	read_notes(&reader, elf_getdata(elf_file_section(reader.elf, ".note.stapsdt"), NULL));
	return reader.sites;
}
