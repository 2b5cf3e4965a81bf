/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A model of the CPUs' caches, which sees every load and store of the code that is built with
 * -fsanitize=thread. A write is shared if another CPU has a copy of its line, and so must lose it.
 */
#ifndef SIMULATION_CACHE_H
#define SIMULATION_CACHE_H

#include <stddef.h>
#include <stdint.h>

#define CACHE_MAX_CPUS 256

struct cache {
	int nr_cpus;
	int cpu;			/* whose turn it is */
	uint64_t now;
	uint64_t shared_writes;
	uint64_t most_to_one_line;
};

extern struct cache cache;

/* Empties every cache, and zeroes the counts. */
void cache_reset(int nr_cpus);

/* Zeroed, and on lines of its own. Give it to free(). */
void *cache_alloc(size_t size);

#endif
