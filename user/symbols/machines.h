/* SPDX-License-Identifier: GPL-2.0 */
/* Interpreters and virtual machines, whose own functions are not the program that they run. */
#ifndef SYMBOLS_MACHINES_H
#define SYMBOLS_MACHINES_H

#include <stdbool.h>

/* By the base name of @path, which may be a program's or a library's. */
bool is_virtual_machine(const char *path);

#endif
