/* SPDX-License-Identifier: GPL-2.0 */
/* The time between getting ready and being started. */
#ifndef RECORD_DEFERRAL_H
#define RECORD_DEFERRAL_H

#include "record/files.h"

struct deferral_observer {
	void (*waiting)(void *data);	/* once, unless the start has come already */
	bool (*woken)(void *data, GError **err);	/* time to follow the members' files */
	void (*exited)(void *data);
	void *data;
};

/*
 * For a session that is ready: returns once it has been started. Fails if it is stopped first, over
 * netlink or by @stop_fd, or if the members exit.
 */
bool deferral_await_start(const struct device *device, const struct files *files, int stop_fd,
			  const struct deferral_observer *observer, GError **err);

#endif
