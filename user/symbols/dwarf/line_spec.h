/* SPDX-License-Identifier: GPL-2.0 */
/* From FILE:LINE, as a user writes it, to a line that has code. */
#ifndef SYMBOLS_DWARF_LINE_SPEC_H
#define SYMBOLS_DWARF_LINE_SPEC_H

#include "symbols/dwarf/line_index.h"
#include "symbols/scope.h"

/*
 * Looks for @spec in @indexes (struct line_index), among the sources in @scope, or all of them if
 * that is NULL. The errors are those of symbolizer_find().
 */
bool line_spec_resolve(const char *spec, const GPtrArray *indexes, struct scope *scope,
		       enum line_use use, struct location *found, GError **err);

/* Whether @location can be sped up in @index. */
bool line_spec_has_code(struct line_index *index, const struct location *location);

#endif
