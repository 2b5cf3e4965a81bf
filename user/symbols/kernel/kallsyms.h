/* SPDX-License-Identifier: GPL-2.0 */
/* The text of /proc/kallsyms, as a table of the kernel's functions. */
#ifndef SYMBOLS_KERNEL_KALLSYMS_H
#define SYMBOLS_KERNEL_KALLSYMS_H

#include <stdio.h>

#include "base/error.h"

struct kallsyms;

/* NULL if the addresses are hidden. */
struct kallsyms *kallsyms_read(FILE *file, GError **err);

/* Takes NULL. */
void kallsyms_free(struct kallsyms *kallsyms);

/* As kernel_symbols_find(). */
bool kallsyms_find(const struct kallsyms *kallsyms, const char *name, GArray *ranges, GError **err);

/* Cuts @symbol, such as "f.isra.0.cold", down to its function's name, and returns it. */
char *kallsyms_drop_suffix(char *symbol);

#endif
