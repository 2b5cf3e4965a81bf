/* SPDX-License-Identifier: GPL-2.0 */
/* An object's call frame information, flattened into the rows that the module walks stacks by. */
#ifndef SYMBOLS_ELF_UNWIND_H
#define SYMBOLS_ELF_UNWIND_H

#include <coz_abi.h>

#include "symbols/elf/object.h"

/* Of struct coz_unwind_row, for COZ_IOC_SET_UNWIND. What is missing or damaged gives no rows. */
GArray *unwind_rows(struct object *object);
GArray *unwind_rows_of_vdso(void);

/* Of struct span, sorted and disjoint: the code that each frame description covers. */
GArray *unwind_extents(struct object *object);

#endif
