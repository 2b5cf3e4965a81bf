// SPDX-License-Identifier: GPL-2.0
#include "agent.h"

#include <err.h>
#include <signal.h>
#include <stdbool.h>

/* Ends the wait for an experiment that never comes. */
#define MAX_SECONDS "60"

static bool read_until(FILE *file, const char *text)
{
	g_autofree char *line = NULL;
	size_t size = 0;

	while (getline(&line, &size, file) > 0)
		if (text && strstr(line, text))
			return true;
	return false;
}

void agent_attach(struct agent *agent, const struct process *target, const char *line)
{
	g_autofree char *pid = g_strdup_printf("%d", target->pid);
	const char *const *argv = WORDS("cozctl", "attach", pid, "-p", "progress", "-o", "-",
					"-d", MAX_SECONDS, line ? "--fixed-line" : NULL, line,
					"--fixed-speedup", "0");
	int output;

	agent->pid = process_spawn(argv, &output, &agent->errors);
	agent->profile = fdopen(output, "r");
	if (read_until(agent->profile, "\"event\":\"experiment\""))
		return;
	process_expect_success(agent->pid, agent->errors);
	errx(1, "cozctl wrote no experiment");
}

void agent_detach(struct agent *agent)
{
	kill(agent->pid, SIGTERM);
	read_until(agent->profile, NULL);
	process_expect_success(agent->pid, agent->errors);
	fclose(agent->profile);
}
