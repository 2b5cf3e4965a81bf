/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Running a frame description's instructions. One pass gives all of its rows, whereas libdw's
 * dwarf_cfi_addrframe() answers for one address a call. Their costs have not been compared.
 */
#ifndef SYMBOLS_ELF_UNWIND_PROGRAM_H
#define SYMBOLS_ELF_UNWIND_PROGRAM_H

#include <coz_abi.h>

#include "symbols/elf/unwind_fde.h"

#define UNWIND_FP	6
#define UNWIND_SP	7

/* Appends @row, which starts no earlier than the last; empty and repeated rows are dropped. */
void unwind_append(GArray *rows, struct coz_unwind_row row);

/* Appends the start of code that nothing describes. */
void unwind_append_gap(GArray *rows, uint64_t offset);

/* Appends the rows of @fde, then a gap: at its end, or from where it is damaged. */
void unwind_run(GArray *rows, const struct fde *fde);

#endif
