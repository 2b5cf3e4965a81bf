// SPDX-License-Identifier: GPL-2.0
#include <cozctl.h>

#include "base/clock.h"
#include "base/limits.h"
#include "discover/survey.h"
#include "library/boundary.h"
#include "library/printer.h"
#include "view/candidates.h"

static bool read_config(struct cozctl_points_config *given,
			 const struct cozctl_points_config *config, GError **err)
{
	double seconds;

	if (!boundary_copy_in(given, sizeof(*given), config, "config", err) ||
	    !boundary_check_pids(given->pids, given->nr_pids, err))
		return false;
	if (!given->nr_pids)
		return error_set(err, ERROR_USAGE, "nr_pids is 0: name a process to watch");
	given->duration_ns = given->duration_ns ?: LIMIT_DEFAULT_WATCH * NS_PER_SECOND;
	seconds = (double)given->duration_ns / NS_PER_SECOND;
	if (seconds < LIMIT_MIN_WATCH || seconds > LIMIT_MAX_WATCH)
		return error_set(err, ERROR_USAGE, "the duration is %g s: it must be from %g to %g",
				 seconds, LIMIT_MIN_WATCH, LIMIT_MAX_WATCH);
	return true;
}

int cozctl_points(const struct cozctl_points_config *config, const struct cozctl_printer *printer)
{
	g_autoptr(GPtrArray) candidates = NULL;
	struct cozctl_points_config given;
	g_autoptr(GError) error = NULL;
	struct printer ours;

	if (!read_config(&given, config, &error) ||
	    !printer_open(&ours, printer, PRINTER_FORMATS(COZCTL_AS_TABLE, COZCTL_AS_JSON), &error))
		return boundary_error(error);
	candidates = survey_run(given.pids, given.nr_pids, given.duration_ns, &error);
	if (candidates && ours.format == COZCTL_AS_JSON)
		view_candidates_json(ours.terminal.out, candidates, given.pids, given.nr_pids);
	else if (candidates)
		view_candidates(ours.terminal.out, candidates, given.pids, given.nr_pids);
	return printer_close(&ours, error);
}
