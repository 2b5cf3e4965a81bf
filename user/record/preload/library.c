// SPDX-License-Identifier: GPL-2.0
/* What programs built with upstream's coz.h look up. It runs inside them, and uses only libc. */
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/counter_table.h"

static struct counter_table *table;

static struct counter_table *map_table(void)
{
	const char *path = secure_getenv(COUNTER_TABLE_VARIABLE);
	int saved_errno = errno;
	int fd = path ? open(path, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK) : -1;
	void *memory = MAP_FAILED;
	struct stat file;

	if (fd >= 0) {
		if (!fstat(fd, &file) && file.st_size == sizeof(*table))
			memory = mmap(NULL, sizeof(*table), PROT_READ | PROT_WRITE,
				      MAP_SHARED, fd, 0);
		close(fd);
	}
	errno = saved_errno;
	return memory == MAP_FAILED ? NULL : memory;
}

/* At the start, before the program can drop its privileges or clear its environment. */
static __attribute((constructor)) void find_table(void)
{
	if (!table)
		table = map_table();
}

static uint32_t new_label(uint32_t kind, const char *name)
{
	uint64_t index = __atomic_fetch_add(&table->labels_taken, 1, __ATOMIC_RELAXED);

	if (index >= COUNTER_LABELS)
		return 0;
	table->labels[index].kind = kind;
	memcpy(table->labels[index].name, name, strnlen(name, COUNTER_NAME_SIZE - 1));
	return (uint32_t)index + 1;
}

static bool label_is(uint32_t label, uint32_t kind, const char *name)
{
	return label <= COUNTER_LABELS && table->labels[label - 1].kind == kind &&
	       !strncmp(table->labels[label - 1].name, name, COUNTER_NAME_SIZE - 1);
}

static uint64_t *find_count(uint32_t kind, const char *name)
{
	uint32_t own = 0;

	for (int slot = 0; slot < COUNTER_SLOTS; slot++) {
		uint32_t label = __atomic_load_n(&table->slots[slot], __ATOMIC_ACQUIRE);

		if (!label && !own)
			own = new_label(kind, name);
		if (!label && !own)
			return NULL;
		if (!label && __atomic_compare_exchange_n(&table->slots[slot], &label, own, false,
							  __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
			return table->counts[slot];
		if (label_is(label, kind, name))
			return table->counts[slot];
	}
	return NULL;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): upstream's names */
void *_coz_get_counter(int kind, const char *name)
{
	static uint64_t unread[COUNTER_SLOT_WORDS];
	uint64_t *count;

	/* Another library's constructor may get here before ours. */
	find_table();
	if (!table || !name || kind < COUNTER_THROUGHPUT || kind > COUNTER_END)
		return unread;
	/* The module must read a latency's begins before its ends. */
	if (kind == COUNTER_END)
		find_count(COUNTER_BEGIN, name);
	count = find_count((uint32_t)kind, name);
	return count ? count : unread;
}

/* The module pauses threads, and sees them block, by itself. */
void _coz_add_delays(void)
{
}

void _coz_pre_block(void)
{
}

void _coz_post_block(int skip_delays)
{
	(void)skip_delays;
}

/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
