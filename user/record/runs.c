// SPDX-License-Identifier: GPL-2.0
#include "record/runs.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "points/points.h"

#define RUN_POINT	"end-to-end"
/* Helpers that outlast the command by less than this are not worth a word. */
#define LINGER_NS	(500 * NS_PER_MS)

static bool names_no_point(const struct settings *settings)
{
	return !settings->points && !settings->latencies;
}

void runs_adjust(struct settings *settings)
{
	if (settings->repeat <= 1)
		return;
	settings->count_runs |= settings->end_to_end || names_no_point(settings);
	settings->end_to_end = false;
	settings->until_confident = true;
}

struct launch_options runs_launch_options(const struct settings *settings)
{
	return (struct launch_options){
		.stdout_to_stderr = !g_strcmp0(settings->output, "-"),
		/* With no point named, the command may be a script that starts a marked program. */
		.offer_counters = names_no_point(settings),
		.user = settings->user,
		.repeat = settings->repeat,
	};
}

static bool add_own_file(struct session *session, const char *path, uint32_t *id, GError **err)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	bool added;

	if (fd < 0)
		return error_set(err, ERROR_FAILED, "--repeat can't read its own code in %s: %s",
				 path, g_strerror(errno));
	added = device_add_object(session->device, fd, id, err);
	close(fd);
	return added;
}

/* A probe, since a counter is noticed too late to be the edge of a window. */
static bool count_runs(struct session *session, GError **err)
{
	struct point *point = points_marked(session, RUN_POINT, false);
	struct coz_probe probe = { 0 };
	uint64_t offset;
	uint32_t id = 0;

	if (!point)
		return true;
	/* It has no marks to move between, as if it were named in the settings. */
	g_clear_pointer(&point->marks, g_array_unref);
	if (!add_own_file(session, repeater_finish_line(&offset), &id, err))
		return false;
	probe.place = COZ_PLACE(id, offset);
	probe.point = point->number;
	return device_add_probe(session->device, &probe, err);
}

bool runs_prepare(struct session *session, const struct launch *launch, GError **err)
{
	uint32_t id = 0;

	session->runs.launch = launch;
	if (!launch->repeater)
		return true;
	/* The repeater runs our executable, whose lines and names are not the command's. */
	if (!add_own_file(session, "/proc/self/exe", &id, err))
		return false;
	object_sync_leave_out(session->sync, id);
	return !session->settings->count_runs || count_runs(session, err);
}

void runs_watch(struct session *session)
{
	struct runs *runs = &session->runs;
	g_autofree char *text = NULL;

	if (!runs->launch || !runs->launch->running || runs->told_of_exit)
		return;
	if (!runs->alive_at || launch_is_alive(runs->launch))
		runs->alive_at = session->now;
	if (session->now - runs->alive_at < LINGER_NS || !session->status.members)
		return;
	runs->told_of_exit = true;
	text = g_strdup_printf("%s has exited; profiling what it left running%s",
			       runs->launch->command[0],
			       session->settings->duration_ns ? "" : ", until that exits or Ctrl-C");
	if (session->observer.note)
		session->observer.note(text, session->observer.data);
}

bool runs_explain_too_few(const struct session *session, GError **err)
{
	const struct launch *launch = session->runs.launch;
	unsigned int runs = launch && launch->repeater ? repeater_runs(launch->repeater) : 0;
	const char *remedy = runs < session->settings->repeat ?
		"Check that the command succeeds. If a run takes seconds, use --end-to-end without --repeat" :
		"An experiment takes several runs: raise --repeat";

	return error_set(err, ERROR_FAILED, "no experiment finished in %.1f s and %u run%s\n%s",
			 (double)session_elapsed(session) / NS_PER_SECOND, runs,
			 runs == 1 ? "" : "s", remedy);
}
