// SPDX-License-Identifier: GPL-2.0
#include "settings.h"

#include "subject.h"

#include <err.h>

#define MIN_SECONDS	2
#define MAX_SECONDS	3600

void settings_parse(struct settings *settings, int argc, char **argv)
{
	g_autoptr(GOptionContext) context = g_option_context_new("[WORKLOAD...]");
	const GOptionEntry entries[] = {
		{ "seconds", 0, 0, G_OPTION_ARG_DOUBLE, &settings->seconds,
		  "Length of each unguided run; the truth takes 0.3 times as long (20)", "S" },
		{ "runs", 0, 0, G_OPTION_ARG_INT, &settings->runs,
		  "Profile each workload so many times (1)", "N" },
		{ "fixed-line", 0, 0, G_OPTION_ARG_NONE, &settings->fixed_line,
		  "Name the line, and give it all the experiments", NULL },
		{ "no-coz", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &settings->with_coz,
		  "Leave Coz out", NULL },
		{ "keep", 0, 0, G_OPTION_ARG_FILENAME, &settings->keep,
		  "Keep the profiles in this folder", "DIR" },
		{ G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_STRING_ARRAY, &settings->names, "", NULL },
		{}
	};
	GError *error = NULL;

	*settings = (struct settings){ .seconds = 20, .runs = 1, .with_coz = true };
	g_option_context_add_main_entries(context, entries, NULL);
	if (!g_option_context_parse(context, &argc, &argv, &error))
		errx(2, "%s; see --help", error->message);
	if (!(settings->seconds >= MIN_SECONDS && settings->seconds <= MAX_SECONDS))
		errx(2, "--seconds is %g, and must be %d to %d", settings->seconds, MIN_SECONDS,
		     MAX_SECONDS);
	if (settings->runs < 1)
		errx(2, "--runs is %d, and must be 1 or more", settings->runs);
	settings->names = subject_choose(settings->names, false);
}
