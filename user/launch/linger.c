// SPDX-License-Identifier: GPL-2.0
#include "launch/linger.h"

#include "base/clock.h"

/* Helpers that outlast the command by less than this are not worth a word. */
#define LINGER_NS	(500 * NS_PER_MS)

struct linger {
	const struct launch *launch;
	const struct messages *messages;
	bool has_duration;
	uint64_t alive_at;
	bool told;
};

struct linger *linger_new(const struct launch *launch, bool has_duration,
			  const struct messages *messages)
{
	struct linger *linger = g_new0(struct linger, 1);

	linger->launch = launch;
	linger->messages = messages;
	linger->has_duration = has_duration;
	return linger;
}

void linger_free(struct linger *linger)
{
	g_free(linger);
}

void linger_watch(struct linger *linger, uint64_t now, bool has_members)
{
	if (!linger->launch || !linger->launch->running || linger->told)
		return;
	if (!linger->alive_at || launch_is_alive(linger->launch))
		linger->alive_at = now;
	if (now - linger->alive_at < LINGER_NS || !has_members)
		return;
	linger->told = true;
	messages_note(linger->messages, "%s has exited; profiling what it left running%s",
		      linger->launch->command[0],
		      linger->has_duration ? "" : ", until that exits or Ctrl-C");
}
