// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf/spin_loops.h"

#include <string.h>
#include <unistd.h>

#include "symbols/elf/cycle.h"

/* In instructions. A retry is a loop with a pause that may also call or store. */
#define MAX_SPIN_LENGTH		48
#define MAX_RETRY_LENGTH	16
#define MAX_HELPER_LENGTH	10

/* These bound the work for one sample, and the memory for one file. */
#define MAX_STEPS		512
#define MAX_STARTS		64
#define MAX_REMEMBERED		32768

#define BLOCK_SIZE		1024
#define HELPER_SIZE		24

static const uint8_t pause_code[] = { 0xf3, 0x90 };
static const uint8_t yield_code[] = { 0xb8, 24, 0, 0, 0, 0x0f, 0x05 };	/* mov $24, %eax; syscall */

struct spin_loops {
	struct operation_decoder *decoder;
	GArray *spans;
	unsigned int version;
	GHashTable *operations;	/* struct operation, by offset */
	GHashTable *searched;	/* a set of offsets */
	GHashTable *yields;	/* a set of the offsets at which they end */

	/* These last for one look. */
	int fd;
	struct span buffered;
	uint8_t buffer[BLOCK_SIZE + HELPER_SIZE];
	unsigned int nr_starts;
	uint64_t starts[MAX_STARTS];
};

/* Of the cycles through the first operation of @path. */
struct search {
	struct spin_loops *loops;
	struct cycle path;
	unsigned int steps;
	bool is_for_retry;
	bool has_found;
};

struct spin_loops *spin_loops_new(struct operation_decoder *decoder)
{
	struct spin_loops *loops = g_new0(struct spin_loops, 1);

	loops->decoder = decoder;
	loops->spans = spans_new();
	loops->operations = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	loops->searched = g_hash_table_new(NULL, NULL);
	loops->yields = g_hash_table_new(NULL, NULL);
	return loops;
}

void spin_loops_free(struct spin_loops *loops)
{
	g_hash_table_unref(loops->yields);
	g_hash_table_unref(loops->searched);
	g_hash_table_unref(loops->operations);
	g_array_unref(loops->spans);
	g_free(loops);
}

/* Up to HELPER_SIZE bytes, which last until the next call. */
static const uint8_t *code_at(struct spin_loops *loops, uint64_t offset, size_t *size)
{
	struct span *buffered = &loops->buffered;

	if (offset < buffered->start || offset >= MIN(buffered->end, buffered->start + BLOCK_SIZE)) {
		uint64_t start = offset - offset % BLOCK_SIZE;
		ssize_t got = pread(loops->fd, loops->buffer, sizeof(loops->buffer), (off_t)start);

		*buffered = (struct span){ start, start + (uint64_t)MAX(got, 0) };
	}
	*size = offset < buffered->end ? MIN(buffered->end - offset, HELPER_SIZE) : 0;
	return loops->buffer + (offset - buffered->start);
}

static bool has_code(struct spin_loops *loops, uint64_t offset, const uint8_t *wanted, size_t length)
{
	size_t size;
	const uint8_t *code = code_at(loops, offset, &size);

	return size >= length && !memcmp(code, wanted, length);
}

static struct operation decode(struct spin_loops *loops, uint64_t offset)
{
	size_t size;
	const uint8_t *code = code_at(loops, offset, &size);

	return operation_decode(loops->decoder, code, size, offset);
}

/* The code from @start to a return, if it is short and straight and has a pause. Else nothing. */
static struct span pause_helper(struct spin_loops *loops, uint64_t start)
{
	size_t size;
	const uint8_t *code = code_at(loops, start, &size);
	uint64_t end = start;
	bool pauses = false;

	if (!memmem(code, size, pause_code, sizeof(pause_code)))
		return (struct span){ 0 };
	for (unsigned int i = 0; i < MAX_HELPER_LENGTH; i++) {
		struct operation operation = decode(loops, end);

		end = operation_end(&operation);
		if (operation.kind == OPERATION_STOP && pauses)
			return (struct span){ start, end };
		if (operation.target || operation.kind == OPERATION_STOP ||
		    operation.kind == OPERATION_CALL || (operation.stores && !operation.is_local))
			break;
		pauses |= operation.kind == OPERATION_PAUSE;
	}
	return (struct span){ 0 };
}

/* A call that only pauses or yields is given as a pause. */
static const struct operation *operation_at(struct spin_loops *loops, uint64_t offset)
{
	struct operation *operation = g_hash_table_lookup(loops->operations, GSIZE_TO_POINTER(offset));

	if (operation)
		return operation;
	operation = g_new(struct operation, 1);
	*operation = decode(loops, offset);
	if (operation->kind == OPERATION_CALL &&
	    (g_hash_table_contains(loops->yields, GSIZE_TO_POINTER(operation_end(operation))) ||
	     (operation->target && pause_helper(loops, operation->target).end)))
		*operation = (struct operation){ offset, operation->target, OPERATION_PAUSE,
						 .size = operation->size, .writes = REGISTER_RAX };
	g_hash_table_insert(loops->operations, GSIZE_TO_POINTER(offset), operation);
	return operation;
}

static unsigned int list_successors(const struct operation *operation, uint64_t next[2])
{
	next[0] = operation->kind == OPERATION_JUMP ? operation->target : operation_end(operation);
	next[1] = operation->target;
	return operation->kind == OPERATION_STOP ? 0 : operation->kind == OPERATION_BRANCH ? 2 : 1;
}

/* The shortest cycle that leaves @branch for @first, if there is one nearby. */
static bool find_way_back(struct spin_loops *loops, const struct operation *branch, uint64_t first,
			  struct cycle *cycle)
{
	const struct operation *queue[CYCLE_MAX_LENGTH] = { branch, operation_at(loops, first) };
	unsigned int before[CYCLE_MAX_LENGTH] = { 0 }, count = 2;

	for (unsigned int i = 1; i < count; i++) {
		uint64_t next[2];

		for (unsigned int j = list_successors(queue[i], next); j--;) {
			unsigned int known = 0;

			while (known < count && queue[known]->address != next[j])
				known++;
			if (!known) {
				cycle->length = 1;
				for (unsigned int at = i; at; at = before[at])
					cycle->length++;
				for (unsigned int at = i, k = cycle->length; k--; at = before[at])
					cycle->operations[k] = queue[at];
				return true;
			}
			if (known == count && count < CYCLE_MAX_LENGTH) {
				before[count] = i;
				queue[count++] = operation_at(loops, next[j]);
			}
		}
	}
	return false;
}

/* `while (!stop) for (i = 0; i < n; i++)` looks like a poll on the way that skips the inner loop. */
static bool is_part_of_work(struct spin_loops *loops, const struct cycle *cycle)
{
	for (unsigned int i = 0; i < cycle->length; i++) {
		const struct operation *branch = cycle->operations[i];
		bool is_taken = cycle->operations[(i + 1) % cycle->length]->address == branch->target;
		struct cycle other;

		if (branch->kind == OPERATION_BRANCH &&
		    find_way_back(loops, branch, is_taken ? operation_end(branch) : branch->target,
				  &other) &&
		    cycle_is_part_of_work(cycle, &other))
			return true;
	}
	return false;
}

static bool is_known(const struct spin_loops *loops, uint64_t offset)
{
	uint64_t end = UINT64_MAX;

	return spans_find(loops->spans, offset, &end);
}

static void add_span(struct spin_loops *loops, struct span span)
{
	if (span.start == span.end || (is_known(loops, span.start) && is_known(loops, span.end - 1)))
		return;
	spans_add(loops->spans, span);
	spans_merge(loops->spans);
	loops->version++;
}

static void add_start(struct spin_loops *loops, uint64_t offset)
{
	if (loops->nr_starts < MAX_STARTS && g_hash_table_add(loops->searched, GSIZE_TO_POINTER(offset)))
		loops->starts[loops->nr_starts++] = offset;
}

static void add_cycle(struct spin_loops *loops, const struct cycle *cycle)
{
	for (unsigned int i = 0; i < cycle->length; i++) {
		const struct operation *operation = cycle->operations[i];

		add_span(loops, (struct span){ operation->address, operation_end(operation) });
		if (operation->kind == OPERATION_PAUSE && operation->target)
			add_span(loops, pause_helper(loops, operation->target));
		/* The loop may have other ways round. */
		if (operation->kind == OPERATION_BRANCH)
			add_start(loops, operation->address);
	}
}

/* As in `while (!try_pop(queue)) pause();`, or a spin that counts its turns in memory. */
static bool is_retry(const struct cycle *cycle)
{
	unsigned int branches = 0, others = 0;

	for (unsigned int i = 0; i < cycle->length; i++) {
		branches += cycle->operations[i]->kind == OPERATION_BRANCH;
		others += !cycle_may_wait_with(cycle->operations[i]);
	}
	return branches && others == 1;
}

static void judge(struct search *search)
{
	const struct cycle *cycle = &search->path;

	if (!(search->is_for_retry ? is_retry(cycle) : cycle_only_waits(cycle)) ||
	    is_part_of_work(search->loops, cycle))
		return;
	add_cycle(search->loops, cycle);
	search->has_found = true;
}

static void extend(struct search *search, uint64_t offset)
{
	struct cycle *path = &search->path;
	const struct operation *operation;
	uint64_t next[2];

	for (unsigned int i = 0; i < path->length; i++) {
		if (path->operations[i]->address != offset)
			continue;
		if (!i)
			judge(search);
		return;
	}
	if (path->length == (search->is_for_retry ? MAX_RETRY_LENGTH : MAX_SPIN_LENGTH) ||
	    search->steps++ >= MAX_STEPS)
		return;
	operation = operation_at(search->loops, offset);
	if (operation->kind == OPERATION_PAUSE)
		add_start(search->loops, offset);
	if (!search->is_for_retry && !cycle_may_wait_with(operation))
		return;
	path->operations[path->length++] = operation;
	for (unsigned int i = list_successors(operation, next); i--;)
		extend(search, next[i]);
	path->length--;
}

static void search_from(struct spin_loops *loops, uint64_t offset)
{
	struct search search = { .loops = loops };

	extend(&search, offset);
	/* Only as a last resort, or the outer loop of a worker would pass for one. */
	if (!search.has_found && operation_at(loops, offset)->kind == OPERATION_PAUSE) {
		search = (struct search){ .loops = loops, .is_for_retry = true };
		extend(&search, offset);
	}
}

static void begin_look(struct spin_loops *loops, int fd)
{
	loops->fd = fd;
	loops->buffered = (struct span){ 0 };
	loops->nr_starts = 0;
	if (g_hash_table_size(loops->operations) > MAX_REMEMBERED)
		g_hash_table_remove_all(loops->operations);
	if (g_hash_table_size(loops->searched) > MAX_REMEMBERED)
		g_hash_table_remove_all(loops->searched);
}

static void search_starts(struct spin_loops *loops)
{
	for (unsigned int i = 0; i < loops->nr_starts; i++)
		search_from(loops, loops->starts[i]);
}

bool spin_loops_look_at(struct spin_loops *loops, int fd, uint64_t offset)
{
	if (fd >= 0 && !g_hash_table_contains(loops->searched, GSIZE_TO_POINTER(offset))) {
		begin_look(loops, fd);
		add_start(loops, offset);
		/* A pause is slow, so most samples come just after it. */
		if (has_code(loops, offset - sizeof(pause_code), pause_code, sizeof(pause_code)))
			add_start(loops, offset - sizeof(pause_code));
		search_starts(loops);
	}
	return is_known(loops, offset);
}

/* The C library's function, whose return from the kernel may take a good part of the time. */
static void add_yield_function(struct spin_loops *loops, uint64_t end)
{
	struct span span = { end - sizeof(yield_code), end };

	if (!has_code(loops, span.start, yield_code, sizeof(yield_code)))
		return;
	for (unsigned int i = 0; i < MAX_HELPER_LENGTH; i++) {
		struct operation operation = decode(loops, span.end);

		span.end = operation_end(&operation);
		if (operation.kind == OPERATION_STOP)
			add_span(loops, span);
		if (!cycle_may_wait_with(&operation) || operation.kind == OPERATION_JUMP)
			return;
	}
}

void spin_loops_note_yield(struct spin_loops *loops, int fd, uint64_t end)
{
	if (fd < 0 || g_hash_table_size(loops->yields) >= MAX_REMEMBERED ||
	    !g_hash_table_add(loops->yields, GSIZE_TO_POINTER(end)))
		return;
	begin_look(loops, fd);
	/* Where the call begins isn't known, and it may have been taken for any other. */
	for (uint64_t size = 1; size <= OPERATION_MAX_SIZE; size++) {
		g_hash_table_remove(loops->operations, GSIZE_TO_POINTER(end - size));
		g_hash_table_remove(loops->searched, GSIZE_TO_POINTER(end - size));
	}
	g_hash_table_remove(loops->searched, GSIZE_TO_POINTER(end));
	add_yield_function(loops, end);
	add_start(loops, end);
	search_starts(loops);
}

const GArray *spin_loops_spans(const struct spin_loops *loops)
{
	return loops->spans;
}

unsigned int spin_loops_version(const struct spin_loops *loops)
{
	return loops->version;
}
