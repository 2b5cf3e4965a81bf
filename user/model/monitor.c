// SPDX-License-Identifier: GPL-2.0
#include "model/monitor.h"

/* The wait, its system call, and the few functions that make that. */
#define MAX_FRAMES	8

bool monitor_sleeps_at(const struct call_tree *tree, uint32_t node)
{
	const struct call_node *nodes = call_tree_nodes(tree);

	for (int i = 0; i < MAX_FRAMES && node != CALL_TREE_ROOT; i++, node = nodes[node].parent) {
		struct target function = call_tree_frame(tree, nodes[node].frame).function;

		if (function.kind == TARGET_FUNCTION &&
		    g_str_has_suffix(function.name, ":runtime.sysmon"))
			return true;
	}
	return false;
}
