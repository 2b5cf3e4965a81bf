// SPDX-License-Identifier: GPL-2.0
#include "agent.h"

#include <err.h>
#include <signal.h>
#include <stdbool.h>

/* Ends the wait for stacks that never come. */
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

void agent_attach(struct agent *agent, const struct process *target, const char *const *options)
{
	g_autofree char *pid = g_strdup_printf("%d", target->pid);
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_auto(GStrv) argv = NULL;
	int output;

	g_strv_builder_add_many(builder, "cozctl", "attach", pid, "-p", "progress", "-o", "-",
				"-d", MAX_SECONDS, NULL);
	if (options)
		g_strv_builder_addv(builder, (const char **)options);
	argv = g_strv_builder_end(builder);
	agent->pid = process_spawn((const char *const *)argv, &output, &agent->errors);
	agent->profile = fdopen(output, "r");
	if (read_until(agent->profile, "\"tree\":"))
		return;
	process_expect_success(agent->pid, agent->errors);
	errx(1, "cozctl wrote no stacks");
}

void agent_detach(struct agent *agent)
{
	kill(agent->pid, SIGTERM);
	read_until(agent->profile, NULL);
	process_expect_success(agent->pid, agent->errors);
	fclose(agent->profile);
}
