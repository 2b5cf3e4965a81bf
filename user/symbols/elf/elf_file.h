/* SPDX-License-Identifier: GPL-2.0 */
/* ELF files at paths that a target chose, where anything at all may be. */
#ifndef SYMBOLS_ELF_ELF_FILE_H
#define SYMBOLS_ELF_ELF_FILE_H

#include <gelf.h>
#include <stdbool.h>
#include <stdint.h>

#include "symbols/root.h"

struct elf_file {
	int fd;
	Elf *elf;
	const struct root *root;	/* borrowed: where @path was looked up */
	char *path;
};

/* As root_open_file(). */
struct elf_file *elf_file_open(const struct root *root, const char *path, const char **fault);
void elf_file_free(struct elf_file *file);

/* The checksum that a .gnu_debuglink section holds. */
uint32_t elf_file_crc(int fd);

/* The section @name, or NULL if there is none or it has no content. */
Elf_Scn *elf_file_section(Elf *elf, const char *name);

/* In hexadecimal. NULL if there is none. */
char *elf_file_build_id(Elf *elf);
char *elf_file_format_id(const void *bytes, ssize_t size);

#endif
