// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "checkup/machine.h"
#include "checkup/process.h"
#include "cli/commands.h"
#include "cli/pids.h"
#include "view/checkup.h"
#include "view/json.h"

static int examine(const GArray *pids, const char *const *debug_dirs, bool json)
{
	g_autoptr(GArray) processes = checkup_processes_new();
	g_autoptr(GArray) findings = findings_new();
	struct terminal terminal = terminal_of(stdout);

	checkup_machine(findings);
	for (unsigned int i = 0; i < pids->len; i++)
		checkup_process(g_array_index(pids, pid_t, i), debug_dirs, processes, findings);
	if (json)
		view_json_print(stdout, view_checkup_json(findings, processes));
	else
		view_checkup(&terminal, findings, processes);
	return findings_all_pass(findings) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int command_doctor(int argc, char **argv, GError **err)
{
	g_autoptr(GOptionContext) context = g_option_context_new(NULL);
	g_autoptr(GArray) pids = g_array_new(FALSE, FALSE, sizeof(pid_t));
	g_auto(GStrv) debug_dirs = NULL;
	g_auto(GStrv) operands = NULL;
	int json = false;
	const GOptionEntry options[] = {
		{ "debug-dir", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &debug_dirs,
		  "Look for debug files here too; repeatable", "DIR" },
		{ "json", 0, 0, G_OPTION_ARG_NONE, &json, "Print it as JSON", NULL },
		{ G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &operands, NULL,
		  "[PID...]" },
		{ 0 }
	};

	g_option_context_set_summary(context,
				     "Check what profiling needs, and what each PID's binaries offer.");
	g_option_context_add_main_entries(context, options, NULL);
	if (!g_option_context_parse(context, &argc, &argv, err) ||
	    (operands && !pids_read(operands, pids, err)))
		return EXIT_USAGE;
	return examine(pids, (const char *const *)debug_dirs, json);
}
