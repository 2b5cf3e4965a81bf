// SPDX-License-Identifier: GPL-2.0
#include "record/runs.h"

static bool names_no_point(const struct settings *settings)
{
	return !settings->points && !settings->latencies;
}

void runs_adjust(struct settings *settings)
{
	if (settings->repeat <= 1)
		return;
	settings->count_runs |= settings->end_to_end || names_no_point(settings);
	settings->end_to_end = false;
	settings->until_confident |= !settings->no_pause;
}

struct launch_options runs_launch_options(const struct settings *settings)
{
	return (struct launch_options){
		.stdout_to_stderr = !g_strcmp0(settings->output, "-"),
		/* With no point named, the command may be a script that starts a marked program. */
		.offer_counters = names_no_point(settings),
		.user = settings->user,
		.repeat = settings->repeat,
	};
}
