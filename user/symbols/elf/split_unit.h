/* SPDX-License-Identifier: GPL-2.0 */
/* Joining a skeleton unit to its half in a .dwo file, without letting libdw choose the file. */
#ifndef SYMBOLS_ELF_SPLIT_UNIT_H
#define SYMBOLS_ELF_SPLIT_UNIT_H

#include <elfutils/libdw.h>
#include <stdbool.h>

/* Where the .dwo file was built. Each is "" if @skeleton doesn't say. */
const char *split_unit_name(Dwarf_Die *skeleton);
const char *split_unit_build_dir(Dwarf_Die *skeleton);

/* Gives the entry of @skeleton's other half, from the file open as @fd, which may then close. */
bool split_unit_join(Dwarf_Die *skeleton, int fd, Dwarf_Die *split);

#endif
