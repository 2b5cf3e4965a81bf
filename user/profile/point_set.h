/* SPDX-License-Identifier: GPL-2.0 */
/* A set of a profile's points, by number. Zeros are the empty set. */
#ifndef PROFILE_POINT_SET_H
#define PROFILE_POINT_SET_H

#include <stdbool.h>
#include <stdint.h>

#define PROFILE_MAX_POINTS	256
#define POINT_SET_WORDS		(PROFILE_MAX_POINTS / 64)

struct point_set {
	uint64_t words[POINT_SET_WORDS];
};

static inline void point_set_add(struct point_set *set, uint32_t point)
{
	set->words[point / 64] |= 1ULL << point % 64;
}

static inline bool point_set_has(const struct point_set *set, uint32_t point)
{
	return set->words[point / 64] >> point % 64 & 1;
}

static inline void point_set_join(struct point_set *set, const struct point_set *other)
{
	for (int i = 0; i < POINT_SET_WORDS; i++)
		set->words[i] |= other->words[i];
}

#endif
