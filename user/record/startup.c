// SPDX-License-Identifier: GPL-2.0
#include "record/startup.h"

#define LOOK_NS		NS_PER_SECOND
/* A program is busy if it uses one part in this many of a CPU. An idle JVM's timers use far less. */
#define BUSY_PARTS	10

void startup_note_code(struct startup *startup, uint64_t now_ns)
{
	startup->last_sign_ns = now_ns;
}

void startup_note_work(struct startup *startup, uint64_t now_ns, uint64_t cpu_ns,
		       bool may_be_preparing)
{
	uint64_t span_ns = now_ns - startup->looked_at_ns;

	if (span_ns < LOOK_NS)
		return;
	if (may_be_preparing && (cpu_ns - startup->cpu_ns) * BUSY_PARTS >= span_ns)
		startup->last_sign_ns = now_ns;
	startup->looked_at_ns = now_ns;
	startup->cpu_ns = cpu_ns;
}

bool startup_is_over(const struct startup *startup, uint64_t now_ns)
{
	return now_ns >= STARTUP_LIMIT_NS || now_ns - startup->last_sign_ns >= STARTUP_QUIET_NS;
}
