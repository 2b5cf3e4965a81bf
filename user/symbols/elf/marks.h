/* SPDX-License-Identifier: GPL-2.0 */
/* The marks that include/coz.h leaves in a program, as ELF notes. */
#ifndef SYMBOLS_ELF_MARKS_H
#define SYMBOLS_ELF_MARKS_H

#include "model/mark.h"
#include "symbols/elf/object.h"

#define MARK_MAX_NAME	4095

enum mark_kind {
	MARK_THROUGHPUT,
	MARK_BEGIN,
	MARK_END,
};

struct mark {
	char *name;
	enum mark_kind kind;
	uint64_t counter;		/* its link-time address: the same for copies of one mark */
	uint64_t offsets[MARK_LEVELS];	/* of the nops, in the file */
};

/*
 * Returns struct mark, in an array that frees the names; never NULL. A damaged note is left out,
 * with a notice on the object.
 */
GArray *marks_list(struct object *object);

#endif
