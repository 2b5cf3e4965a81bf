/* SPDX-License-Identifier: GPL-2.0 */
/* All that the clocks and the meter may use of the kernel, so that the simulation can run them. */
#ifndef COZ_ARITHMETIC_H
#define COZ_ARITHMETIC_H

#ifdef __KERNEL__
#include <linux/atomic.h>
#include <linux/bitops.h>
#include <linux/cache.h>
#include <linux/hash.h>
#include <linux/math64.h>
#include <linux/minmax.h>
#include <linux/string.h>
#include <linux/types.h>
#else
#include <simulation/arithmetic.h>
#endif

#endif
