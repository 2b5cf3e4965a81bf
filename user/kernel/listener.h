/* SPDX-License-Identifier: GPL-2.0 */
/* The netlink events of one session's processes: forks, execs, new mappings and exits. */
#ifndef KERNEL_LISTENER_H
#define KERNEL_LISTENER_H

#include "kernel/device.h"

struct listener;

struct process_event {
	enum coz_command command;
	pid_t pid;
	pid_t parent;	/* of a fork */
};

struct listener *listener_open(struct device *device, GError **err);

/* After device_close(). Takes NULL. */
void listener_close(struct listener *listener);

/* For poll(). */
int listener_fd(const struct listener *listener);

/* Hands over the events that are waiting. False if some were lost. */
bool listener_drain(struct listener *listener,
		    void (*consume)(const struct process_event *event, void *data), void *data);

#endif
