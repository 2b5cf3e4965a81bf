// SPDX-License-Identifier: GPL-2.0
#include "launch/offer.h"

#include <elf.h>
#include <sys/mman.h>

#include "launch/bare.h"

#define PRELOAD		"LD_PRELOAD="
#define TABLE		COUNTER_TABLE_VARIABLE "="

static size_t count_variables(char *const *environment)
{
	size_t count = 0;

	while (environment && environment[count])
		count++;
	return count;
}

/* The last, which is the one that the loader heeds. */
static const char *find_value(char *const *environment, const char *prefix)
{
	const char *value = NULL;

	for (; environment && *environment; environment++)
		value = bare_after(*environment, prefix) ?: value;
	return value;
}

size_t offer_room(char *const *environment)
{
	size_t count = count_variables(environment);

	return count > OFFER_MAX_VARIABLES ? 1 : count + OFFER_VARIABLES + 1;
}

/* Not after a chroot, in other namespaces, or when the agent has gone. */
static bool is_in_reach(const struct offer_source *source)
{
	int fd = file_id_is(source->library, source->library_path) ?
			 bare_open(source->library_path, O_RDONLY) : -1;

	if (fd >= 0)
		bare_close(fd);
	return fd >= 0;
}

/* Otherwise the loader treats every program as setuid. */
static bool has_own_ids(void)
{
	return syscall(SYS_getuid) == syscall(SYS_geteuid) &&
	       syscall(SYS_getgid) == syscall(SYS_getegid);
}

static bool write_variables(struct offer *offer, const struct offer_source *source,
			    const char *earlier)
{
	*offer->preload = '\0';
	*offer->table = '\0';
	return bare_append(offer->preload, sizeof(offer->preload), PRELOAD) &&
	       bare_append(offer->preload, sizeof(offer->preload), earlier) &&
	       bare_append(offer->preload, sizeof(offer->preload), ":") &&
	       bare_append(offer->preload, sizeof(offer->preload), source->library_path) &&
	       bare_append(offer->table, sizeof(offer->table), TABLE) &&
	       bare_append(offer->table, sizeof(offer->table), source->table_path);
}

bool offer_make(struct offer *offer, const struct offer_source *source, const char *program,
		char *const *environment, char **extended)
{
	const char *others = find_value(environment, PRELOAD);
	size_t count = count_variables(environment);
	bool preloads = others && *others;
	char first[LOADABLE_NAME_SIZE];

	/* A cozctl that is itself being profiled makes its own offer. */
	if (count > OFFER_MAX_VARIABLES || find_value(environment, TABLE) ||
	    find_value(environment, "LD_TRACE_LOADED_OBJECTS=") || !has_own_ids() ||
	    !loadable_check(program, source->table->loader, preloads, first) ||
	    !write_variables(offer, source, preloads ? others : first))
		return false;
	/* Either the agent sees this offer and waits for it, or we see that it is leaving. */
	__atomic_fetch_add(&source->table->open_offers, 1, __ATOMIC_SEQ_CST);
	if (__atomic_load_n(&source->table->closed, __ATOMIC_SEQ_CST) || !is_in_reach(source)) {
		offer_settle(source);
		return false;
	}
	for (size_t i = 0; i < count; i++)
		extended[i] = environment[i];
	extended[count] = offer->preload;
	extended[count + 1] = offer->table;
	extended[count + OFFER_VARIABLES] = NULL;
	return true;
}

void offer_settle(const struct offer_source *source)
{
	__atomic_fetch_sub(&source->table->open_offers, 1, __ATOMIC_SEQ_CST);
}

static struct counter_table *map_table(const char *path)
{
	struct stat file;
	long address;
	int fd;

	if (!bare_stat(path, &file) || file.st_size != sizeof(struct counter_table))
		return NULL;
	fd = bare_open(path, O_RDWR);
	if (fd < 0)
		return NULL;
	address = syscall(SYS_mmap, NULL, sizeof(struct counter_table),
			  (long)(PROT_READ | PROT_WRITE), (long)MAP_SHARED, (long)fd, 0L);
	bare_close(fd);
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	return address == -1 ? NULL : (struct counter_table *)address;
}

static void remove_variables(char **added)
{
	/* Some programs read /proc/self/environ. */
	for (int i = 0; i < OFFER_VARIABLES; i++)
		for (volatile char *letter = added[i]; *letter; letter++)
			*letter = '\0';
	/* Others, such as Go's, find the auxiliary vector just past the end: the gap joins that. */
	added[0] = NULL;
	added[1] = (char *)AT_IGNORE;
}

bool offer_accept(struct offer_source *source, char **environment)
{
	size_t count = count_variables(environment);
	const char *library, *table;
	char **added;

	if (count < OFFER_VARIABLES)
		return false;
	added = environment + count - OFFER_VARIABLES;
	library = bare_after(added[0], PRELOAD);
	table = bare_after(added[1], TABLE);
	if (!library || !table)
		return false;
	for (const char *letter = library; *letter; letter++)
		if (*letter == ':')
			library = letter + 1;
	bare_append(source->library_path, OFFER_PATH_SIZE, library);
	bare_append(source->table_path, OFFER_PATH_SIZE, table);
	remove_variables(added);
	source->library = file_id_of(source->library_path);
	source->table = map_table(source->table_path);
	if (source->table)
		offer_settle(source);
	return source->table;
}
