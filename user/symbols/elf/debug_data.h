/* SPDX-License-Identifier: GPL-2.0 */
/* .gnu_debugdata: an ELF file, compressed with xz, with the symbols that were stripped. */
#ifndef SYMBOLS_ELF_DEBUG_DATA_H
#define SYMBOLS_ELF_DEBUG_DATA_H

#include "symbols/elf/object.h"

struct debug_data {
	Elf *elf;
	uint8_t *bytes;
};

/* @data->elf is NULL if @object has no such section, or it can't be read, which is a notice. */
void debug_data_read(struct debug_data *data, struct object *object);
void debug_data_clear(struct debug_data *data);

#endif
