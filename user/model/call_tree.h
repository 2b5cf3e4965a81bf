/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A calling-context tree. A node is a frame beneath one path of callers, so it stands for a whole
 * stack. Its counts are its self time, and those of its subtree its total time. All that is in the
 * tree is numbered in the order in which it came, and stays.
 */
#ifndef MODEL_CALL_TREE_H
#define MODEL_CALL_TREE_H

#include "model/frame.h"
#include "model/paths.h"
#include "model/target_table.h"

/* The empty stack. */
#define CALL_TREE_ROOT		0

/* Of a stack, with its inlined and its kernel frames. */
#define CALL_TREE_MAX_DEPTH	8192

#define CALL_TREE_ANY_THREAD	0
#define CALL_TREE_WAIT_NS	1000000

struct call_frame {
	uint32_t function;
	uint32_t file;		/* means nothing with a line of 0 */
	uint32_t line;
	uint32_t flags;
};

struct call_node {
	uint32_t parent;
	uint32_t frame;
	uint32_t depth;
};

/*
 * The samples that one thread had with one stack. If the stack ends in a TARGET_WAIT, the time is
 * off the CPU, and counts as a sample for each CALL_TREE_WAIT_NS. A spin is the exception.
 */
struct call_count {
	uint32_t node;
	uint32_t thread;
	uint64_t samples;
	uint64_t ns;
};

struct call_tree_size {
	uint32_t functions;
	uint32_t files;
	uint32_t frames;
	uint32_t nodes;		/* the root too */
	uint32_t counts;
	size_t name_bytes;	/* at most, as JSON */
};

struct call_tree;

struct call_tree *call_tree_new(void);
void call_tree_free(struct call_tree *tree);

/* These give the number of what is there already, or else add it. */
uint32_t call_tree_add_function(struct call_tree *tree, const struct target *function);
uint32_t call_tree_add_file(struct call_tree *tree, const char *file);
uint32_t call_tree_add_numbered_frame(struct call_tree *tree, struct call_frame frame);
uint32_t call_tree_add_frame(struct call_tree *tree, const struct frame *frame);
uint32_t call_tree_add_node(struct call_tree *tree, uint32_t parent, uint32_t frame);

/* CALL_TREE_ROOT if there is no such node. */
uint32_t call_tree_find_node(const struct call_tree *tree, uint32_t parent, uint32_t frame);

/* Adds to the count for that node and thread. */
void call_tree_add_count(struct call_tree *tree, struct call_count count);

struct call_tree_size call_tree_size(const struct call_tree *tree);
const struct target *call_tree_function(const struct call_tree *tree, uint32_t number);
const char *call_tree_file(const struct call_tree *tree, uint32_t number);
struct frame call_tree_frame(const struct call_tree *tree, uint32_t number);

/* Its critical paths, which it owns. */
struct paths *call_tree_paths(const struct call_tree *tree);

/* Arrays that move as the tree grows. */
const struct call_frame *call_tree_frames(const struct call_tree *tree);
const struct call_node *call_tree_nodes(const struct call_tree *tree);
const struct call_count *call_tree_counts(const struct call_tree *tree);

#endif
