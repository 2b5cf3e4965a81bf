// SPDX-License-Identifier: GPL-2.0
#include "settings.h"

#include <err.h>

#define MIN_SECONDS	5
#define MAX_SECONDS	3600

static void parse_speedups(struct speedups *speedups, const char *list)
{
	g_auto(GStrv) words = g_strsplit(list, ",", 0);
	uint64_t speedup;

	if (!*words || g_strv_length(words) > MAX_SPEEDUPS)
		errx(2, "--speedups takes 1 to %d percentages", MAX_SPEEDUPS);
	for (char **word = words; *word; word++) {
		if (!g_ascii_string_to_unsigned(*word, 10, 1, 100, &speedup, NULL))
			errx(2, "--speedups: '%s' is not a whole number from 1 to 100", *word);
		speedups->percent[speedups->count++] = speedup;
	}
}

static void choose_workloads(struct settings *settings)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_auto(GStrv) coarse = subject_names("coarse");
	g_auto(GStrv) known = NULL;

	settings->fine_names = subject_names("fine");
	g_strv_builder_addv(builder, (const char **)coarse);
	g_strv_builder_addv(builder, (const char **)settings->fine_names);
	known = g_strv_builder_end(builder);

	settings->names = settings->names ?: g_strdupv(known);
	for (char **name = settings->names; *name; name++)
		if (!g_strv_contains((const char *const *)known, *name))
			errx(2, "'%s' is not a workload of this table; those are: %s", *name,
			     g_strjoinv(", ", known));
}

void settings_parse(struct settings *settings, int argc, char **argv)
{
	g_autoptr(GOptionContext) context = g_option_context_new("[WORKLOAD...]");
	g_autofree char *speedups = NULL;
	const GOptionEntry entries[] = {
		{ "speedups", 0, 0, G_OPTION_ARG_STRING, &speedups,
		  "Speedups of the hot line (25,50,90)", "PCT,..." },
		{ "margin", 0, 0, G_OPTION_ARG_DOUBLE, &settings->margin,
		  "Leave a workload once our errors are known this closely (1)", "POINTS" },
		{ "max-seconds", 0, 0, G_OPTION_ARG_DOUBLE, &settings->max_seconds,
		  "Or after about this long, Coz's time included (60)", "S" },
		{ "no-coz", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &settings->with_coz,
		  "Leave Coz out", NULL },
		{ "keep", 0, 0, G_OPTION_ARG_FILENAME, &settings->keep,
		  "Keep the profiles in this folder, as WORKLOAD.jsonl and WORKLOAD.coz", "DIR" },
		{ G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_STRING_ARRAY, &settings->names, "", NULL },
		{}
	};
	GError *error = NULL;

	*settings = (struct settings){ .margin = 1, .max_seconds = 60, .with_coz = true };
	g_option_context_add_main_entries(context, entries, NULL);
	if (!g_option_context_parse(context, &argc, &argv, &error))
		errx(2, "%s; see --help", error->message);
	if (!(settings->margin >= 0))
		errx(2, "--margin is %g, and must be 0 or more", settings->margin);
	if (!(settings->max_seconds >= MIN_SECONDS && settings->max_seconds <= MAX_SECONDS))
		errx(2, "--max-seconds is %g, and must be %d to %d", settings->max_seconds,
		     MIN_SECONDS, MAX_SECONDS);
	parse_speedups(&settings->speedups, speedups ?: "25,50,90");
	choose_workloads(settings);
}
