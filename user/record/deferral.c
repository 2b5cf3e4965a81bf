// SPDX-License-Identifier: GPL-2.0
#include "record/deferral.h"

#include <errno.h>
#include <poll.h>

/* Between looks at the files that we hold, for one that is deleted while nobody runs it. */
#define SWEEP_MS 1000

static bool cancel(const struct device *device, const char *cause, GError **err)
{
	return error_set(err, ERROR_CANCELLED,
			 "%s before session %u was started, so nothing was written\n"
			 "A deferred session records only after: cozctl start ID",
			 cause, device_info(device)->session);
}

bool deferral_await_start(const struct device *device, const struct files *files, int stop_fd,
			  const struct deferral_observer *observer, GError **err)
{
	struct pollfd watched[] = {
		{ .fd = device_fd(device), .events = POLLOUT | POLLPRI },
		{ .fd = stop_fd, .events = POLLIN },
		{ .fd = -1, .events = POLLIN },
	};
	int ready = poll(watched, G_N_ELEMENTS(watched), 0);

	if (!ready)
		observer->waiting(observer->data);
	while (!watched[0].revents && !watched[1].revents) {
		int timeout = SWEEP_MS;

		if (ready < 0 && errno != EINTR)
			return error_set(err, ERROR_FAILED, "can't wait for the module: %s",
					 g_strerror(errno));
		if (!observer->woken(observer->data, err))
			return false;
		watched[2].fd = files_watch(files, &timeout);
		ready = poll(watched, G_N_ELEMENTS(watched), timeout);
	}
	if (watched[1].revents || watched[0].revents & POLLPRI)
		return cancel(device, "a stop came", err);
	if (watched[0].revents & POLLHUP) {
		observer->exited(observer->data);
		return cancel(device, "the program exited", err);
	}
	return true;
}
