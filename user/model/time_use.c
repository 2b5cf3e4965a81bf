// SPDX-License-Identifier: GPL-2.0

#include "model/time_use.h"

#include <stdlib.h>

/* Two targets are the same to an experiment if each has this share of the other's time. */
#define SAME_SHARE		0.99

/* With fewer samples, a target may be all in one callee by chance. */
#define MIN_WRAPPER_SAMPLES	5
#define MIN_SAME_SAMPLES	50

/* A few samples of a spin loop's line are in its way in and out. */
#define ONLY_SPINS_SHARE	0.98
#define MIN_SPIN_SAMPLES	100

/* How far beneath a target its likeness is sought, and for how many of a stack's targets. */
#define REACH			64
#define MAX_POLLED		512

/* From the start of a thread to its loop. */
#define MAX_START_FRAMES 4

/* Finds the candidate that has most of the weight, if any has (Boyer and Moore's vote). */
struct vote {
	uint32_t candidate;
	double lead;
	double weight;		/* the candidate's, from a second pass */
};

struct evidence {
	bool in_scope;
	bool has_lines;

	double in_thread;	/* samples, in the thread at hand */
	double paired;		/* those whose thread has others */
	double alike;		/* and how many of them would meet the target in another */
	double prevailing;	/* those in threads where it has most of the samples in scope */

	struct vote explainer;
	struct vote main_part;	/* of a handler */
	struct vote twin;
};

struct survey {
	const struct call_tree *tree;
	struct stack_index *index;
	const struct target_table *targets;
	struct time_use *uses;
	struct evidence *evidence;
	double deep_ns;		/* any caller may have been on these stacks, unseen */
};

static int by_thread(const void *left, const void *right)
{
	const struct call_count *a = left, *b = right;

	return (a->thread > b->thread) - (a->thread < b->thread);
}

static void add_time(struct survey *survey, struct stack stack, const struct call_count *count)
{
	double cpu_ns = stack.wait ? 0 : (double)count->ns;

	survey->deep_ns += stack.flags & FRAME_DEEP ? (double)count->ns : 0;
	for (uint32_t i = 0; i < stack.count; i++) {
		struct time_use *use = &survey->uses[stack.entries[i].target];

		use->samples += (double)count->samples;
		use->total_ns += (double)count->ns;
		use->self_ns += stack.entries[i].is_self ? (double)count->ns : 0;
		use->kernel_ns += stack.in_kernel ? (double)count->ns : 0;
		use->cpu_ns += cpu_ns;
		use->self_cpu_ns += stack.entries[i].is_self ? cpu_ns : 0;
		survey->evidence[stack.entries[i].target].in_scope |= stack.entries[i].in_scope;
	}
}

/* Shares of a thread are taken over pairs of samples, so that one with few can't bias them. */
static void add_thread(struct survey *survey, const struct call_count *counts, size_t nr_counts)
{
	g_autoptr(GPtrArray) met = g_ptr_array_new();
	double samples = 0, in_scope = 0;

	for (size_t i = 0; i < nr_counts; i++) {
		struct stack stack = stack_index_list(survey->index, counts[i].node);

		if (!wait_is_in_call(stack.wait))
			continue;
		add_time(survey, stack, &counts[i]);
		if (stack.flags & (FRAME_SOFTIRQ | FRAME_CUT) || !counts[i].samples)
			continue;
		samples += (double)counts[i].samples;
		in_scope += stack.flags & FRAME_IN_SCOPE ? (double)counts[i].samples : 0;
		for (uint32_t j = 0; j < stack.count; j++) {
			struct evidence *evidence = &survey->evidence[stack.entries[j].target];

			if (evidence->in_thread <= 0)
				g_ptr_array_add(met, evidence);
			evidence->in_thread += (double)counts[i].samples;
		}
	}
	for (unsigned int i = 0; i < met->len; i++) {
		struct evidence *evidence = met->pdata[i];
		double own = evidence->in_thread;

		evidence->paired += samples > 1 ? own : 0;
		evidence->alike += samples > 1 ? own * (own - 1) / (samples - 1) : 0;
		evidence->prevailing += 2 * own > in_scope ? own : 0;
		evidence->in_thread = 0;
	}
}

static void add_threads(struct survey *survey)
{
	size_t nr_counts = call_tree_size(survey->tree).counts, first = 0;
	g_autofree struct call_count *counts = g_memdup2(call_tree_counts(survey->tree),
							 nr_counts * sizeof(*counts));

	if (nr_counts)
		qsort(counts, nr_counts, sizeof(*counts), by_thread);
	for (size_t end = 1; end <= nr_counts; end++) {
		if (end < nr_counts && counts[end].thread == counts[first].thread)
			continue;
		add_thread(survey, counts + first, end - first);
		first = end;
	}
}

/*
 * Code that does the work itself is no loop. But if it fills its thread, its lines are the answer,
 * and main's say all that there is.
 */
static void judge_loop(struct survey *survey, uint32_t number)
{
	const struct target *target = target_table_at(survey->targets, number);
	const struct evidence *evidence = &survey->evidence[number];
	struct time_use *use = &survey->uses[number];
	bool is_main = target->kind == TARGET_FUNCTION && g_str_has_suffix(target->name, ":main") &&
		       !g_str_has_suffix(target->name, "::main");
	bool fills_thread = evidence->paired > 0 &&
			    evidence->alike >= TIME_USE_EXPLAINS * evidence->paired;

	if (!evidence->in_scope || !(is_main || fills_thread))
		return;
	use->is_loop = 2 * use->self_ns < use->total_ns || (is_main && evidence->has_lines);
	use->is_wrapper = !use->is_loop && evidence->has_lines;
}

static void find_loops(struct survey *survey)
{
	uint32_t count = target_table_size(survey->targets);

	for (uint32_t i = 0; i < count; i++) {
		uint32_t function = stack_index_function_of(survey->index, i);

		if (function != NO_TARGET && survey->evidence[i].in_scope)
			survey->evidence[function].has_lines = true;
	}
	for (uint32_t i = 0; i < count; i++)
		judge_loop(survey, i);
}

static void cast(struct vote *vote, uint32_t candidate, double weight)
{
	vote->lead += candidate == vote->candidate ? weight : -weight;
	if (vote->lead < 0)
		*vote = (struct vote){ candidate, -vote->lead, 0 };
}

static void recount(struct vote *vote, uint32_t candidate, double weight)
{
	vote->weight += candidate == vote->candidate ? weight : 0;
}

static bool are_alike(const struct time_use *a, const struct time_use *b)
{
	return MIN(a->total_ns, b->total_ns) >= SAME_SHARE * MAX(a->total_ns, b->total_ns);
}

/*
 * Beneath entry @at: the nearest that is large enough to explain it, and the deepest of its size.
 */
static void nominate(const struct survey *survey, struct stack stack, uint32_t at,
		     uint32_t *explainer, uint32_t *twin)
{
	const struct time_use *own = &survey->uses[stack.entries[at].target];

	*explainer = *twin = NO_TARGET;
	for (uint32_t i = at - MIN(at, REACH); i < at; i++) {
		uint32_t number = stack.entries[i].target;
		const struct time_use *other = &survey->uses[number];

		if (other->total_ns < TIME_USE_EXPLAINS * own->total_ns ||
		    !stack.entries[i].in_scope)
			continue;
		if (!other->is_loop)
			*explainer = number;
		if (*twin == NO_TARGET && are_alike(own, other))
			*twin = number;
	}
}

static enum target_kind kind_of(const struct survey *survey, struct stack_entry entry)
{
	return target_table_at(survey->targets, entry.target)->kind;
}

/*
 * How many of the innermost entries a framework has called. A thread's start calls its loop too, but
 * that is the outermost code in scope, with only a few frames above it.
 */
static uint32_t count_called_back(const struct survey *survey, struct stack stack)
{
	bool caller_is_foreign = false, is_outermost = true;
	unsigned int depth = 0;

	for (uint32_t i = stack.count; i--;) {
		struct stack_entry entry = stack.entries[i];
		enum target_kind kind = kind_of(survey, entry);

		if (kind != TARGET_FUNCTION && kind != TARGET_BINARIES)
			continue;
		if (caller_is_foreign && entry.in_scope &&
		    !(is_outermost && survey->uses[entry.target].is_loop))
			return i + 1;
		caller_is_foreign = !entry.in_scope;
		is_outermost &= !entry.in_scope && ++depth <= MAX_START_FRAMES;
	}
	return 0;
}

/*
 * Where a framework has the loop, a handler that does most of the program's work says as little as
 * main would. This is the deepest function beneath entry @at that may have most of that work in turn.
 */
static uint32_t nominate_main_part(const struct survey *survey, struct stack stack, uint32_t at)
{
	uint32_t handler = stack.entries[at].target;
	const struct time_use *own = &survey->uses[handler];

	if (2 * survey->evidence[handler].prevailing <= own->samples)
		return NO_TARGET;
	for (uint32_t i = at - MIN(at, REACH); i < at; i++) {
		struct stack_entry entry = stack.entries[i];
		const struct time_use *other = &survey->uses[entry.target];

		if (entry.in_scope && !other->is_loop && 2 * other->total_ns > own->total_ns &&
		    kind_of(survey, entry) == TARGET_FUNCTION)
			return entry.target;
	}
	return NO_TARGET;
}

static void poll_stacks(struct survey *survey,
			void (*take)(struct vote *vote, uint32_t candidate, double weight))
{
	const struct call_count *counts = call_tree_counts(survey->tree);
	uint32_t nr_counts = call_tree_size(survey->tree).counts;

	for (uint32_t i = 0; i < nr_counts; i++) {
		struct stack stack = stack_index_list(survey->index, counts[i].node);
		uint32_t nr_called_back;

		if (!wait_is_in_call(stack.wait))
			continue;
		nr_called_back = count_called_back(survey, stack);
		for (uint32_t at = 0; at < MIN(stack.count, MAX_POLLED); at++) {
			uint32_t number = stack.entries[at].target, explainer, twin;

			if (!stack.entries[at].in_scope ||
			    survey->uses[number].samples < MIN_WRAPPER_SAMPLES)
				continue;
			nominate(survey, stack, at, &explainer, &twin);
			take(&survey->evidence[number].explainer, explainer, (double)counts[i].ns);
			take(&survey->evidence[number].twin, twin, (double)counts[i].ns);
			take(&survey->evidence[number].main_part,
			     at < nr_called_back ? nominate_main_part(survey, stack, at) : NO_TARGET,
			     (double)counts[i].ns);
		}
	}
}

static bool wins(const struct vote *vote, double needed)
{
	return vote->candidate != NO_TARGET && vote->weight > 0 && vote->weight >= needed;
}

static int largest_first(const void *left, const void *right, void *data)
{
	const struct time_use *uses = data;
	double a = uses[*(const uint32_t *)left].total_ns;
	double b = uses[*(const uint32_t *)right].total_ns;

	return (a < b) - (a > b);
}

/* A target that stands for others stands for itself, so that small differences can't add up. */
static void link_twins(struct survey *survey, GArray *numbers)
{
	g_autofree bool *stands = g_new0(bool, target_table_size(survey->targets));

	g_array_sort_with_data(numbers, largest_first, survey->uses);
	for (unsigned int i = 0; i < numbers->len; i++) {
		uint32_t number = g_array_index(numbers, uint32_t, i);
		uint32_t twin = survey->evidence[number].twin.candidate;

		if (survey->uses[twin].same_as != NO_TARGET)
			twin = survey->uses[twin].same_as;
		if (stands[number] || twin == number ||
		    !are_alike(&survey->uses[number], &survey->uses[twin]))
			continue;
		survey->uses[number].same_as = twin;
		stands[twin] = true;
	}
}

static void find_wrappers(struct survey *survey)
{
	g_autoptr(GArray) twinned = g_array_new(FALSE, FALSE, sizeof(uint32_t));

	poll_stacks(survey, cast);
	poll_stacks(survey, recount);
	for (uint32_t i = 0; i < target_table_size(survey->targets); i++) {
		const struct evidence *evidence = &survey->evidence[i];
		struct time_use *use = &survey->uses[i];

		use->is_wrapper |= wins(&evidence->explainer, TIME_USE_EXPLAINS * use->total_ns) ||
				   wins(&evidence->main_part, use->total_ns / 2);
		use->same_as = NO_TARGET;
		if (use->samples >= MIN_SAME_SAMPLES &&
		    wins(&evidence->twin, SAME_SHARE * (use->total_ns + survey->deep_ns)))
			g_array_append_val(twinned, i);
	}
	link_twins(survey, twinned);
}

struct time_use *time_use_measure(const struct call_tree *tree, struct stack_index *index)
{
	const struct target_table *targets = stack_index_targets(index);
	struct survey survey = {
		.tree = tree,
		.index = index,
		.targets = targets,
		.uses = g_new0(struct time_use, target_table_size(targets)),
		.evidence = g_new0(struct evidence, target_table_size(targets)),
	};

	add_threads(&survey);
	find_loops(&survey);
	find_wrappers(&survey);
	g_free(survey.evidence);
	return survey.uses;
}

bool time_use_only_spins(const struct call_tree *tree, struct stack_index *index,
			 const struct target *target)
{
	const struct call_count *counts = call_tree_counts(tree);
	uint32_t nr_counts = call_tree_size(tree).counts, number = stack_index_add(index, target);
	double spinning = 0, working = 0;

	for (uint32_t i = 0; i < nr_counts; i++) {
		struct stack stack = stack_index_list(index, counts[i].node);

		for (uint32_t j = 0; j < stack.count; j++) {
			if (stack.entries[j].target != number)
				continue;
			spinning += stack.is_spinning ? (double)counts[i].samples : 0;
			working += wait_is_in_call(stack.wait) ? (double)counts[i].samples : 0;
		}
	}
	return spinning >= MIN_SPIN_SAMPLES && spinning >= ONLY_SPINS_SHARE * (spinning + working);
}
