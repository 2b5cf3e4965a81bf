// SPDX-License-Identifier: GPL-2.0
/*
 * Two instructions are twins if they do the same for the same column of the source. A macro has
 * twins too, so they show a repeat only if one can run without a probe, or a loop's counter steps
 * between them.
 */
#include "symbols/dwarf/miscount.h"

#include <dwarf.h>
#include <string.h>

#include "symbols/dwarf/counter.h"
#include "symbols/dwarf/die.h"
#include "symbols/elf/routine.h"
#include "symbols/sorted.h"

/* For each copy, since each pair costs a walk of the function. */
#define MAX_PAIRS 32

/* Where an instruction came from. */
struct origin {
	const struct instance *instance;
	const struct row *row;
};

struct miscount_finder {
	const struct unit *unit;
	const struct inline_tree *tree;
	const struct instance *function;
	GArray *routine;
	struct origin *origins;		/* of each of those instructions */
	uint64_t bias;			/* an address less its offset */
};

/* An instruction of the copy. Twins are equal in all but @number. */
struct deed {
	uint64_t instance;
	uint64_t place;		/* its line and column */
	uint64_t action;	/* a call's target, 0 for any store, or else the opcode */
	unsigned int number;
};

struct miscount_finder *miscount_finder_new(const struct unit *unit, const struct inline_tree *tree)
{
	struct miscount_finder *finder = g_new0(struct miscount_finder, 1);

	finder->unit = unit;
	finder->tree = tree;
	return finder;
}

static void forget_function(struct miscount_finder *finder)
{
	g_clear_pointer(&finder->routine, g_array_unref);
	g_clear_pointer(&finder->origins, g_free);
}

void miscount_finder_free(struct miscount_finder *finder)
{
	forget_function(finder);
	g_free(finder);
}

/* Other compilers, such as Go's, don't unroll, and give no columns to tell twins by. */
static bool may_repeat(Dwarf_Die function)
{
	const char *producer = NULL;
	Dwarf_Die unit;

	if (dwarf_diecu(&function, &unit, NULL, NULL))
		producer = die_text(unit, DW_AT_producer);
	return producer && (g_str_has_prefix(producer, "GNU ") || strstr(producer, "clang"));
}

static void read_function(struct miscount_finder *finder, const struct instance *function)
{
	Dwarf_Addr base, start = 0, end;
	Dwarf_Die die = function->die;
	struct span span = { 0 };

	forget_function(finder);
	finder->function = function;
	if (may_repeat(die) && dwarf_ranges(&die, 0, &base, &start, &end) > 0 &&
	    !object_code_span(finder->unit->object, start, end - start, &span))
		span = (struct span){ 0 };
	finder->bias = start - span.start;
	finder->routine = routine_read(finder->unit->object, span);
	finder->origins = g_new(struct origin, finder->routine->len);
	for (unsigned int i = 0; i < finder->routine->len; i++) {
		uint64_t offset = routine_at(finder->routine, i)->address;

		finder->origins[i] = (struct origin){
			inline_tree_at(finder->tree, offset), unit_row_at(finder->unit, offset),
		};
	}
}

static bool is_part_of(const struct point_copy *copy, struct origin origin)
{
	const struct instance *call = origin.instance;

	if (!origin.row)
		return false;
	if (call == copy->host)
		return !copy->callee && origin.row->line == copy->line &&
		       origin.row->file == copy->file;
	while (call && call->caller != copy->host)
		call = call->caller;
	if (!call || copy->callee)
		return call && call == copy->callee;
	return call->call_line == copy->line && call->call_file == copy->file;
}

static Dwarf_Addr address_of(const struct miscount_finder *finder, unsigned int number)
{
	return routine_at(finder->routine, number)->address + finder->bias;
}

static struct deed deed_of(const struct miscount_finder *finder, unsigned int number, uint64_t action)
{
	const struct origin *origin = &finder->origins[number];
	Dwarf_Die unit = finder->unit->die;
	int column = 0;

	dwarf_linecol(dwarf_getsrc_die(&unit, address_of(finder, number)), &column);
	return (struct deed){
		origin->instance->number, (uint64_t)origin->row->line << 32 | (uint32_t)column,
		action, number,
	};
}

static int compare_twins(const struct deed *a, const struct deed *b)
{
	return compare_numbers(a->instance, b->instance) ?: compare_numbers(a->place, b->place) ?:
	       compare_numbers(a->action, b->action);
}

static int compare_deeds(const void *left, const void *right)
{
	const struct deed *a = left, *b = right;

	return compare_twins(a, b) ?: compare_numbers(a->number, b->number);
}

static bool is_effect(const struct operation *operation)
{
	return operation->kind == OPERATION_CALL || (operation->stores && !operation->is_local);
}

/* The calls and stores among @own. Arithmetic is scattered more freely, so it is the last resort. */
static GArray *list_deeds(const struct miscount_finder *finder, const GArray *own)
{
	g_autoptr(GArray) effects = g_array_new(false, false, sizeof(struct deed));
	g_autoptr(GArray) sums = g_array_new(false, false, sizeof(struct deed));

	for (unsigned int i = 0; i < own->len; i++) {
		unsigned int number = g_array_index(own, unsigned int, i);
		const struct operation *next = routine_at(finder->routine, number);
		struct deed deed = deed_of(finder, number, next->opcode);

		if (is_effect(next)) {
			deed.action = next->kind == OPERATION_CALL ? next->target + 1 : 0;
			g_array_append_val(effects, deed);
		} else if (next->kind == OPERATION_OTHER ||
			   ((next->writes & REGISTER_FLAGS) && (next->writes & next->reads))) {
			g_array_append_val(sums, deed);
		}
	}
	g_array_sort(effects->len ? effects : sums, compare_deeds);
	return g_array_ref(effects->len ? effects : sums);
}

/* The passes of a loop within the point are no visits to it. */
static bool has_own_loop(const struct miscount_finder *finder, const GArray *own)
{
	for (unsigned int i = 0; i < own->len; i++) {
		const struct operation *jump =
			routine_at(finder->routine, g_array_index(own, unsigned int, i));

		if ((jump->kind == OPERATION_BRANCH || jump->kind == OPERATION_JUMP) &&
		    jump->target <= jump->address &&
		    jump->target >= routine_at(finder->routine, *(unsigned int *)own->data)->address)
			return true;
	}
	return false;
}

static bool is_vectorised(const struct miscount_finder *finder, const struct point_copy *copy,
			  const GArray *own)
{
	for (unsigned int i = 0; i < own->len; i++) {
		unsigned int number = g_array_index(own, unsigned int, i);
		int end = routine_at(finder->routine, number)->is_packed ?
			  routine_vector_loop(finder->routine, number) : -1;

		if (end >= 0 && !is_part_of(copy, finder->origins[end]))
			return true;
	}
	return false;
}

static bool reaches(const struct miscount_finder *finder, unsigned int from, unsigned int to,
		    GArray *sites)
{
	g_autofree bool *reached = routine_reach(finder->routine, from, sites);

	return reached[to];
}

static bool is_repeated(const struct miscount_finder *finder, const struct point_copy *copy,
			const GArray *own, GArray *sites)
{
	g_autoptr(GArray) deeds = list_deeds(finder, own);
	bool loops = has_own_loop(finder, own);
	unsigned int pairs = 0;

	for (unsigned int i = 1; i < deeds->len && pairs < MAX_PAIRS; i++) {
		const struct deed *later = &g_array_index(deeds, struct deed, i);
		const struct deed *earlier = later - 1;

		if (compare_twins(earlier, later))
			continue;
		pairs++;
		if (reaches(finder, 0, later->number, sites))
			return true;
		if (!loops && (reaches(finder, later->number, later->number, sites) ||
			       counter_steps(copy->host, copy->line,
					     address_of(finder, earlier->number),
					     address_of(finder, later->number))))
			return true;
	}
	return false;
}

/* The numbers of @copy's instructions. */
static GArray *list_own(struct miscount_finder *finder, const struct point_copy *copy)
{
	GArray *own = g_array_new(false, false, sizeof(unsigned int));

	if (finder->function != copy->host->function)
		read_function(finder, copy->host->function);
	for (unsigned int i = 0; i < finder->routine->len; i++) {
		if (is_part_of(copy, finder->origins[i]))
			g_array_append_val(own, i);
	}
	return own;
}

static bool is_tail_call(const struct miscount_finder *finder, const struct operation *jump)
{
	return jump->kind == OPERATION_JUMP &&
	       (jump->target < finder->function->entry.start ||
		jump->target >= finder->function->entry.end);
}

bool miscount_has_effect(struct miscount_finder *finder, const struct point_copy *copy)
{
	g_autoptr(GArray) own = list_own(finder, copy);

	for (unsigned int i = 0; i < own->len; i++) {
		const struct operation *next =
			routine_at(finder->routine, g_array_index(own, unsigned int, i));

		if (is_effect(next) || is_tail_call(finder, next))
			return true;
	}
	return false;
}

enum miscount miscount_find(struct miscount_finder *finder, const struct point_copy *copy,
			    GArray *sites)
{
	g_autoptr(GArray) own = list_own(finder, copy);

	if (is_vectorised(finder, copy, own))
		return MISCOUNT_VECTORISED;
	return !copy->has_marks && is_repeated(finder, copy, own, sites) ? MISCOUNT_REPEATED :
									   MISCOUNT_NONE;
}
