/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A .dwp package: a program's .dwo files, joined section by section, with an index of each one's
 * parts. libdw before 0.191 reads none, so a unit is made into a .dwo file again when it is needed.
 */
#ifndef SYMBOLS_ELF_PACKAGE_H
#define SYMBOLS_ELF_PACKAGE_H

#include <gelf.h>
#include <stdint.h>

struct package;

/* Copies what it needs of @elf. NULL unless that has a whole index, of GNU's version 2 or DWARF 5. */
struct package *package_read(Elf *elf);
void package_free(struct package *package);

/* A new descriptor of a .dwo file in memory with the unit @id. -1 if that is absent or damaged. */
int package_extract(struct package *package, uint64_t id);

#endif
