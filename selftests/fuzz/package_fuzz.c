// SPDX-License-Identifier: GPL-2.0
/* The index of a .dwp package, and the .dwo files that are made from it. */
#include <glib.h>
#include <string.h>
#include <unistd.h>

#include "fuzz.h"
#include "symbols/elf/elf_file.h"
#include "symbols/elf/package.h"

#define INDEX_HEADER_BYTES	16
#define MAX_SLOTS		32

/* Takes over @fd. */
static void check_dwo(int fd)
{
	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	const Elf_Data *strings = elf_getdata(elf_file_section(elf, ".debug_str.dwo"), NULL);

	g_assert_nonnull(elf_getdata(elf_file_section(elf, ".debug_info.dwo"), NULL));
	g_assert_nonnull(strings);
	g_assert_true(!strings->d_size || !((char *)strings->d_buf)[strings->d_size - 1]);
	elf_end(elf);
	close(fd);
}

/* The IDs that a program would ask for come right after the index's header. */
static void extract_all(struct package *package, const Elf_Data *index)
{
	for (size_t i = 0; i < MIN(MAX_SLOTS, (index->d_size - INDEX_HEADER_BYTES) / 8); i++) {
		uint64_t id;
		int fd;

		memcpy(&id, (char *)index->d_buf + INDEX_HEADER_BYTES + 8 * i, sizeof(id));
		fd = package_extract(package, id);
		if (fd >= 0)
			check_dwo(fd);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int fd = fuzz_file(data, size);
	struct package *package;
	Elf *elf;

	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	package = package_read(elf);
	if (package)
		extract_all(package, elf_getdata(elf_file_section(elf, ".debug_cu_index"), NULL));
	package_free(package);
	elf_end(elf);
	close(fd);
	return 0;
}
