// SPDX-License-Identifier: GPL-2.0
#include "model/monitor.h"

/* The wait, its system call, and the few functions that make that. */
#define MAX_FRAMES	12

static bool is_monitor(const char *function)
{
	static const char *const loops[] = {
		":runtime.sysmon", ":WatcherThread::run()", ":G1ServiceThread::run_service()",
		":MonitorDeflationThread::monitor_deflation_thread_entry(JavaThread*, JavaThread*)",
		":NMethodSweeper::sweeper_loop()", ":ZStat::run_service()", ":ZDirector::run_service()",
		":AttachListener::dequeue()",
	};

	for (size_t i = 0; i < G_N_ELEMENTS(loops); i++) {
		if (g_str_has_suffix(function, loops[i]))
			return true;
	}
	return false;
}

bool monitor_sleeps_at(const struct call_tree *tree, uint32_t node)
{
	const struct call_node *nodes = call_tree_nodes(tree);

	for (int i = 0; i < MAX_FRAMES && node != CALL_TREE_ROOT; i++, node = nodes[node].parent) {
		struct target function = call_tree_frame(tree, nodes[node].frame).function;

		if (function.kind == TARGET_FUNCTION && is_monitor(function.name))
			return true;
	}
	return false;
}
