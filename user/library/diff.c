// SPDX-License-Identifier: GPL-2.0
#include "view/diff.h"

#include <cozctl.h>

#include "library/boundary.h"
#include "library/printer.h"
#include "library/reading.h"
#include "view/json.h"

static void show(const struct profile *old, const struct profile *new,
		 const struct printer *printer, GError **err)
{
	struct analysis *before = analysis_new(old), *after = analysis_new(new);
	g_autoptr(GArray) comparisons = comparisons_new(before, after);

	printer_tell_notes(printer, old);
	printer_tell_notes(printer, new);
	if (!comparisons->len)
		error_set(err, ERROR_FAILED, "nothing to compare: no progress point has %d %s\n%s",
			  ANALYSIS_MIN_BASELINES, "experiments at 0% speedup in both profiles",
			  "Record both with the same point, named alike: -p NAME=SPEC");
	else if (printer->format == COZCTL_AS_JSON)
		view_json_print(printer->terminal.out, view_diff_json(comparisons));
	else
		view_diff(&printer->terminal, comparisons);
	analysis_free(before);
	analysis_free(after);
}

int cozctl_diff(const char *const *before, const char *const *after,
		const struct cozctl_printer *printer)
{
	g_autoptr(GError) error = NULL;
	struct profile *old, *new;
	struct printer ours;

	if (!printer_open(&ours, printer, PRINTER_FORMATS(COZCTL_AS_TABLE, COZCTL_AS_JSON), &error))
		return boundary_error(error);
	old = profile_new();
	new = profile_new();
	if (reading_add(old, before, &error) && reading_add(new, after, &error))
		show(old, new, &ours, &error);
	profile_free(old);
	profile_free(new);
	return printer_close(&ours, error);
}
