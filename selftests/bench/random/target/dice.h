/* SPDX-License-Identifier: GPL-2.0 */
/* Seeded random numbers that are the same with every C library, and unrelated for nearby seeds. */
#ifndef BENCH_RANDOM_DICE_H
#define BENCH_RANDOM_DICE_H

#include <stdint.h>

/* From 0 up to 1, by SplitMix64. */
static inline double dice_roll(uint64_t *state)
{
	uint64_t bits = *state += 0x9e3779b97f4a7c15;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return ((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

#endif
