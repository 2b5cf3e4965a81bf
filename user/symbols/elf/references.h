/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Counts what leads to each byte of code: long jumps, calls, pointers, jump tables and landing pads.
 * Nothing is decoded. Whatever bytes look like a reference count as one, so a count is never too low.
 */
#ifndef SYMBOLS_ELF_REFERENCES_H
#define SYMBOLS_ELF_REFERENCES_H

#include "symbols/elf/image.h"

/*
 * A new array of @image->size counts, by file offset, which stop at 255. @fdes are those of
 * fde_list(). NULL for want of memory.
 */
uint8_t *references_count(const struct image *image, const GArray *fdes);

#endif
