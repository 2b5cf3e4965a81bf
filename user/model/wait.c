// SPDX-License-Identifier: GPL-2.0
#include "model/wait.h"

#include <string.h>

static const char *const names[COZ_NR_WAITS] = {
	[COZ_WAIT_NONE] = "",
	[COZ_WAIT_DISK] = "disk",
	[COZ_WAIT_NETWORK] = "network",
	[COZ_WAIT_TIMER] = "timer",
	[COZ_WAIT_OTHER] = "other",
	[COZ_WAIT_CPU] = "cpu",
	[COZ_WAIT_THROTTLED] = "throttled",
	[COZ_WAIT_IDLE] = "idle",
	[COZ_WAIT_MEMBER] = "thread",
};

const char *wait_name(enum coz_wait wait)
{
	return names[wait];
}

enum coz_wait wait_named(const char *name)
{
	for (enum coz_wait wait = COZ_WAIT_DISK; wait < COZ_NR_WAITS; wait++)
		if (!strcmp(name, names[wait]))
			return wait;
	return COZ_WAIT_NONE;
}
