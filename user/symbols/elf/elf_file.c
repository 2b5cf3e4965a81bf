// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf/elf_file.h"

#include <elfutils/libdwelf.h>
#include <glib.h>
#include <unistd.h>
#include <zlib.h>

struct elf_file *elf_file_open(const struct root *root, const char *path, const char **fault)
{
	int fd = root_open_file(root, path, fault);
	struct elf_file *file;
	size_t sections;

	if (fd < 0)
		return NULL;
	file = g_new0(struct elf_file, 1);
	file->fd = fd;
	file->root = root;
	file->path = g_strdup(path);
	/* Read, not mapped: a file that is cut short later would raise SIGBUS. */
	file->elf = elf_begin(fd, ELF_C_READ, NULL);
	if (!elf_getshdrnum(file->elf, &sections) && sections)
		return file;
	*fault = "it is not a whole ELF file";
	elf_file_free(file);
	return NULL;
}

void elf_file_free(struct elf_file *file)
{
	if (!file)
		return;
	elf_end(file->elf);
	close(file->fd);
	g_free(file->path);
	g_free(file);
}

uint32_t elf_file_crc(int fd)
{
	unsigned char block[1 << 16];
	unsigned long crc = 0;
	ssize_t size;

	for (off_t at = 0; (size = pread(fd, block, sizeof(block), at)) > 0; at += size)
		crc = crc32(crc, block, (unsigned int)size);
	return (uint32_t)crc;
}

Elf_Scn *elf_file_section(Elf *elf, const char *name)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return NULL;
	while ((section = elf_nextscn(elf, section))) {
		if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
		    !g_strcmp0(elf_strptr(elf, names, header.sh_name), name))
			break;
	}
	return section;
}

char *elf_file_format_id(const void *bytes, ssize_t size)
{
	GString *text;

	if (size <= 0)
		return NULL;
	text = g_string_new(NULL);
	for (ssize_t i = 0; i < size; i++)
		g_string_append_printf(text, "%02x", ((const uint8_t *)bytes)[i]);
	return g_string_free(text, false);
}

char *elf_file_build_id(Elf *elf)
{
	const void *bytes = NULL;
	ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);

	return elf_file_format_id(bytes, size);
}
