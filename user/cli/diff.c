// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/reading.h"
#include "view/diff.h"
#include "view/json.h"

static bool show(const struct profile *old, const struct profile *new, bool json, GError **err)
{
	struct analysis *before = analysis_new(old), *after = analysis_new(new);
	g_autoptr(GArray) comparisons = comparisons_new(before, after);
	struct terminal terminal = terminal_of(stdout);

	reading_tell_notes(old);
	reading_tell_notes(new);
	if (!comparisons->len)
		error_set(err, ERROR_FAILED, "nothing to compare: no progress point has %d %s\n%s",
			  ANALYSIS_MIN_BASELINES, "experiments at 0% speedup in both profiles",
			  "Record both with the same point, named alike: -p NAME=SPEC");
	else if (json)
		view_json_print(stdout, view_diff_json(comparisons));
	else
		view_diff(&terminal, comparisons);
	analysis_free(before);
	analysis_free(after);
	return comparisons->len;
}

int command_diff(int argc, char **argv, GError **err)
{
	int json = false;
	const GOptionEntry options[] = {
		{ "json", 0, 0, G_OPTION_ARG_NONE, &json, "Print it as JSON", NULL },
		{ 0 }
	};
	g_auto(GStrv) paths = reading_parse(argc, argv, options, "BEFORE AFTER",
					    "Tell whether a change delivered, and what is next.", 2,
					    err);
	struct profile *before, *after;
	bool ok;

	if (!paths)
		return EXIT_USAGE;
	if (paths[2]) {
		error_set(err, ERROR_USAGE, "more than two profiles given\n%s",
			  "Join each side's files first, with: cozctl export --format v1");
		return EXIT_USAGE;
	}
	before = reading_load((char *[]){ paths[0], NULL }, err);
	after = before ? reading_load(paths + 1, err) : NULL;
	ok = after && show(before, after, json, err);
	g_clear_pointer(&before, profile_free);
	g_clear_pointer(&after, profile_free);
	return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
