// SPDX-License-Identifier: GPL-2.0
#include "cli/points.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/limits.h"
#include "cli/commands.h"
#include "cli/message.h"
#include "cli/pids.h"
#include "cli/printing.h"

void points_suggest(const pid_t *pids, size_t nr_pids)
{
	const struct cozctl_points_config config = {
		.size = sizeof(config), .pids = pids, .nr_pids = nr_pids
	};
	const struct cozctl_printer printer = { .size = sizeof(printer), .stream = stderr };

	message("watching for a few seconds, to suggest some");
	message_result(cozctl_points(&config, &printer));
}

static bool read_seconds(const char *text, double *seconds, GError **err)
{
	char *end;

	*seconds = g_ascii_strtod(text, &end);
	return (!*end && *seconds >= LIMIT_MIN_WATCH && *seconds <= LIMIT_MAX_WATCH) ||
	       error_set(err, ERROR_USAGE,
			 "--duration is '%s': it must be a number of seconds from %g to %g", text,
			 LIMIT_MIN_WATCH, LIMIT_MAX_WATCH);
}

static bool parse_options(int argc, char **argv, double *seconds, int *json, GArray *pids,
			  GError **err)
{
	g_autoptr(GOptionContext) context = g_option_context_new(NULL);
	g_autofree char *duration = NULL;
	g_auto(GStrv) operands = NULL;
	const GOptionEntry options[] = {
		{ "duration", 'd', 0, G_OPTION_ARG_FILENAME, &duration,
		  "Watch for about this long (" G_STRINGIFY(LIMIT_DEFAULT_WATCH) ")", "SECS" },
		{ "json", 0, 0, G_OPTION_ARG_NONE, json, "Print the list as JSON", NULL },
		{ G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &operands, NULL,
		  "PID..." },
		{ 0 }
	};

	g_option_context_set_summary(context, "List good progress points of running processes.");
	g_option_context_add_main_entries(context, options, NULL);
	return g_option_context_parse(context, &argc, &argv, err) &&
	       (!duration || read_seconds(duration, seconds, err)) &&
	       pids_read(operands, pids, err);
}

int command_points(int argc, char **argv, GError **err)
{
	g_autoptr(GArray) pids = g_array_new(FALSE, FALSE, sizeof(pid_t));
	struct cozctl_points_config config = { .size = sizeof(config) };
	double seconds = LIMIT_DEFAULT_WATCH;
	struct cozctl_printer printer;
	int json = false;

	if (!parse_options(argc, argv, &seconds, &json, pids, err))
		return EXIT_FAILURE;
	config.pids = (void *)pids->data;
	config.nr_pids = pids->len;
	config.duration_ns = (uint64_t)(seconds * NS_PER_SECOND);
	printer = printing_to(NULL, json ? COZCTL_AS_JSON : COZCTL_AS_TABLE);
	return printing_status(cozctl_points(&config, &printer), err);
}
