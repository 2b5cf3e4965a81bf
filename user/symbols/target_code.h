/* SPDX-License-Identifier: GPL-2.0 */
/* The code that a line, function, file: or binary: target has in one object. */
#ifndef SYMBOLS_TARGET_CODE_H
#define SYMBOLS_TARGET_CODE_H

#include "symbols/code_map.h"

/*
 * Appends (struct span), in no order, the code of which some frame is @target. Inlined copies of a
 * function are looked for in every unit only if @everywhere, and else in those read so far.
 */
void target_code_spans(struct code_map *map, const struct target *target, bool everywhere,
		       GArray *spans);

/* Whether @frames, which are of code that both targets have, hold @callee beneath @caller. */
bool target_code_has_call(const GArray *frames, const struct target *caller,
			  const struct target *callee);

/* Appends, in order, the parts of @spans whose frames have @callee beneath @caller. */
void target_code_inlined_calls(struct code_map *map, const struct target *caller,
			       const struct target *callee, const GArray *spans, GArray *found);

#endif
