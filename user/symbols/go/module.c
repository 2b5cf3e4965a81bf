// SPDX-License-Identifier: GPL-2.0
#include "symbols/go/module.h"

#include <glib.h>

#include "symbols/elf/elf_file.h"

#define WORD		8UL

/* The magic number, two zeros, the least size of an instruction, and that of a pointer. */
#define HEADER_1_18	0x08010000fffffff0
#define HEADER_1_20	0x08010000fffffff1

/* The names follow the header at once, but for alignment. */
#define MAX_HEADER_SIZE	256
#define MAX_CANDIDATES	64

/* The words of runtime.pcHeader. */
enum {
	HEADER_NR_FUNCTIONS = 1,
	HEADER_NAMES = 4,
	HEADER_UNIT_FILES,
	HEADER_FILES,
	HEADER_RUNS,
	HEADER_FUNCTIONS,
};

/* Those of runtime.moduledata. */
enum {
	MODULE_HEADER = 0,
	MODULE_NAMES = 1,
	MODULE_UNIT_FILES = 4,
	MODULE_TEXT = 22,
	MODULE_FUNCTION_DATA_1_18 = 38,
	MODULE_FUNCTION_DATA_1_20 = 40,
	MODULE_WORDS,
};

static struct bytes bytes_of(Elf_Scn *section)
{
	const Elf_Data *data = elf_getdata(section, NULL);
	const uint8_t *start = data ? data->d_buf : NULL;

	return start ? (struct bytes){ start, start + data->d_size, false } : go_no_bytes();
}

static struct bytes bytes_at(Elf *elf, uint64_t address)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header)) {
		if (header.sh_type == SHT_PROGBITS && (header.sh_flags & SHF_ALLOC) &&
		    address - header.sh_addr < header.sh_size)
			return go_bytes_from(bytes_of(section), address - header.sh_addr);
	}
	return go_no_bytes();
}

/* lld leaves the pointers of a position-independent file as zeros. */
static void relocate(Elf *elf, uint64_t address, uint64_t *words, size_t count)
{
	Elf_Data *data = elf_getdata(elf_file_section(elf, ".rela.dyn") ?:
				     elf_file_section(elf, ".rela"), NULL);
	GElf_Rela entry;

	for (int i = 0; gelf_getrela(data, i, &entry); i++) {
		uint64_t word = (entry.r_offset - address) / WORD;

		if (GELF_R_TYPE(entry.r_info) == R_X86_64_RELATIVE && word < count)
			words[word] = (uint64_t)entry.r_addend;
	}
}

static uint64_t word_at(struct bytes header, unsigned int word)
{
	return go_number_at(header, word * WORD, WORD);
}

static bool read_module(Elf *elf, const uint64_t *words, struct go_module *module)
{
	struct bytes header = bytes_at(elf, words[MODULE_HEADER]);
	bool is_old = word_at(header, 0) == HEADER_1_18;

	if ((!is_old && word_at(header, 0) != HEADER_1_20) ||
	    words[MODULE_HEADER] + word_at(header, HEADER_NAMES) != words[MODULE_NAMES])
		return false;
	*module = (struct go_module){
		.is_before_1_20 = is_old,
		.nr_functions = word_at(header, HEADER_NR_FUNCTIONS),
		.text = words[MODULE_TEXT],
		.names = go_bytes_from(header, word_at(header, HEADER_NAMES)),
		.unit_files = go_bytes_from(header, word_at(header, HEADER_UNIT_FILES)),
		.files = go_bytes_from(header, word_at(header, HEADER_FILES)),
		.runs = go_bytes_from(header, word_at(header, HEADER_RUNS)),
		.functions = go_bytes_from(header, word_at(header, HEADER_FUNCTIONS)),
		.function_data = bytes_at(elf, words[is_old ? MODULE_FUNCTION_DATA_1_18 :
							     MODULE_FUNCTION_DATA_1_20]),
	};
	return true;
}

/* It begins with a pointer to the header, and then slices: a pointer, and a length twice. */
static bool looks_like_module(const uint64_t *words)
{
	const uint64_t *names = words + MODULE_NAMES, *unit_files = words + MODULE_UNIT_FILES;

	return names[0] > words[MODULE_HEADER] &&
	       names[0] - words[MODULE_HEADER] <= MAX_HEADER_SIZE && names[1] &&
	       names[1] == names[2] && unit_files[0] - names[0] - names[1] <= MAX_HEADER_SIZE;
}

bool go_module_find(Elf *elf, struct go_module *module)
{
	/* Go 1.26 gave it a section of its own. */
	Elf_Scn *section = elf_file_section(elf, ".go.module") ?:
			   elf_file_section(elf, ".noptrdata");
	const Elf64_Ehdr *file = elf64_getehdr(elf);
	g_autofree uint64_t *words = NULL;
	unsigned int tries = 0;
	struct bytes data;
	GElf_Shdr header;
	size_t count;

	if (!file || file->e_machine != EM_X86_64 || !gelf_getshdr(section, &header))
		return false;
	data = bytes_of(section);
	count = bytes_left(&data) / WORD;
	if (count < MODULE_WORDS)
		return false;
	words = g_memdup2(data.next, count * WORD);
	relocate(elf, header.sh_addr, words, count);
	for (size_t i = 0; i + MODULE_WORDS <= count && tries < MAX_CANDIDATES; i++) {
		if (!looks_like_module(words + i))
			continue;
		if (read_module(elf, words + i, module))
			return true;
		tries++;
	}
	return false;
}
