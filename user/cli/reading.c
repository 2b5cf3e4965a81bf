// SPDX-License-Identifier: GPL-2.0
#include "cli/reading.h"

#include "base/error.h"

char **reading_parse(int argc, char **argv, const GOptionEntry *options, const char *operands,
		     const char *summary, unsigned int least, GError **err)
{
	g_auto(GStrv) words = NULL;
	const GOptionEntry rest[] = {
		{ G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &words, NULL, operands },
		{ 0 }
	};
	g_autoptr(GOptionContext) context = g_option_context_new(NULL);
	g_autoptr(GError) cause = NULL;

	g_option_context_set_summary(context, summary);
	g_option_context_add_main_entries(context, options, NULL);
	g_option_context_add_main_entries(context, rest, NULL);
	if (!g_option_context_parse(context, &argc, &argv, &cause))
		error_set(err, ERROR_USAGE, "%s\nSee `%s --help`.", cause->message, g_get_prgname());
	else if (!words || g_strv_length(words) < least)
		error_set(err, ERROR_USAGE, "%s given\nThe usage is: %s %s",
			  words ? "too few arguments" : "no profile", g_get_prgname(), operands);
	else
		return g_steal_pointer(&words);
	return NULL;
}
