// SPDX-License-Identifier: GPL-2.0
#include "simulation/cache.h"

#include <glib.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define LINE_BYTES	64
#define PAGE_BYTES	4096
/* The CPUs take turns on one stack, where really each has its own. */
#define STACK_BYTES	65536

struct line {
	uint64_t holders[CACHE_MAX_CPUS / 64];
	uint64_t shared_writes;
};

struct cache cache;
static GHashTable *lines;

void cache_reset(int nr_cpus)
{
	g_clear_pointer(&lines, g_hash_table_unref);
	lines = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	cache = (struct cache){ .nr_cpus = nr_cpus };
}

void *cache_alloc(size_t size)
{
	size = (size + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
	return memset(aligned_alloc(PAGE_BYTES, size), 0, size);
}

static void touch_line(uintptr_t number, bool writes)
{
	struct line *line = g_hash_table_lookup(lines, (void *)number);
	uint64_t mine[G_N_ELEMENTS(line->holders)] = { 0 };

	if (!line) {
		line = g_new0(struct line, 1);
		g_hash_table_insert(lines, (void *)number, line);
	}
	mine[cache.cpu / 64] = 1ULL << cache.cpu % 64;
	line->holders[cache.cpu / 64] |= mine[cache.cpu / 64];
	if (!writes || !memcmp(line->holders, mine, sizeof(mine)))
		return;
	memcpy(line->holders, mine, sizeof(mine));
	line->shared_writes++;
	cache.shared_writes++;
	cache.most_to_one_line = MAX(cache.most_to_one_line, line->shared_writes);
}

static void touch(const void *address, size_t size, bool writes)
{
	uintptr_t first = (uintptr_t)address;

	if (first - (uintptr_t)__builtin_frame_address(0) < STACK_BYTES)
		return;
	for (uintptr_t at = first / LINE_BYTES; at * LINE_BYTES < first + size; at++)
		touch_line(at, writes);
}

/* The compiler's calls, which would otherwise go to ThreadSanitizer. */
#define DEFINE_SIZE(size)								\
	void __tsan_read##size(void *at) { touch(at, size, false); }			\
	void __tsan_write##size(void *at) { touch(at, size, true); }			\
	void __tsan_unaligned_read##size(void *at) { touch(at, size, false); }		\
	void __tsan_unaligned_write##size(void *at) { touch(at, size, true); }

DEFINE_SIZE(1)
DEFINE_SIZE(2)
DEFINE_SIZE(4)
DEFINE_SIZE(8)
DEFINE_SIZE(16)

void __tsan_read_range(void *address, long size)
{
	touch(address, size, false);
}

void __tsan_write_range(void *address, long size)
{
	touch(address, size, true);
}

void __tsan_init(void)
{
}

void __tsan_func_entry(void *caller G_GNUC_UNUSED)
{
}

void __tsan_func_exit(void *unused G_GNUC_UNUSED)
{
}
