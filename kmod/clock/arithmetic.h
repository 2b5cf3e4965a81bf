/* SPDX-License-Identifier: GPL-2.0 */
/* All that the rules of clocks and paths may use of the kernel, so that they can be simulated. */
#ifndef COZ_ARITHMETIC_H
#define COZ_ARITHMETIC_H

#ifdef __KERNEL__
#include <linux/atomic.h>
#include <linux/bitops.h>
#include <linux/cache.h>
#include <linux/hash.h>
#include <linux/limits.h>
#include <linux/math64.h>
#include <linux/minmax.h>
#include <linux/string.h>
#include <linux/types.h>
#else
#include <simulation/arithmetic.h>
#endif

/* Two CPUs can read the time in one order and use it in the other. */
static inline s64 coz_elapsed(u64 from, u64 to)
{
	return max_t(s64, to - from, 0);
}

#endif
