// SPDX-License-Identifier: GPL-2.0
#include "cli/commands.h"
#include "cli/pids.h"
#include "cli/printing.h"

static int examine(const GArray *pids, char **debug_dirs, bool json, GError **err)
{
	struct cozctl_printer printer = printing_to(NULL, json ? COZCTL_AS_JSON : COZCTL_AS_TABLE);
	const struct cozctl_doctor_config config = {
		.size = sizeof(config),
		.pids = (void *)pids->data,
		.nr_pids = pids->len,
		.debug_dirs = (const char *const *)debug_dirs,
	};

	return printing_status(cozctl_doctor(&config, &printer), err);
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
	return examine(pids, debug_dirs, json, err);
}
