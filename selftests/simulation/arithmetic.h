/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's names for plain arithmetic, for a simulation that has only one real thread. */
#ifndef SIMULATION_ARITHMETIC_H
#define SIMULATION_ARITHMETIC_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define u8		uint8_t
#define u16		uint16_t
#define u32		uint32_t
#define u64		uint64_t
#define s64		int64_t
#define atomic64_t	int64_t
#define ____cacheline_aligned __attribute__((__aligned__(64)))

#define U32_MAX		UINT32_MAX
#define U64_MAX		UINT64_MAX

#define min(a, b)		MIN(a, b)
#define max(a, b)		MAX(a, b)
#define min_t(type, a, b)	MIN((type)(a), (type)(b))
#define max_t(type, a, b)	MAX((type)(a), (type)(b))
#define div_s64(a, b)		((s64)(a) / (b))
#define div64_u64(a, b)		((u64)(a) / (b))

#define mul_u64_u64_div_u64(a, b, c) ((u64)((long double)(a) * (b) / (c)))

#define hash_64(value, bits)	((value) * 0x9e3779b97f4a7c15ULL >> (64 - (bits)))

#define READ_ONCE(place)			(place)
#define WRITE_ONCE(place, value)		((place) = (value))
#define atomic64_read(at)			(*(at))
#define atomic64_set(at, value)			(*(at) = (value))
#define atomic64_or(bits, at)			(*(at) |= (bits))
#define atomic64_andnot(bits, at)		(*(at) &= ~(bits))
#define atomic64_cmpxchg(at, old, value)	(*(at) = *(at) == (old) ? (value) : *(at))
#define atomic64_try_cmpxchg(at, old, value)	(atomic64_set(at, value), (void)(old), true)
/* One thread needs no barrier... */
#define smp_load_acquire(at)			(*(at))
/* ...of either kind. */
#define smp_store_release(at, value)		(*(at) = (value))

static inline int fls64(u64 bits)
{
	return bits ? 64 - __builtin_clzll(bits) : 0;
}

#endif
