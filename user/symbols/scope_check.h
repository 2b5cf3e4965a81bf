/* SPDX-License-Identifier: GPL-2.0 */
/* Whether the scope leaves anything to profile. Each @maps holds struct code_map. */
#ifndef SYMBOLS_SCOPE_CHECK_H
#define SYMBOLS_SCOPE_CHECK_H

#include <glib.h>

#include "symbols/scope.h"

/* These index the objects in scope, and on failure say why and what to do. */
bool scope_check(struct scope *scope, const GPtrArray *maps, GError **err);
bool scope_check_lines(struct scope *scope, const GPtrArray *maps, GError **err);
bool scope_check_functions(const GPtrArray *maps, GError **err);

/* A new array of the line indexes of the objects in scope that are named @lib. NULL names any. */
GPtrArray *scope_line_indexes(const GPtrArray *maps, const char *lib);

#endif
