/* SPDX-License-Identifier: GPL-2.0 */
/* Whether the probes of a line would count its passes, and which lines near it would do instead. */
#ifndef SYMBOLS_DWARF_LINE_CHECK_H
#define SYMBOLS_DWARF_LINE_CHECK_H

#include "symbols/dwarf/line_index.h"
#include "symbols/dwarf/miscount.h"

enum miscount line_check(struct line_index *index, const struct location *location);

/*
 * Sets ERROR_USAGE for the point @name, which has @miscount at @location, and offers lines near that.
 * @index may be NULL. Returns false.
 */
bool line_check_refuse(struct line_index *index, const char *name, enum miscount miscount,
		       const struct location *location, GError **err);

#endif
