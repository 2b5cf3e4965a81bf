/* SPDX-License-Identifier: GPL-2.0 */
/* What the module's latencies and counters use of the kernel, for CPUs that take turns. */
#ifndef SIMULATION_KERNEL_H
#define SIMULATION_KERNEL_H

#include <errno.h>
#include <stdlib.h>

#include "simulation/arithmetic.h"
#include "simulation/cache.h"

#define static_assert(condition)	G_STATIC_ASSERT(condition)
#define sizeof_field(type, field)	sizeof(((type *)0)->field)
#define BIT(n)				(1UL << (n))
#define BITS_PER_BYTE			8
#define U32_MAX				UINT32_MAX
#define S32_MAX				INT32_MAX
#define ilog2(n)			(fls64(n) - 1)

#define ktime_get_mono_fast_ns()	(cache.now)

#define kzalloc(size, ...)		cache_alloc(size)
#define kfree(memory)			free(memory)

#define __percpu
#define alloc_percpu(type)		cache_alloc(cache.nr_cpus * sizeof(type))
#define free_percpu(memory)		free(memory)
#define per_cpu_ptr(memory, cpu)	((memory) + (cpu))
#define this_cpu_ptr(memory)		per_cpu_ptr(memory, cache.cpu)
#define for_each_possible_cpu(cpu)	for (int *at = &(cpu), i = *at = 0; i < cache.nr_cpus; *at = ++i)

#define raw_spinlock_t			int
#define raw_spin_lock_init(lock)	(*(lock) = 0)
#define raw_spin_lock(lock)		g_assert_true(raw_spin_trylock(lock))
#define raw_spin_trylock(lock)		(!(*(lock))++)
#define raw_spin_unlock(lock)		(*(lock) = 0)
#define raw_spin_lock_irq(lock)		raw_spin_lock(lock)
#define raw_spin_unlock_irq(lock)	raw_spin_unlock(lock)
#define cmpxchg(at, old, value)		(*(at) = (value), (old))
/* CPUs that take turns need no barrier. */
#define smp_rmb()

#define __rcu
#define rcu_access_pointer(pointer)			(pointer)
#define rcu_dereference_check(pointer, ...)		(pointer)
#define rcu_dereference_protected(pointer, ...)		(pointer)
#define rcu_assign_pointer(pointer, value)		((pointer) = (value))
#define RCU_INIT_POINTER(pointer, value)		((pointer) = (value))
#define synchronize_rcu()
#define kfree_rcu(memory, ...)				free(memory)
#define struct_size(at, array, count)	(sizeof(*(at)) + (count) * sizeof(*(at)->array))

struct rcu_head {
	void *next;
};

#define FOLL_WRITE			1
#define FOLL_LONGTERM			2
#define PAGE_SIZE			4096
#define PAGE_ALIGNED(address)		((address) % PAGE_SIZE == 0)
#define page_address(page)		((void *)(page))
#define pin_user_pages_fast(address, count, flags, page) \
	((void)(flags), *(page) = (void *)(address), (count))
#define unpin_user_page(page)		((void)(page))

#endif
