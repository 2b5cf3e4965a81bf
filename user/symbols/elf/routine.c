// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf/routine.h"

#include <unistd.h>

#include "symbols/sorted.h"

#define MAX_BYTES	(1 << 20)
#define MAX_TIGHT_LOOP	256

GArray *routine_read(const struct object *object, struct span span)
{
	GArray *routine = g_array_new(false, false, sizeof(struct operation));
	size_t wanted = MIN(span.end - span.start, MAX_BYTES);
	g_autofree uint8_t *code = g_malloc(wanted);
	ssize_t size = pread(object_fd(object), code, wanted, (off_t)span.start);
	struct operation_decoder *decoder = operation_decoder_new();

	for (ssize_t at = 0; at < size;) {
		struct operation next = operation_decode(decoder, code + at, (size_t)(size - at),
							 span.start + (uint64_t)at);

		if (!next.size)
			break;
		g_array_append_val(routine, next);
		at += next.size;
	}
	operation_decoder_free(decoder);
	return routine;
}

/* The number of the instruction that @jump goes to, or -1. */
static int target_of(GArray *routine, const struct operation *jump)
{
	int i;

	if (jump->kind != OPERATION_JUMP && jump->kind != OPERATION_BRANCH)
		return -1;
	i = sorted_find(routine, jump->target);
	return i >= 0 && routine_at(routine, i)->address == jump->target ? i : -1;
}

/* A call that never returns is followed by code that is jumped to, so assume that of each such. */
static bool *find_fallen_into(GArray *routine)
{
	bool *flags = g_new0(bool, routine->len + 1);

	for (unsigned int i = 1; i < routine->len; i++) {
		enum operation_kind before = routine_at(routine, i - 1)->kind;

		flags[i] = before != OPERATION_STOP && before != OPERATION_JUMP;
	}
	for (unsigned int i = 0; i < routine->len; i++) {
		int target = target_of(routine, routine_at(routine, i));

		if (target > (int)i && routine_at(routine, target - 1)->kind == OPERATION_CALL)
			flags[target] = false;
	}
	return flags;
}

static bool is_among(GArray *offsets, uint64_t offset)
{
	int i = sorted_find(offsets, offset);

	return i >= 0 && g_array_index(offsets, uint64_t, i) == offset;
}

bool *routine_reach(GArray *routine, unsigned int from, GArray *barriers)
{
	g_autofree bool *fallen_into = find_fallen_into(routine);
	unsigned int *pending = g_new(unsigned int, routine->len + 1);
	bool *reached = g_new0(bool, routine->len);
	unsigned int count = 0;

	if (!is_among(barriers, routine_at(routine, from)->address))
		pending[count++] = from;
	while (count) {
		unsigned int i = pending[--count];
		int target = target_of(routine, routine_at(routine, i));
		int next[2] = { fallen_into[i + 1] ? (int)i + 1 : -1, target };

		for (size_t j = 0; j < G_N_ELEMENTS(next); j++) {
			if (next[j] < 0 || reached[next[j]] ||
			    is_among(barriers, routine_at(routine, next[j])->address))
				continue;
			reached[next[j]] = true;
			pending[count++] = (unsigned int)next[j];
		}
	}
	g_free(pending);
	return reached;
}

static bool is_straight(const struct operation *operation)
{
	return operation->kind != OPERATION_STOP && operation->kind != OPERATION_JUMP &&
	       operation->kind != OPERATION_BRANCH && operation->kind != OPERATION_CALL;
}

int routine_vector_loop(const GArray *routine, unsigned int i)
{
	unsigned int first = i, last = i;
	const struct operation *branch;

	while (first && i - first < MAX_TIGHT_LOOP && is_straight(routine_at(routine, first - 1)))
		first--;
	while (last + 1 < routine->len && last - i < MAX_TIGHT_LOOP &&
	       is_straight(routine_at(routine, last)))
		last++;
	branch = routine_at(routine, last);
	if (branch->kind != OPERATION_BRANCH || branch->target > routine_at(routine, i)->address ||
	    branch->target < routine_at(routine, first)->address)
		return -1;
	for (; first < last; first++) {
		const struct operation *next = routine_at(routine, first);

		if (next->address >= branch->target && (next->loads || next->stores) && !next->is_wide)
			return -1;
	}
	return (int)last;
}
