// SPDX-License-Identifier: GPL-2.0
#include "settings.h"

#include <err.h>

#define DEFAULT_SECONDS	20
#define MIN_SECONDS	2
#define MAX_SECONDS	3600

const char *const group_names[GROUPS] = { "waits", "lengths", "edges", "quotas", "what-if" };

static bool is_named(const struct row *row, const char *name)
{
	return g_str_equal(name, row->name) || g_str_equal(name, group_names[row->group]);
}

bool settings_choose(const struct settings *settings, const struct row *row)
{
	for (char **name = settings->names; name && *name; name++)
		if (is_named(row, *name))
			return true;
	return !settings->names;
}

static void check_name(const char *name)
{
	for (const struct row *row = rows; row->name; row++)
		if (is_named(row, name))
			return;
	errx(2, "there is no row or group '%s'; for the names, see --help", name);
}

static char *describe_rows(void)
{
	GString *text = g_string_new("The groups and their rows:\n");

	for (const struct row *row = rows; row->name; row++) {
		if (row == rows || row->group != row[-1].group)
			g_string_append_printf(text, "  %s\n", group_names[row->group]);
		g_string_append_printf(text, "    %-18s %s\n", row->name, row->summary);
	}
	return g_string_free(text, false);
}

void settings_parse(struct settings *settings, int argc, char **argv)
{
	g_autoptr(GOptionContext) context = g_option_context_new("[ROW|GROUP...]");
	g_autofree char *description = describe_rows();
	const GOptionEntry entries[] = {
		{ "seconds", 0, 0, G_OPTION_ARG_DOUBLE, &settings->seconds,
		  "Length of each run (" G_STRINGIFY(DEFAULT_SECONDS) ")", "S" },
		{ "fixed-line", 0, 0, G_OPTION_ARG_NONE, &settings->fixed_line,
		  "Name each line to cozctl, in place of an unguided run", NULL },
		{ "truth-only", 0, 0, G_OPTION_ARG_NONE, &settings->truth_only,
		  "Measure the true gains, and profile nothing", NULL },
		{ "keep", 0, 0, G_OPTION_ARG_FILENAME, &settings->keep,
		  "Keep the profiles in this folder", "DIR" },
		{ G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_STRING_ARRAY, &settings->names, "", NULL },
		{}
	};
	GError *error = NULL;

	*settings = (struct settings){ .seconds = DEFAULT_SECONDS };
	g_option_context_set_description(context, description);
	g_option_context_add_main_entries(context, entries, NULL);
	if (!g_option_context_parse(context, &argc, &argv, &error))
		errx(2, "%s; see --help", error->message);
	if (!(settings->seconds >= MIN_SECONDS && settings->seconds <= MAX_SECONDS))
		errx(2, "--seconds is %g, and must be %d to %d", settings->seconds, MIN_SECONDS,
		     MAX_SECONDS);
	for (char **name = settings->names; name && *name; name++)
		check_name(*name);
}
