// SPDX-License-Identifier: GPL-2.0
#include "record/names.h"

#include "record/diagnosis.h"
#include "points/marked.h"
#include "points/points.h"
#include "symbols/spec.h"

/* How long a command may take to reach, through wrappers and libraries, the code that was named. */
#define GRACE_NS	(5 * NS_PER_SECOND)

static bool find_line(struct session *session, GError **err)
{
	const struct settings *settings = session->settings;
	const struct target *line;

	/* A domain's programs come into scope as they are sampled, so there is nothing to check. */
	if ((settings_fix_code(settings) || !settings_have_domain(settings)) &&
	    !symbolizer_check_scope(session->symbolizer, err))
		return false;
	if (settings_fix_code(settings)) {
		line = settings->fixed_line ?
		       symbolizer_find_line(session->symbolizer, settings->fixed_line, err) :
		       symbolizer_find_function(session->symbolizer, settings->fixed_function, err);
		if (!line)
			return false;
		planner_fix_line(session->planner, line);
	}
	session->names.line_found = true;
	return true;
}

static bool add_binary_of(struct session *session, const char *site, GError **err)
{
	g_autofree char *path = site ? spec_binary_path(site) : NULL;

	return !path || object_sync_add_path(session->sync, path, err);
}

/* Files named by path are added at once, so that their probes are there when they start. */
static bool add_named_binaries(struct session *session, GError **err)
{
	const struct settings *settings = session->settings;
	const GArray *wanted = session->points.wanted, *ids = object_sync_ids(session->sync);
	unsigned int nr_running = ids->len;

	for (unsigned int i = 0; i < wanted->len; i++)
		if (!add_binary_of(session, g_array_index(wanted, struct wanted_site, i).site, err))
			return false;
	session->names.awaits_program = ids->len > nr_running;
	for (char **scope = settings->binary_scope; scope && *scope; scope++)
		if (**scope == '/' && !object_sync_add_path(session->sync, *scope, err))
			return false;
	return add_binary_of(session, settings->fixed_function, err);
}

bool names_search(struct session *session, GError **err)
{
	GError *problem = NULL;
	unsigned int first;

	if (!session->names.begun && !add_named_binaries(session, err))
		return false;
	session->names.begun = true;
	if (!marked_take_counters(session, err))
		return false;
	first = object_sync_take_new(session->sync);
	if (first == object_sync_ids(session->sync)->len)
		return true;
	return points_search(session, first, err) && marked_search(session, first, err) &&
	       (session->names.line_found || find_line(session, &problem) ||
		error_may_pass(problem, err));
}

static bool lacks_points(const struct session *session)
{
	return !session->points.count && !session->settings->end_to_end;
}

bool names_pending(const struct session *session)
{
	return lacks_points(session) || points_pending(&session->points) ||
	       !session->names.line_found;
}

bool names_may_come(const struct session *session)
{
	/* With no point given, only a domain that is still empty is worth waiting for. */
	if (settings_have_domain(session->settings))
		return !lacks_points(session) || !object_sync_ids(session->sync)->len;
	return points_may_come(session) ||
	       (!session->names.line_found && session->settings->binary_scope);
}

bool names_require(struct session *session, GError **err)
{
	if (lacks_points(session)) {
		session->ending = RECORDER_NO_POINTS;
		return error_set(err, ERROR_USAGE,
				 "no progress point: there is nothing to measure speed by\n"
				 "Name code that runs once per unit of work: -p FUNCTION or -p FILE:LINE\n"
				 "Find some with: cozctl points PID\n"
				 "Or time the program from start to exit: --end-to-end");
	}
	/* Missing debug information comes first, since it explains a missing name too. */
	return (session->names.line_found || find_line(session, err)) &&
	       points_require(session, err);
}

/* A domain may yet be joined by a program that has the name. */
static bool announce_wait(struct session *session, GError **err)
{
	GError *problem = NULL;

	if (session->names.announced_wait)
		return true;
	session->names.announced_wait = true;
	if (lacks_points(session))
		diagnosis_notify(session,
				 g_strdup("no progress point: waiting for a program with marks\n"
					  "To name one instead, give: -p FUNCTION"));
	else if (!names_require(session, &problem) && problem->code == ERROR_NOT_FOUND)
		diagnosis_notify(session, g_strconcat(problem->message,
						      "\nWaiting for a program that has it", NULL));
	return !problem || error_may_pass(problem, err);
}

bool names_are_due(const struct session *session)
{
	return session->started_at && names_pending(session) &&
	       !settings_have_domain(session->settings);
}

bool names_watch(struct session *session, GError **err)
{
	if (settings_have_domain(session->settings))
		return announce_wait(session, err);
	return session_elapsed(session) < GRACE_NS || names_require(session, err);
}
