/* SPDX-License-Identifier: GPL-2.0 */
/* The named functions that sampled stacks pass through, as candidates. */
#ifndef DISCOVER_SURVEY_STACKS_H
#define DISCOVER_SURVEY_STACKS_H

#include <coz_abi.h>

#include "discover/survey_rank.h"
#include "symbols/symbolizer.h"

struct survey_stacks;

struct survey_stacks *survey_stacks_new(struct symbolizer *symbolizer);
void survey_stacks_free(struct survey_stacks *stacks);

/*
 * The sample's objects must be in the symbolizer already. @is_hosted says that its program is an
 * interpreter or a virtual machine.
 */
void survey_stacks_note(struct survey_stacks *stacks, const struct coz_sample *sample,
			bool is_hosted);

/* The object @id has been deleted, so none of its functions can be a point. */
void survey_stacks_forget(struct survey_stacks *stacks, uint32_t id);

/* Appends the most promising functions, and some that those call, each with a probe on its entry. */
void survey_stacks_propose(struct survey_stacks *stacks, GPtrArray *candidates);

/* Gives one of those all the probes that its spec stands for, on inlined copies too. */
void survey_stacks_refine(struct survey_stacks *stacks, struct point_candidate *candidate);

/* The C and C++ runtime, whose inner workings say nothing of a program's progress. */
bool survey_is_runtime(const struct object *object);

#endif
