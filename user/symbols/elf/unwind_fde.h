/* SPDX-License-Identifier: GPL-2.0 */
/* An object's frame description entries, from .eh_frame and .debug_frame. */
#ifndef SYMBOLS_ELF_UNWIND_FDE_H
#define SYMBOLS_ELF_UNWIND_FDE_H

#include "symbols/elf/object.h"
#include "symbols/elf/unwind_bytes.h"

struct fde {
	struct span code;
	struct bytes prelude;	/* the instructions that it shares with others */
	struct bytes program;
	uint64_t code_factor;
	uint64_t data_factor;
	uint64_t exception_table;	/* its link-time address, or 0 */
	bool is_signal_frame;
};

/* Of struct fde, sorted and disjoint, less the damaged ones. They point into @object. */
GArray *fde_list(struct object *object);

/* A number of fixed size, in one of the formats DW_EH_PE_*. Nothing is added to it. */
uint64_t fde_read_encoded(struct bytes *bytes, uint64_t encoding);

#endif
