/* SPDX-License-Identifier: GPL-2.0 */
/* One process's generated code: from offsets in its space to frames, and from targets back. */
#ifndef SYMBOLS_JIT_GENERATED_H
#define SYMBOLS_JIT_GENERATED_H

#include "symbols/jit/code_table.h"
#include "symbols/jit/hotspot.h"
#include "symbols/jit/script_calls.h"

struct generated;

enum jit_source {
	JIT_PERF_MAP,
	JIT_DUMP,
};

/* Borrows @scope, and @arrivals, which must go by target. */
struct generated *generated_new(uint32_t id, struct scope *scope, struct binary_table *arrivals);
void generated_free(struct generated *generated);

uint32_t generated_id(const struct generated *generated);

/* Call these before there is any code. @hotspot is taken over. */
void generated_set_runtime(struct generated *generated, enum runtime runtime);
void generated_set_hotspot(struct generated *generated, struct hotspot *hotspot);
void generated_set_script_reader(struct generated *generated, struct script_reader reader);

/* Or NULL. */
struct hotspot *generated_hotspot(const struct generated *generated);

struct jit_sink generated_sink(struct generated *generated, enum jit_source source);

/* For a map that is written whole: drops the code that it has not listed since the last call. */
void generated_end_edition(struct generated *generated);

/* Grows whenever code is added. */
uint64_t generated_version(const struct generated *generated);

/* Whether some was left out, since there was too much. */
bool generated_is_full(const struct generated *generated);

struct code_table *generated_table(const struct generated *generated, enum jit_source source);
struct jit_functions *generated_functions(const struct generated *generated);

bool generated_has(const struct generated *generated, uint64_t offset);

/* As symbolizer_frames(). Returns an offset up to which the code has these same frames. */
uint64_t generated_frames(struct generated *generated, uint64_t offset, GArray *frames);

/* Reads the frames of all code that is in scope or @also's, which may be NULL, as if it had run. */
void generated_read_all(struct generated *generated, const struct jit_function *also);

/* The code whose frames have been read: a set of struct jit_code. */
GHashTable *generated_read_codes(const struct generated *generated);

/* Appends (struct span) the parts of that with a frame that is @target, or in scope if it's NULL. */
void generated_spans(struct generated *generated, const struct target *target, GArray *spans);

#endif
