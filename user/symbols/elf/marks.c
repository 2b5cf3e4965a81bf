// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf/marks.h"

#include <gelf.h>
#include <string.h>

#define NOTE_OWNER	"coz"
#define NOTE_TYPE	1
#define NOTE_FIRST_KIND	1
#define NOP		0x90

/* Bounds on the work that a damaged file can cause. */
#define MAX_SEGMENTS	256
#define MAX_NOTE_BYTES	(1 << 20)
#define MAX_MARKS	4096

/* The words of a note. All but the kind are distances from the word itself. */
enum { WORD_KIND, WORD_NAME, WORD_COUNTER, WORD_NOPS, NR_WORDS = WORD_NOPS + MARK_LEVELS };

struct reader {
	struct object *object;
	Elf *elf;
	GElf_Phdr segments[MAX_SEGMENTS];
	int nr_segments;
	GArray *marks;
	GHashTable *nops_taken;
	bool left_out;
};

static const void *bytes_at(const struct reader *reader, uint64_t offset, uint64_t size)
{
	Elf_Data *data = elf_getdata_rawchunk(reader->elf, (int64_t)offset, size, ELF_T_BYTE);

	return data ? data->d_buf : NULL;
}

static char *read_name(const struct reader *reader, uint64_t address)
{
	for (int i = 0; i < reader->nr_segments; i++) {
		const GElf_Phdr *segment = &reader->segments[i];
		uint64_t into = address - segment->p_vaddr, size;
		const char *text;

		if (segment->p_type != PT_LOAD || into >= segment->p_filesz)
			continue;
		size = MIN(segment->p_filesz - into, MARK_MAX_NAME + 1);
		text = bytes_at(reader, segment->p_offset + into, size);
		return text && *text && memchr(text, 0, size) ? g_strdup(text) : NULL;
	}
	return NULL;
}

/* Each nop is one mark's alone, or a visit would be counted twice. */
static bool take_nop(struct reader *reader, uint64_t address, uint64_t *offset)
{
	const uint8_t *byte;
	struct span span;

	if (!object_code_span(reader->object, address, 1, &span))
		return false;
	*offset = span.start;
	byte = bytes_at(reader, span.start, 1);
	return byte && *byte == NOP &&
	       g_hash_table_add(reader->nops_taken, g_memdup2(offset, sizeof(*offset)));
}

static bool read_mark(struct reader *reader, const char *description, uint64_t address)
{
	uint64_t targets[NR_WORDS];
	int32_t words[NR_WORDS];
	struct mark mark;

	memcpy(words, description, sizeof(words));
	if (words[WORD_KIND] < NOTE_FIRST_KIND || words[WORD_KIND] > NOTE_FIRST_KIND + MARK_END)
		return false;
	for (size_t i = 0; i < NR_WORDS; i++)
		targets[i] = address + i * sizeof(words[0]) + (uint64_t)(int64_t)words[i];
	for (int level = 0; level < MARK_LEVELS; level++)
		if (!take_nop(reader, targets[WORD_NOPS + level], &mark.offsets[level]))
			return false;
	mark.kind = (enum mark_kind)(words[WORD_KIND] - NOTE_FIRST_KIND);
	mark.counter = targets[WORD_COUNTER];
	mark.name = read_name(reader, targets[WORD_NAME]);
	if (mark.name)
		g_array_append_val(reader->marks, mark);
	return mark.name;
}

static void read_notes(struct reader *reader, const GElf_Phdr *segment, unsigned int *nr_seen)
{
	Elf_Data *data = elf_getdata_rawchunk(reader->elf, (int64_t)segment->p_offset,
					      MIN(segment->p_filesz, MAX_NOTE_BYTES),
					      segment->p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR);
	size_t next = 0, owner, description;
	GElf_Nhdr note;

	while (data && (next = gelf_getnote(data, next, &note, &owner, &description))) {
		const char *bytes = data->d_buf;

		if (note.n_namesz != sizeof(NOTE_OWNER) ||
		    memcmp(bytes + owner, NOTE_OWNER, sizeof(NOTE_OWNER)) != 0)
			continue;
		if (++*nr_seen > MAX_MARKS || note.n_type != NOTE_TYPE ||
		    note.n_descsz != NR_WORDS * sizeof(int32_t) ||
		    !read_mark(reader, bytes + description, segment->p_vaddr + description))
			reader->left_out = true;
	}
}

static void clear_mark(void *mark)
{
	g_free(((struct mark *)mark)->name);
}

GArray *marks_list(struct object *object)
{
	g_autoptr(GHashTable) nops =
		g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
	struct reader reader = {
		.object = object,
		.elf = object_elf(object),
		.marks = g_array_new(false, false, sizeof(struct mark)),
		.nops_taken = nops,
	};
	unsigned int nr_seen = 0;

	g_array_set_clear_func(reader.marks, clear_mark);
	while (reader.nr_segments < MAX_SEGMENTS &&
	       gelf_getphdr(reader.elf, reader.nr_segments, &reader.segments[reader.nr_segments]))
		reader.nr_segments++;
	for (int i = 0; i < reader.nr_segments; i++)
		if (reader.segments[i].p_type == PT_NOTE)
			read_notes(&reader, &reader.segments[i], &nr_seen);
	if (reader.left_out)
		object_add_notice(object, g_strdup_printf("%s has marks that are ignored: they are damaged, unnamed, or past the limit of %d\nBuild it with the coz.h of this version",
							  object_path(object), MAX_MARKS));
	return reader.marks;
}
