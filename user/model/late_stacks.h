/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A wait's stack is walked when its thread next returns to user mode, which in a long system call
 * may be seconds later. Counts that need such a stack are held here until it has come.
 */
#ifndef MODEL_LATE_STACKS_H
#define MODEL_LATE_STACKS_H

#include "model/paths.h"
#include "model/steps.h"

/* The stack with the id @stack, or else @node; and beneath that @wait, if there is one. */
struct stack_name {
	uint64_t stack;
	uint32_t node;
	enum coz_wait wait;
};

/* Not a path's: the wait's own time, in the call tree. */
#define LATE_NO_POINT	UINT8_MAX

/* As struct path_count. */
struct late_count {
	struct stack_name node;
	struct stack_name waiter;
	struct stack_name releaser;
	uint64_t ns;
	uint32_t thread;
	uint8_t point;
	enum path_kind kind;
};

struct path_sink {
	/* The stack @node with a frame for @wait beneath it. */
	uint32_t (*add_wait)(uint32_t node, enum coz_wait wait, void *data);
	void (*count_wait)(uint32_t node, enum coz_wait wait, uint32_t thread, uint64_t ns,
			   void *data);
	/* @count has no path number yet. */
	void (*count_path)(uint32_t point, enum path_kind kind, struct path_count count, void *data);
	void *data;
};

struct late_stacks;

struct late_stacks *late_stacks_new(const struct path_sink *sink);
void late_stacks_free(struct late_stacks *late);

void late_stacks_add(struct late_stacks *late, uint64_t id, uint32_t node);

/* Passes @count on to the sink, now or later. */
void late_stacks_count(struct late_stacks *late, const struct late_count *count);

/* Passes on the counts whose stacks have come. */
void late_stacks_retry(struct late_stacks *late);

/* Stops waiting for stacks from before the id @overdue, and forgets those from before @unused. */
void late_stacks_review(struct late_stacks *late, uint64_t overdue, uint64_t unused);

#endif
