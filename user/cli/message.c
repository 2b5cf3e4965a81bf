// SPDX-License-Identifier: GPL-2.0
#include "cli/message.h"

#include <cozctl.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/commands.h"

void message(const char *format, ...)
{
	g_autofree char *text = NULL;
	g_autoptr(GString) safe = NULL;
	g_autofree char *lines = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	lines = text_lines_for_terminal(text);
	safe = g_string_new(lines);
	g_string_replace(safe, "\n", "\n  ", 0);
	fprintf(stderr, "cozctl: %s\n", safe->str);
}

int message_failure(const GError *error)
{
	if (error->domain == G_OPTION_ERROR) {
		message("%s\nFor the options, see: %s --help", error->message, g_get_prgname());
		return EXIT_USAGE;
	}
	message("%s", error->message);
	return g_error_matches(error, error_domain(), ERROR_USAGE) ? EXIT_USAGE : EXIT_FAILURE;
}

int message_result(int result)
{
	if (!result)
		return EXIT_SUCCESS;
	message("%s", cozctl_last_error());
	return result == -EINVAL ? EXIT_USAGE : EXIT_FAILURE;
}
