/* SPDX-License-Identifier: GPL-2.0 */
/* Interpreters and virtual machines, whose own functions are not the program that they run. */
#ifndef SYMBOLS_MACHINES_H
#define SYMBOLS_MACHINES_H

#include "symbols/elf/object.h"

/* Of a program or a library: a runtime that we know by its symbols, or any by its file's name. */
bool is_virtual_machine(const struct object *object);
bool names_virtual_machine(const char *path);

#endif
