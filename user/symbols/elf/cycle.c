// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf/cycle.h"

#include <glib.h>

/* In instructions, with room for unoptimised code. */
#define MAX_POLL_LENGTH		28
#define MAX_DELAY_LENGTH	16

/*
 * A variable is a register or a local. A value's sources are a set of the variables, as they were
 * when the turn began, and of the three bits below.
 */
#define MAX_LOCALS	32
#define NR_VARIABLES	(NR_REGISTERS + MAX_LOCALS)
#define VARIABLE(i)	(1ULL << (i))
#define LOCALS		(VARIABLE(NR_VARIABLES) - VARIABLE(NR_REGISTERS))
#define FROM_MEMORY	VARIABLE(NR_VARIABLES)		/* other than a local */
#define FROM_ATOMIC	VARIABLE(NR_VARIABLES + 1)
#define FROM_MIX	VARIABLE(NR_VARIABLES + 2)

/* Numbers them as they are met. Those for which there is no room share the last number. */
struct locals {
	unsigned int count;
	const struct operation *first_use[MAX_LOCALS];
};

struct data_flow {
	struct locals *locals;
	uint64_t sources[NR_VARIABLES];
	uint64_t written;
	uint64_t carried;	/* the variables that depend on their own values in earlier turns */
};

static uint64_t local_of(struct locals *locals, const struct operation *operation)
{
	unsigned int i = 0;

	if (!operation->is_local)
		return 0;
	while (i < locals->count && (locals->first_use[i]->displacement != operation->displacement ||
				     locals->first_use[i]->addressed_by != operation->addressed_by))
		i++;
	if (i == locals->count && i < MAX_LOCALS)
		locals->first_use[locals->count++] = operation;
	return VARIABLE(NR_REGISTERS + MIN(i, MAX_LOCALS - 1));
}

static uint64_t sources_of(const struct data_flow *flow, uint64_t variables)
{
	uint64_t sources = 0;

	for (variables &= VARIABLE(NR_VARIABLES) - 1; variables; variables &= variables - 1)
		sources |= flow->sources[__builtin_ctzll(variables)];
	return sources;
}

static bool is_atomic(const struct operation *operation)
{
	return operation->kind == OPERATION_EXCHANGE || operation->kind == OPERATION_CAS ||
	       operation->kind == OPERATION_ATOMIC;
}

static void run(struct data_flow *flow, const struct operation *operation)
{
	uint64_t local = local_of(flow->locals, operation), written = operation->writes;
	uint64_t sources = operation->kind == OPERATION_MIX ? FROM_MIX : 0;

	if (is_atomic(operation)) {
		sources = FROM_MEMORY | FROM_ATOMIC;
	} else {
		sources |= sources_of(flow, operation->reads);
		written |= operation->stores ? local : 0;
		if (operation->loads)
			sources |= local ? sources_of(flow, local) :
					   FROM_MEMORY | sources_of(flow, operation->addressed_by);
	}
	flow->written |= written;
	for (; written; written &= written - 1)
		flow->sources[__builtin_ctzll(written)] = sources;
}

/* Leaves @flow as it is at the start of a turn, after any number of them. */
static void trace(struct data_flow *flow, const struct cycle *cycle, struct locals *locals)
{
	*flow = (struct data_flow){ .locals = locals };
	for (unsigned int i = 0; i < NR_VARIABLES; i++)
		flow->sources[i] = VARIABLE(i);
	for (unsigned int i = 0; i < cycle->length; i++)
		run(flow, cycle->operations[i]);
	for (uint64_t left = flow->written; left; left &= left - 1) {
		uint64_t *sources = &flow->sources[__builtin_ctzll(left)], before;

		do {
			before = *sources;
			*sources |= sources_of(flow, before);
		} while (*sources != before);
		flow->carried |= *sources & left & -left;
	}
}

static bool has_pause(const struct cycle *cycle)
{
	for (unsigned int i = 0; i < cycle->length; i++)
		if (cycle->operations[i]->kind == OPERATION_PAUSE)
			return true;
	return false;
}

bool cycle_may_wait_with(const struct operation *operation)
{
	return operation->kind != OPERATION_STOP && operation->kind != OPERATION_CALL &&
	       operation->kind != OPERATION_OTHER &&
	       (!operation->stores || operation->is_local || is_atomic(operation));
}

/* An attempt to take a lock stores a fixed value. An update stores what it has computed. */
static bool tries_a_lock(const struct data_flow *flow, const struct operation *atomic, bool pauses)
{
	uint64_t stored = sources_of(flow, atomic->reads), changing = FROM_MEMORY | flow->carried;

	if (atomic->kind == OPERATION_ATOMIC)
		return pauses;
	if (atomic->kind == OPERATION_EXCHANGE)
		return !(stored & flow->carried);
	return !(stored & changing) &&
	       (pauses || !(sources_of(flow, REGISTER_RAX) & (changing | LOCALS)));
}

/* What the branches of a cycle test. */
struct tests {
	uint64_t polled;	/* the sources of those that are the same in every turn */
	bool has_constant;	/* one of them can't be changed by another thread either */
};

/* Runs one more turn. False if it does what no wait would. */
static bool list_tests(struct data_flow *flow, const struct cycle *cycle, struct tests *tests)
{
	bool pauses = has_pause(cycle);
	unsigned int atomics = 0;

	for (unsigned int i = 0; i < cycle->length; i++) {
		const struct operation *operation = cycle->operations[i];
		uint64_t read = sources_of(flow, operation->reads);

		if (!cycle_may_wait_with(operation) ||
		    (sources_of(flow, operation->addressed_by) & flow->carried))
			return false;
		if (is_atomic(operation) && (atomics++ || !tries_a_lock(flow, operation, pauses)))
			return false;
		if (operation->kind == OPERATION_BRANCH && !(read & flow->carried)) {
			tests->polled |= read;
			tests->has_constant |= !(read & FROM_MEMORY);
		}
		run(flow, operation);
	}
	return !atomics || (tests->polled & FROM_ATOMIC);
}

bool cycle_only_waits(const struct cycle *cycle)
{
	struct locals locals = { 0 };
	struct tests tests = { 0 };
	struct data_flow flow;
	uint64_t state;
	bool counts;

	trace(&flow, cycle, &locals);
	state = sources_of(&flow, flow.carried);
	counts = __builtin_popcountll(flow.carried) <= 1 && !(state & (FROM_MEMORY | FROM_MIX));
	if (!list_tests(&flow, cycle, &tests))
		return false;
	if (has_pause(cycle))
		return (tests.polled & FROM_MEMORY) ? !(state & FROM_MEMORY) :
						      counts && cycle->length <= MAX_DELAY_LENGTH;
	if (cycle->length > MAX_POLL_LENGTH || !counts)
		return false;
	if (tests.polled & FROM_MEMORY)
		return !tests.has_constant;
	/* With no state, only another thread can end it, even if the flag is on this one's stack. */
	return !flow.carried && (tests.polled & LOCALS & ~flow.written);
}

static bool has_effect(const struct cycle *cycle)
{
	for (unsigned int i = 0; i < cycle->length; i++)
		if (!cycle_may_wait_with(cycle->operations[i]))
			return true;
	return false;
}

/* Which variable holds a counter depends on where in the turn one looks. */
static struct cycle rotate(const struct cycle *cycle, const struct operation *first)
{
	struct cycle rotated = { .length = cycle->length };
	unsigned int start = 0;

	while (cycle->operations[start] != first)
		start++;
	for (unsigned int i = 0; i < cycle->length; i++)
		rotated.operations[i] = cycle->operations[(start + i) % cycle->length];
	return rotated;
}

bool cycle_is_part_of_work(const struct cycle *cycle, const struct cycle *other)
{
	struct cycle aligned = rotate(cycle, other->operations[0]);
	struct data_flow theirs, ours;
	struct locals locals = { 0 };

	if (has_pause(other))
		return false;
	trace(&theirs, other, &locals);
	trace(&ours, &aligned, &locals);
	if (!has_pause(cycle) && (theirs.carried & ours.carried) && has_effect(other))
		return true;
	return sources_of(&theirs, other->operations[0]->reads) & theirs.carried & ours.written &
	       ~ours.carried;
}
