// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/options.h"
#include "cli/recording.h"

static const struct usage usage = {
	.operands = "-- COMMAND...",
	.summary = "Start a command and profile it. Its exit status passes through.",
	.takes_command = true,
};

int command_run(int argc, char **argv, GError **err)
{
	struct options options;
	char **command = options_parse(argc, argv, &usage, &options, err);
	int status = EXIT_FAILURE;

	options.config.command = (const char *const *)command;
	if (command && !*command)
		error_set(err, ERROR_USAGE,
			  "no COMMAND given\nPut it last: cozctl run -p SPEC -- COMMAND...");
	else if (command)
		status = recording_run(&options.config, options.output);
	options_clear(&options);
	return status;
}
