/* SPDX-License-Identifier: GPL-2.0 */
/* Assembly labels: symbols with no type. One may as well name data among the code. */
#ifndef SYMBOLS_ELF_LABEL_H
#define SYMBOLS_ELF_LABEL_H

#include "symbols/elf/object.h"

/*
 * Appends to @offsets (uint64_t) the labels called @name. False if nothing shows that one of them
 * begins an instruction.
 */
bool label_find(struct object *object, const char *name, GArray *offsets);

#endif
