/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the tables that Go's runtime reads for its own tracebacks, as the runtime does: through its
 * moduledata. An external linker may leave .gopclntab no section of its own.
 */
#ifndef SYMBOLS_GO_MODULE_H
#define SYMBOLS_GO_MODULE_H

#include <libelf.h>

#include "symbols/elf/unwind_bytes.h"

/* The bytes are libelf's. Each part runs to the end of its section. */
struct go_module {
	bool is_before_1_20;
	uint64_t nr_functions;
	uint64_t text;			/* the address that functions' entries count from */
	struct bytes names;
	struct bytes unit_files;	/* offsets into @files */
	struct bytes files;
	struct bytes runs;		/* values that vary along a function's code */
	struct bytes functions;
	struct bytes function_data;
};

/* False unless @elf has the tables of Go 1.18 or later, for x86-64. */
bool go_module_find(Elf *elf, struct go_module *module);

/* Not NULL, to which even 0 may not be added. */
static inline struct bytes go_no_bytes(void)
{
	static const uint8_t none[1];

	return (struct bytes){ none, none, true };
}

/* What is left of @bytes past @offset. */
static inline struct bytes go_bytes_from(struct bytes bytes, uint64_t offset)
{
	bytes_take(&bytes, offset);
	return bytes.damaged ? go_no_bytes() : bytes;
}

/* The number of @size bytes at @offset, or 0 if that is past the end. */
static inline uint64_t go_number_at(struct bytes bytes, uint64_t offset, unsigned int size)
{
	bytes = go_bytes_from(bytes, offset);
	return bytes_left(&bytes) < size ? 0 : bytes_fixed(&bytes, size);
}

#endif
