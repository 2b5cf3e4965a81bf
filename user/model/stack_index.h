/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which targets a stack of a call tree is in: the samples that the module would select for each.
 * The index follows the tree as it grows, and numbers the lines and functions of all its frames.
 */
#ifndef MODEL_STACK_INDEX_H
#define MODEL_STACK_INDEX_H

#include "model/call_tree.h"
#include "model/wait.h"

/* Each costs a byte for every node. More than these are on no stack. */
#define STACK_INDEX_MAX_PATTERNS 256

struct stack_entry {
	uint32_t target;
	bool in_scope;
	bool is_self;		/* no other code in scope is beneath it */
};

struct stack {
	const struct stack_entry *entries;	/* each target once, the innermost first */
	uint32_t count;
	unsigned int flags;			/* of all its frames */
	uint32_t kernel_function;		/* the innermost, or NO_TARGET */
	bool in_kernel;
	bool is_spinning;	/* then it waits for a member, but on a CPU */
	enum coz_wait wait;	/* of its innermost frame */
};

struct stack_index;

/* @tree must outlive it. */
struct stack_index *stack_index_new(const struct call_tree *tree);
void stack_index_free(struct stack_index *index);

/* The number of any target. A call or a pattern is from then on listed too, after the frames. */
uint32_t stack_index_add(struct stack_index *index, const struct target *target);

const struct target_table *stack_index_targets(struct stack_index *index);

/* The function that the line @target was first met in, or NO_TARGET. */
uint32_t stack_index_function_of(const struct stack_index *index, uint32_t target);

/* Valid until the next call. A process stands for its CPU time, so a sleep lists none. */
struct stack stack_index_list(struct stack_index *index, uint32_t node);

#endif
