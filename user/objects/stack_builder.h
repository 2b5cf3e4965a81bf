/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the places of each sample into frames, and counts the stack in a call tree. */
#ifndef OBJECTS_STACK_BUILDER_H
#define OBJECTS_STACK_BUILDER_H

#include "model/call_tree.h"
#include "model/wait.h"
#include "objects/object_sync.h"
#include "objects/spin_finder.h"

struct built_stack {
	uint32_t node;
	uint32_t charged;	/* the number that @charge gave its innermost code in scope */
	bool is_legible;	/* no file is gone that may have had such code */
	bool is_whole;		/* else the tree was full, and has only its outer frames */
	bool is_spinning;	/* in a spin loop or sched_yield; it ends in wait:spin */
};

/* Gives a number, other than NO_TARGET, to code that samples are charged to. */
typedef uint32_t stack_charger(const struct target *target, void *data);

/* All are borrowed. */
struct stack_builder_parts {
	struct symbolizer *symbolizer;
	struct kernel_symbols *kernel;
	struct object_sync *sync;
	struct spin_finder *spins;
	struct call_tree *tree;
	stack_charger *charge;
	void *data;
};

struct stack_builder;

struct stack_builder *stack_builder_new(const struct stack_builder_parts *parts);
void stack_builder_free(struct stack_builder *builder);

/* Before each batch of samples: objects may have come and gone since the last. */
void stack_builder_begin(struct stack_builder *builder);

/* Call it first. True if @sample ran generated code before the module could say where in it. */
bool stack_builder_is_early(struct stack_builder *builder, const struct coz_sample *sample);

/* Reads what @sample needs, and counts nothing. */
void stack_builder_rehearse(struct stack_builder *builder, const struct coz_sample *sample);

/* Only a sample on a CPU is counted. One with no frames gets the stack of its process alone. */
struct built_stack stack_builder_add(struct stack_builder *builder,
				     const struct coz_sample *sample);

/* @node with a frame for @wait beneath it. If the tree is full, that frame alone. */
uint32_t stack_builder_add_wait(struct stack_builder *builder, uint32_t node, enum coz_wait wait);

/* Counts @ns at @node, which is a wait's. Returns how many samples that comes to. */
uint64_t stack_builder_count_wait(struct stack_builder *builder, uint32_t node, uint32_t thread,
				  uint64_t ns);

void stack_builder_forget_object(struct stack_builder *builder, uint32_t id);

/* Whether the tree is past half of one of its limits. */
bool stack_builder_is_crowded(const struct stack_builder *builder);

#endif
