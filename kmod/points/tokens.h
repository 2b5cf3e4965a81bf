/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A token bucket, for work on cache lines that all CPUs share. While such work is rare all of it
 * is done, and however many CPUs ask, it is done no more than once in an interval.
 *
 * There is no lock: a race costs or gains a token.
 */
#ifndef COZ_TOKENS_H
#define COZ_TOKENS_H

#include "clock/arithmetic.h"

#define COZ_MAX_TOKENS 64

struct coz_tokens {
	s64 spent_until;
};

static inline bool coz_tokens_are_spent(const struct coz_tokens *tokens, s64 now)
{
	return now < READ_ONCE(tokens->spent_until);
}

static inline void coz_tokens_take(struct coz_tokens *tokens, s64 now, s64 interval_ns)
{
	s64 until = max_t(s64, READ_ONCE(tokens->spent_until),
			  now - COZ_MAX_TOKENS * interval_ns);

	WRITE_ONCE(tokens->spent_until, until + interval_ns);
}

#endif
