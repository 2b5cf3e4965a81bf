// SPDX-License-Identifier: GPL-2.0
/* start, stop and wait: the subcommands that take a session's ID. */
#include <cozctl.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/message.h"
#include "cli/options.h"

/* As timeout(1) has it. */
#define EXIT_TIMED_OUT 124

static bool parse(int argc, char **argv, const char *summary, const GOptionEntry *entries,
		  uint32_t *id, GError **err)
{
	g_autoptr(GOptionContext) context = g_option_context_new("ID");
	uint64_t number;

	g_option_context_set_summary(context, summary);
	if (entries)
		g_option_context_add_main_entries(context, entries, NULL);
	if (!g_option_context_parse(context, &argc, &argv, err))
		return false;
	if (argc != 2) {
		error_set(err, ERROR_USAGE, "give one session's ID\nList them with: cozctl status");
		return false;
	}
	if (!options_number("ID", argv[1], 1, UINT32_MAX, &number, err))
		return false;
	*id = (uint32_t)number;
	return true;
}

static int tell(int argc, char **argv, const char *summary,
		int (*request)(struct cozctl_client *client, uint32_t id), GError **err)
{
	struct cozctl_client *client;
	uint32_t id;
	int result;

	if (!parse(argc, argv, summary, NULL, &id, err))
		return EXIT_FAILURE;
	result = cozctl_client_open(NULL, &client);
	if (!result)
		result = request(client, id);
	cozctl_client_close(client);
	return message_result(result);
}

int command_start(int argc, char **argv, GError **err)
{
	return tell(argc, argv, "Let a deferred session begin to record.", cozctl_client_start,
		    err);
}

int command_stop(int argc, char **argv, GError **err)
{
	return tell(argc, argv, "Ask a session to finish its profile and end. Don't wait for it.",
		    cozctl_client_stop, err);
}

static int wait_for(uint32_t id, int64_t timeout_ms)
{
	struct cozctl_result outcome = { .size = sizeof(outcome) };
	g_autofree char *summary = NULL;
	struct cozctl_client *client;
	int result = cozctl_client_open(NULL, &client);
	int status;

	if (!result)
		result = cozctl_client_wait(client, id, timeout_ms, &outcome);
	cozctl_client_close(client);
	status = message_result(result);
	if (result)
		return result == -ETIMEDOUT ? EXIT_TIMED_OUT : status;
	summary = text_for_terminal(outcome.summary);
	printf("session %u %s\n", id, summary);
	return status;
}

int command_wait(int argc, char **argv, GError **err)
{
	g_autofree char *timeout = NULL;
	const GOptionEntry entries[] = {
		{ "timeout", 't', 0, G_OPTION_ARG_FILENAME, &timeout,
		  "Give up after this long, with status 124; the session runs on", "SECS" },
		{ 0 }
	};
	double seconds = 0;
	uint32_t id;

	if (!parse(argc, argv, "Wait for a session to end, and give its result.", entries, &id,
		   err) ||
	    (timeout && !options_seconds("--timeout", timeout, 0, &seconds, err)))
		return EXIT_FAILURE;
	return wait_for(id, timeout ? (int64_t)(seconds * 1000) : COZCTL_FOREVER);
}
