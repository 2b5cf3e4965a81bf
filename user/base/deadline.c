// SPDX-License-Identifier: GPL-2.0
#include "base/deadline.h"

#include <glib.h>
#include <poll.h>

int64_t deadline_after(int64_t timeout_ms)
{
	int64_t now = g_get_monotonic_time();

	if (timeout_ms < 0 || timeout_ms > (INT64_MAX - now) / G_TIME_SPAN_MILLISECOND)
		return INT64_MAX;
	return now + timeout_ms * G_TIME_SPAN_MILLISECOND;
}

bool deadline_await_input(int fd, int64_t deadline)
{
	struct pollfd watched = { .fd = fd, .events = POLLIN };
	int64_t left;

	do {
		struct timespec timeout;

		left = MAX(deadline - g_get_monotonic_time(), 0);
		timeout.tv_sec = left / G_USEC_PER_SEC;
		timeout.tv_nsec = left % G_USEC_PER_SEC * 1000;
		if (ppoll(&watched, 1, &timeout, NULL) > 0)
			return true;
	} while (left);
	return false;
}
