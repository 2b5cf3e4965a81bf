/* SPDX-License-Identifier: GPL-2.0 */
/* What a stack says of the place where a thread waited for another, or woke it. */
#ifndef ANALYSIS_PATH_SITES_H
#define ANALYSIS_PATH_SITES_H

#include "analysis/attribution.h"

/* What the library calls say that a thread waits for. */
enum lock_kind {
	LOCK_UNKNOWN,
	LOCK_HANDOVER,		/* a pipe, a condition variable or the like */
	LOCK_MUTEX,
	LOCK_SEMAPHORE,
};

/* Any of the pointers may be NULL. */
struct path_site {
	const struct attribution *code;		/* the innermost in scope */
	const struct target *call;		/* the function or system call beneath it */
	const struct attribution *caller;	/* the nearest function above that is no lock's own */
	enum lock_kind kind;
	bool is_in_wrapper;			/* @code is in such a function */
};

struct path_site path_site_of(const struct profile *profile, const struct attributions *all,
			      uint32_t node);

const char *lock_kind_name(enum lock_kind kind);

#endif
