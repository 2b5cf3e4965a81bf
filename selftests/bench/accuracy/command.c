// SPDX-License-Identifier: GPL-2.0
#include "command.h"

#include <err.h>
#include <glib.h>

char *command_output(const char *const *argv)
{
	g_autofree char *errors = NULL;
	GError *error = NULL;
	char *output;
	int status;

	if (!g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output,
			  &errors, &status, &error) ||
	    !g_spawn_check_wait_status(status, &error))
		errx(1, "%s: %s\n%s", g_strjoinv(" ", (char **)argv), error->message, errors ?: "");
	return output;
}
