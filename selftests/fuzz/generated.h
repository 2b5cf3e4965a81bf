/* SPDX-License-Identifier: GPL-2.0 */
/* What the fuzzers of generated code share. */
#ifndef SELFTESTS_FUZZ_GENERATED_H
#define SELFTESTS_FUZZ_GENERATED_H

#include <coz_abi.h>

#include "symbols/jit/generated_search.h"

/* Wherever a target's selector points, the frames must have it. */
static inline void check_code(struct generated *generated, const struct jit_code *code)
{
	g_autoptr(GArray) frames = g_array_new(false, false, sizeof(struct frame));

	for (uint64_t at = code->span.start, end; at < code->span.end; at = end) {
		g_autoptr(GArray) spans = spans_new();
		uint64_t limit = UINT64_MAX;
		struct frame *last;

		g_array_set_size(frames, 0);
		end = generated_frames(generated, at, frames);
		g_assert_cmpuint(end, >, at);
		g_assert_cmpuint(frames->len, >, 0);
		last = &g_array_index(frames, struct frame, frames->len - 1);
		g_assert_true(g_utf8_validate(last->function.name, -1, NULL));
		g_assert_true(!last->file || g_utf8_validate(last->file, -1, NULL));
		generated_spans(generated, &last->function, spans);
		spans_merge(spans);
		g_assert_nonnull(spans_find(spans, at, &limit));
	}
}

/* @fill gives a new space of @runtime its code. */
static inline void fuzz_generated(enum runtime runtime, void (*fill)(struct generated *, void *),
				  void *data)
{
	struct binary_table *arrivals = binary_table_new(true);
	struct scope *scope = scope_new(NULL, NULL);
	struct generated *generated = generated_new(1, scope, arrivals);
	g_autoptr(GPtrArray) spaces = g_ptr_array_new();
	struct jit_code *code;

	generated_set_runtime(generated, runtime);
	fill(generated, data);
	for (enum jit_source source = 0; source <= JIT_DUMP; source++) {
		code_table_for_each(code, generated_table(generated, source))
			check_code(generated, code);
	}
	g_ptr_array_add(spaces, generated);
	g_free(generated_search(spaces, "price", false, NULL));
	generated_free(generated);
	scope_free(scope);
	binary_table_free(arrivals);
}

#endif
