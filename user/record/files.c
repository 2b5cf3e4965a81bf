// SPDX-License-Identifier: GPL-2.0
#include "record/files.h"

#include "points/marked.h"
#include "record/names.h"
#include "record/samples.h"

/* What a tick may spend on looking for files: while a name is missing, and else in a domain. */
#define EAGER_SCAN_US	5000
#define IDLE_SCAN_US	200

static void on_forgotten(uint32_t id, const GList *lines, void *data)
{
	struct session *session = data;

	marked_forget(session, id);
	for (; lines; lines = lines->next)
		planner_withdraw_line(session->planner, lines->data);
}

static bool give_up(const struct target *line, void *data)
{
	struct session *session = data;

	return planner_forget_line(session->planner, line) &&
	       samples_set_aside(&session->samples, line);
}

static void scan(struct session *session)
{
	if (names_pending(session))
		scanner_scan(session->scanner, EAGER_SCAN_US);
	else if (settings_have_domain(session->settings))
		scanner_scan(session->scanner, IDLE_SCAN_US);
	else
		scanner_skip(session->scanner);
}

bool files_follow(struct session *session, GError **err)
{
	const struct object_sync_observer observer = { on_forgotten, session };

	/* The list comes before the samples, so that it has no file whose samples are still to come. */
	if (!scanner_read_events(session->scanner, session->status.lost_events, err) ||
	    !object_sync_list_idle(session->sync, err) ||
	    !(session->started_at ? samples_drain(session, err) : samples_rehearse(session, err)))
		return false;
	object_sync_forget_gone(session->sync, &observer);
	scan(session);
	if (!names_search(session, err))
		return false;
	/* A name that is never found is soon refused, with the nearest ones in these files. */
	if (!names_are_due(session))
		object_sync_close_idle(session->sync, &observer);
	symbolizer_prune(session->symbolizer, give_up, session);
	return true;
}

int files_watch(const struct session *session, int *timeout_ms)
{
	int fd = scanner_fd(session->scanner);

	if (fd < 0)
		*timeout_ms = MIN(*timeout_ms, SCANNER_PERIOD_MS);
	return fd;
}
