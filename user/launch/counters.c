// SPDX-License-Identifier: GPL-2.0
#include "launch/counters.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "launch/lender.h"
#include "launch/preload/library.h"
#include "symbols/root.h"

#define LOOKED_UP	"_coz_get_counter"
#define BLOCK_SIZE	65536
#define FIXED_SIZE	(F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL)
#define MAX_WAIT_MS	1000

/* A file in memory, which only its mapping keeps alive. */
struct shared_file {
	void *memory;
	size_t size;
};

enum { LENT_LIBRARY, LENT_TABLE };

struct counters {
	struct shared_file library;
	struct shared_file table;
	struct lender *lender;		/* NULL if the command is root */
	struct offer_source source;
	uint32_t next_slot;
	struct counter_label label;	/* a copy that the command can't change */
};

bool counters_wanted_by(const char *path)
{
	const ssize_t length = sizeof(LOOKED_UP) - 1;
	const char *fault;
	int fd = root_open_file(NULL, path, &fault);
	g_autofree char *block = g_malloc(BLOCK_SIZE);
	bool found = false;
	ssize_t size;

	if (fd < 0)
		return false;
	for (off_t at = 0; !found && (size = pread(fd, block, BLOCK_SIZE, at)) >= length;
	     at += size - (length - 1))
		found = memmem(block, (size_t)size, LOOKED_UP, (size_t)length);
	close(fd);
	return found;
}

/*
 * The command opens the file as /proc/PID/map_files/ADDRESSES, so it inherits no descriptor. If we
 * are killed, a program may be about to load it. Unlike /proc/PID/fd/N, a random address can't be
 * guessed by whoever gets our pid next, to have a library of theirs loaded.
 */
static bool map_file(struct shared_file *file, int fd, size_t size, int protection, int flags)
{
	size_t page = (size_t)getpagesize();
	uintptr_t hint = ((uintptr_t)g_random_int() << 2 | g_random_int() % 4) * page;
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	void *memory = mmap((void *)hint, size, protection, flags, fd, 0);

	if (memory == MAP_FAILED)
		return false;
	*file = (struct shared_file){ memory, (size + page - 1) / page * page };
	return true;
}

static char *path_of(const struct shared_file *file)
{
	unsigned long start = (unsigned long)file->memory;

	return g_strdup_printf("/proc/%d/map_files/%lx-%lx", getpid(), start, start + file->size);
}

static bool share_library(struct shared_file *file)
{
	int fd = memfd_create("coz-preload.so", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	bool shared;

	if (fd < 0)
		return false;
	shared = write(fd, preload_library, preload_library_size) ==
			 (ssize_t)preload_library_size &&
		 !fcntl(fd, F_ADD_SEALS, FIXED_SIZE | F_SEAL_WRITE) &&
		 map_file(file, fd, preload_library_size, PROT_READ, MAP_PRIVATE);
	close(fd);
	return shared;
}

static bool share_table(struct shared_file *file)
{
	int fd = memfd_create("coz-counters", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	bool shared;

	if (fd < 0)
		return false;
	shared = !ftruncate(fd, sizeof(struct counter_table)) &&
		 !fcntl(fd, F_ADD_SEALS, FIXED_SIZE) &&
		 map_file(file, fd, sizeof(struct counter_table), PROT_READ | PROT_WRITE,
			  MAP_SHARED);
	close(fd);
	return shared;
}

/* It takes both paths. */
static void set_source(struct counters *counters, char *library, char *table)
{
	struct offer_source *source = &counters->source;

	source->table = counters->table.memory;
	source->table->loader = file_id_of("/lib64/" LOADABLE_LOADER);
	source->library = file_id_of(library);
	g_strlcpy(source->library_path, library, sizeof(source->library_path));
	g_strlcpy(source->table_path, table, sizeof(source->table_path));
	g_free(library);
	g_free(table);
}

struct counters *counters_new(GError **err)
{
	struct counters *counters = g_new0(struct counters, 1);

	if (share_library(&counters->library) && share_table(&counters->table)) {
		set_source(counters, path_of(&counters->library), path_of(&counters->table));
		return counters;
	}
	error_set(err, ERROR_FAILED,
		  "can't share counters with the command: %s\nSee the limits: ulimit -a",
		  g_strerror(errno));
	counters_free(counters);
	return NULL;
}

/* A program that is killed before it loads the library leaves its offer open for ever. */
static void close_table(struct counter_table *table)
{
	__atomic_store_n(&table->closed, true, __ATOMIC_SEQ_CST);
	for (int ms = 0; ms < MAX_WAIT_MS && __atomic_load_n(&table->open_offers, __ATOMIC_SEQ_CST);
	     ms++)
		g_usleep(G_TIME_SPAN_MILLISECOND);
}

void counters_free(struct counters *counters)
{
	if (counters->table.memory)
		close_table(counters->table.memory);
	g_clear_pointer(&counters->lender, lender_free);
	if (counters->library.memory)
		munmap(counters->library.memory, counters->library.size);
	if (counters->table.memory)
		munmap(counters->table.memory, counters->table.size);
	g_free(counters);
}

/* Only root may open what is in map_files. */
bool counters_lend(struct counters *counters, const struct account *account, GError **err)
{
	g_autofree char *library = path_of(&counters->library);
	g_autofree char *table = path_of(&counters->table);
	char *paths[LENDER_FILES] = { [LENT_LIBRARY] = library, [LENT_TABLE] = table };

	if (account_is_root(account))
		return true;
	counters->lender = lender_new(account, paths);
	if (!counters->lender)
		return error_set(err, ERROR_FAILED,
				 "can't share counters with user %s: %s\n"
				 "Check that the user may run /bin/sh, and see the limits: ulimit -a",
				 account_name(account), g_strerror(errno));
	set_source(counters, lender_path(counters->lender, LENT_LIBRARY),
		   lender_path(counters->lender, LENT_TABLE));
	return true;
}

const struct offer_source *counters_source(const struct counters *counters)
{
	return &counters->source;
}

const void *counters_page(const struct counters *counters)
{
	return counters->table.memory;
}

bool counters_next(struct counters *counters, struct counter *counter)
{
	const struct counter_table *table = counters->table.memory;
	struct counter_label *label = &counters->label;

	while (counters->next_slot < COUNTER_SLOTS) {
		uint32_t slot = counters->next_slot;
		uint32_t number = __atomic_load_n(&table->slots[slot], __ATOMIC_ACQUIRE);

		if (!number)
			return false;
		counters->next_slot++;
		if (number > COUNTER_LABELS)
			continue;
		*label = table->labels[number - 1];
		label->name[COUNTER_NAME_SIZE - 1] = '\0';
		if (label->kind < COUNTER_THROUGHPUT || label->kind > COUNTER_END || !*label->name)
			continue;
		counter->name = label->name;
		counter->kind = (enum mark_kind)(label->kind - COUNTER_THROUGHPUT);
		counter->word = slot * COUNTER_SLOT_WORDS;
		return true;
	}
	return false;
}
