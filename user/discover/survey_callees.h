/* SPDX-License-Identifier: GPL-2.0 */
/* What a busy function calls. A function that only counts or reports is too small to be sampled. */
#ifndef DISCOVER_SURVEY_CALLEES_H
#define DISCOVER_SURVEY_CALLEES_H

#include "symbols/elf/function.h"

/*
 * A new array of the offsets (uint64_t) that @function calls directly. Those that it calls nearest
 * to the offset @busy come first.
 */
GArray *survey_callees(const struct object *object, const struct function *function, uint64_t busy);

#endif
