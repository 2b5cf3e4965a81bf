// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/options.h"
#include "cli/pids.h"
#include "cli/recording.h"

static const struct usage usage = {
	.operands = "PID... | --cgroup PATH | --all",
	.summary = "Profile running processes, with all their threads and descendants.",
};

static bool read_targets(char **operands, const struct cozctl_config *config, GArray *pids,
			 GError **err)
{
	if (!config->all && !config->cgroup && !config->comm)
		return pids_read(operands, pids, err);
	return !*operands ||
	       error_set(err, ERROR_USAGE,
			 "--all, --cgroup and --comm take the place of PIDs, but '%s' is given too\n"
			 "Leave out one or the other", *operands);
}

int command_attach(int argc, char **argv, GError **err)
{
	g_autoptr(GArray) pids = g_array_new(FALSE, FALSE, sizeof(pid_t));
	struct options options;
	char **operands = options_parse(argc, argv, &usage, &options, err);
	int status = EXIT_FAILURE;

	if (operands && read_targets(operands, &options.config, pids, err)) {
		options.config.pids = (void *)pids->data;
		options.config.nr_pids = pids->len;
		status = recording_run(&options.config, options.output);
	}
	options_clear(&options);
	return status;
}
