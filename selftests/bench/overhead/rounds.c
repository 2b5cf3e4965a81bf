// SPDX-License-Identifier: GPL-2.0
#include "rounds.h"

#include "agent.h"

#include <stdbool.h>

#define SPAN_SECONDS		0.2

/* With no experiment, the agent writes once a second. The span must hold one of those writes. */
#define NO_PAUSE_SPAN_SECONDS	1.0

void round_attached(struct pairs *pairs, const struct process *timed,
		    const struct process *profiled, const char *const *options)
{
	double before = process_us_per_visit(timed, SPAN_SECONDS / 2), during;
	bool no_pause = options && g_strv_contains(options, "--no-pause");
	struct agent agent;

	agent_attach(&agent, profiled, options);
	during = process_us_per_visit(timed, no_pause ? NO_PAUSE_SPAN_SECONDS : SPAN_SECONDS);
	agent_detach(&agent);
	pairs_add(pairs, (before + process_us_per_visit(timed, SPAN_SECONDS / 2)) / 2, during);
}

void round_launched(struct pairs *pairs, const struct process *plain, const struct process *twin)
{
	double before = process_us_per_visit(plain, SPAN_SECONDS / 2), during;

	process_freeze(plain);
	process_thaw(twin);
	during = process_us_per_visit(twin, SPAN_SECONDS);
	process_freeze(twin);
	process_thaw(plain);
	pairs_add(pairs, (before + process_us_per_visit(plain, SPAN_SECONDS / 2)) / 2, during);
}

struct estimate rounds_slowdown(const struct pairs *pairs)
{
	struct estimate gain = pairs_gain(pairs);

	return (struct estimate){ -gain.value, gain.margin };
}
