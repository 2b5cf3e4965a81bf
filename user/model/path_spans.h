/* SPDX-License-Identifier: GPL-2.0 */
/* Counts stretches of a critical path: single samples, requests, locks and throttled periods. */
#ifndef MODEL_PATH_SPANS_H
#define MODEL_PATH_SPANS_H

#include "model/late_stacks.h"
#include "model/rhythm.h"

/* Borrows what it points to. */
struct path_tally {
	const struct steps *steps;
	struct late_stacks *late;
	uint8_t point;
	enum path_kind kind;
	const struct rhythm *rhythm;
};

/* The path goes through step @index with this @weight, but not back beyond the time @since. */
void path_count_step(const struct path_tally *tally, uint32_t index, double weight, uint64_t since);

/* The same for all of it from the step with @id back. */
void path_count_span(const struct path_tally *tally, uint64_t id, double weight, uint64_t since);

/*
 * If step @index is a throttle, and the path had another by its quota one period earlier, that one;
 * or NO_STEP. All the time between them is then the quota's, for path_count_period().
 */
uint32_t path_find_last_throttle(const struct path_tally *tally, uint32_t index);
void path_count_period(const struct path_tally *tally, uint32_t index, uint32_t last, double weight);

#endif
