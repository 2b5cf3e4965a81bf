/* SPDX-License-Identifier: GPL-2.0 */
/* The instructions at which the calls of a function end. */
#ifndef SYMBOLS_ELF_EXITS_H
#define SYMBOLS_ELF_EXITS_H

#include "symbols/elf/object.h"

/*
 * Appends to @exits the offsets (uint64_t) of the returns that end calls which begin at @entries:
 * in the function, in its pieces, and in what it tail-calls. Other calls may pass them too. A tail
 * call that can't be followed is an exit itself, and sets *@ends_early. ERROR_UNPROBEABLE says why
 * the calls can't be timed.
 */
bool exits_find(struct object *object, const GArray *entries, GArray *exits, bool *ends_early,
		GError **err);

#endif
