// SPDX-License-Identifier: GPL-2.0
#include "record/deferral.h"

#include <errno.h>
#include <poll.h>

#include "record/diagnosis.h"
#include "record/files.h"
#include "members/members.h"

/* Between looks at the files that we hold, for one that is deleted while nobody runs it. */
#define SWEEP_MS 1000

static bool catch_up(struct session *session, GError **err)
{
	struct coz_status status;
	bool found;

	if (!device_status(session->device, &status, err))
		return false;
	session->status.lost_events = status.lost_events;
	found = files_follow(session, err);
	diagnosis_relay_notices(session);
	return found;
}

static bool cancel(const struct session *session, const char *cause, GError **err)
{
	return error_set(err, ERROR_CANCELLED,
			 "%s before session %u was started, so nothing was written\n"
			 "A deferred session records only after: cozctl start ID",
			 cause, device_info(session->device)->session);
}

bool deferral_await_start(struct session *session, int stop_fd, GError **err)
{
	struct pollfd watched[] = {
		{ .fd = device_fd(session->device), .events = POLLOUT | POLLPRI },
		{ .fd = stop_fd, .events = POLLIN },
		{ .fd = -1, .events = POLLIN },
	};
	int ready = poll(watched, G_N_ELEMENTS(watched), 0);

	if (!ready && session->observer.deferred)
		session->observer.deferred(session->observer.data);
	while (!watched[0].revents && !watched[1].revents) {
		int timeout = SWEEP_MS;

		if (ready < 0 && errno != EINTR)
			return error_set(err, ERROR_FAILED, "can't wait for the module: %s",
					 g_strerror(errno));
		if (!catch_up(session, err))
			return false;
		watched[2].fd = files_watch(session, &timeout);
		ready = poll(watched, G_N_ELEMENTS(watched), timeout);
	}
	if (watched[1].revents || watched[0].revents & POLLPRI)
		return cancel(session, "a stop came", err);
	if (watched[0].revents & POLLHUP) {
		session->ending = RECORDER_EXITED;
		return cancel(session, "the program exited", err);
	}
	return targets_scan(session, err) && catch_up(session, err);
}
