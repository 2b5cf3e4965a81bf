/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a program is still starting, so that what it lacks may yet come. Pure logic. */
#ifndef RECORD_STARTUP_H
#define RECORD_STARTUP_H

#include <stdbool.h>

#include "base/clock.h"

/* A program has started once it has shown no sign of starting for this long. */
#define STARTUP_QUIET_NS	(5 * NS_PER_SECOND)
#define STARTUP_LIMIT_NS	(120 * NS_PER_SECOND)

/* Starts zeroed. Times are since the run began. */
struct startup {
	uint64_t last_sign_ns;
	uint64_t looked_at_ns;
	uint64_t cpu_ns;	/* used by then */
};

/* The program has mapped code that is new to us. */
void startup_note_code(struct startup *startup, uint64_t now_ns);

/* It has used @cpu_ns in all. To be busy is a sign of starting only if it @may_be_preparing. */
void startup_note_work(struct startup *startup, uint64_t now_ns, uint64_t cpu_ns,
		       bool may_be_preparing);

bool startup_is_over(const struct startup *startup, uint64_t now_ns);

#endif
