// SPDX-License-Identifier: GPL-2.0
#include "flat_tree.h"

#define SAMPLE_NS 1000000

struct call_tree *flat_tree_new(struct planner *planner)
{
	struct call_tree *tree = call_tree_new();

	planner_watch(planner, tree);
	return tree;
}

uint32_t flat_tree_count(struct call_tree *tree, const struct target *line)
{
	struct frame frame = { *line, line->name, line->line, FRAME_LINE_IN_SCOPE };
	uint32_t node;

	frame.function.kind = TARGET_FUNCTION;
	frame.function.line = 0;
	node = call_tree_add_node(tree, CALL_TREE_ROOT, call_tree_add_frame(tree, &frame));
	call_tree_add_count(tree, (struct call_count){ node, 1, 1, SAMPLE_NS });
	return node;
}
