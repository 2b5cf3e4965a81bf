// SPDX-License-Identifier: GPL-2.0

#include "analysis/attribution.h"

#include <math.h>

#include "model/time_use.h"

/* Kernel code is named if it is among this many, and has this share of all the time. */
#define MAX_KERNEL_PARTS	5
#define MIN_KERNEL_SHARE	0.002

/* One for each target of the stack index. */
struct record {
	struct attribution attribution;
	bool is_named;		/* by the user, who asked about just that */
	bool is_spin_wait;	/* in some run */
	struct point_set spin_points;	/* of the verdicts on it, or on what it calls */
	struct point_set work_points;	/* that an experiment on it holds for */
	uint32_t binary;	/* the number of its binary, with lines or without */
	double waiting_ns;
	GHashTable *kernel_ns;	/* by the number of the innermost kernel function */
};

struct attributions {
	const struct profile *profile;
	const struct target_table *targets;
	struct record *records;
	uint32_t nr_records;
	uint32_t *numbers;	/* of the records, by the profile's numbers */
	uint32_t *groups;
	bool all_have_trees;
	bool all_are_guided;
	double all_ns;
	struct kernel_use kernel;
};

static void count_charged_samples(struct attributions *all)
{
	const GArray *samples = all->profile->samples;
	double total = 0;

	for (size_t i = 0; i < samples->len; i++) {
		struct count count = g_array_index(samples, struct count, i);

		all->records[all->numbers[count.id]].attribution.sample_share +=
			(double)count.value;
		total += (double)count.value;
	}
	for (uint32_t i = 0; i < all->nr_records; i++) {
		double *share = &all->records[i].attribution.sample_share;

		*share = total > 0 ? *share / total : NAN;
	}
}

static void note_runs(struct attributions *all)
{
	const struct profile *profile = all->profile;

	all->all_have_trees = true;
	all->all_are_guided = true;
	for (size_t r = 0; r < profile->runs->len; r++) {
		const struct run *run = profile_run(profile, r);

		for (uint32_t i = run->experiments.first; i < run->experiments.end; i++) {
			uint32_t number = all->numbers[profile_experiment(profile, i)->target];

			all->records[number].is_named |= run->is_guided;
			all->records[number].attribution.is_tried = true;
		}
		all->all_have_trees &= run->has_tree;
		all->all_are_guided &= run->is_guided;
	}
}

static void add_verdict(struct record *record, const struct spin_verdict *verdict)
{
	record->is_spin_wait = true;
	point_set_join(&record->spin_points, &verdict->points);
}

/* After grouping. @found, by record, is one more than the last run with a verdict on it. */
static void note_work(struct attributions *all, uint32_t run, const uint32_t *found)
{
	const struct profile *profile = all->profile;
	struct index_span own = profile_run(profile, run)->experiments;

	for (uint32_t i = own.first; i < own.end; i++) {
		const struct experiment *experiment = profile_experiment(profile, i);
		uint32_t number = all->numbers[experiment->target];

		if (!experiment->speedup || (found[number] == run + 1 && !experiment->spin_verdict))
			continue;
		for (uint32_t j = experiment->visits.first; j < experiment->visits.end; j++) {
			uint32_t point = g_array_index(profile->visits, struct count, j).id;

			if (!profile_was_waiting(profile, experiment, point))
				point_set_add(&all->records[number].work_points, point);
		}
	}
}

static void note_spin_waits(struct attributions *all)
{
	const struct profile *profile = all->profile;
	const struct spin_verdict *verdicts = (const void *)profile->spin_verdicts->data;
	g_autofree uint32_t *found = g_new0(uint32_t, all->nr_records);
	uint32_t next = 0;

	for (uint32_t run = 0; profile->spin_verdicts->len && run < profile->runs->len; run++) {
		for (; next < profile->spin_verdicts->len && verdicts[next].run == run; next++) {
			uint32_t target = verdicts[next].target;
			uint32_t own = target_table_find(all->targets, profile->targets->pdata[target]);

			add_verdict(&all->records[own], &verdicts[next]);
			add_verdict(&all->records[all->numbers[target]], &verdicts[next]);
			found[all->numbers[target]] = run + 1;
		}
		note_work(all, run, found);
	}
}

static uint32_t stand_in(const struct attributions *all, const struct time_use *uses,
			 uint32_t number)
{
	const struct record *record = &all->records[number];
	uint32_t other = uses[number].same_as;

	/* A user who asks about one target gets one answer. */
	if (other == NO_TARGET || record->is_named ||
	    (all->records[other].is_named && !record->attribution.is_tried))
		return number;
	return other;
}

static void group_alike(struct attributions *all, const struct time_use *uses)
{
	g_autofree uint32_t *firsts = g_new0(uint32_t, all->nr_records);

	for (uint32_t i = 0; i < all->nr_records; i++) {
		struct record *other = &all->records[stand_in(all, uses, i)];
		struct record *own = &all->records[i];

		if (other == own)
			continue;
		other->attribution.same = other->attribution.same ?: g_ptr_array_new();
		g_ptr_array_add(other->attribution.same, &own->attribution);
		own->attribution.same_as = &other->attribution;
	}
	for (uint32_t i = 0; i < all->profile->targets->len; i++) {
		uint32_t number = stand_in(all, uses, all->numbers[i]);

		all->records[number].attribution.is_tried |=
			all->records[all->numbers[i]].attribution.is_tried;
		all->numbers[i] = number;
		firsts[number] = firsts[number] ?: i + 1;
		all->groups[i] = firsts[number] - 1;
	}
}

static void add_kernel_time(GHashTable **times, uint32_t target, uint64_t ns)
{
	void *key = GUINT_TO_POINTER(target);

	*times = *times ?: g_hash_table_new(NULL, NULL);
	ns += GPOINTER_TO_SIZE(g_hash_table_lookup(*times, key));
	g_hash_table_insert(*times, key, GSIZE_TO_POINTER(ns));
}

static int hottest_first(const void *left, const void *right)
{
	const struct kernel_part *a = left, *b = right;

	return (a->share < b->share) - (a->share > b->share) ?:
	       target_compare(a->target, b->target);
}

/* Takes over @times, which may be NULL. */
static GArray *hottest_parts(const struct attributions *all, GHashTable *times, double all_ns)
{
	g_autoptr(GHashTable) taken = times ?: g_hash_table_new(NULL, NULL);
	GArray *parts = g_array_new(FALSE, FALSE, sizeof(struct kernel_part));
	GHashTableIter next;
	void *target, *ns;

	g_hash_table_iter_init(&next, taken);
	while (g_hash_table_iter_next(&next, &target, &ns)) {
		struct kernel_part part = { target_table_at(all->targets, GPOINTER_TO_UINT(target)),
					    (double)GPOINTER_TO_SIZE(ns) / all_ns };

		if (part.share >= MIN_KERNEL_SHARE)
			g_array_append_val(parts, part);
	}
	g_array_sort(parts, hottest_first);
	return g_array_set_size(parts, MIN(parts->len, MAX_KERNEL_PARTS));
}

static void add_stack(struct attributions *all, struct stack stack, uint64_t ns,
		      GHashTable **syscalls)
{
	const struct record *spin_wait = NULL;

	for (uint32_t i = 0; i < stack.count; i++) {
		uint32_t number = stack.entries[i].target;
		struct record *record = &all->records[number];

		record->attribution.in_scope |= stack.entries[i].in_scope;
		record->attribution.wait_ns[stack.wait] += (double)ns;
		if (!wait_is_in_call(stack.wait))
			continue;
		/* A caller of a spin-wait waits too, but its other callees don't. */
		if (record->is_spin_wait) {
			spin_wait = record;
		} else if (spin_wait) {
			record->waiting_ns += (double)ns;
			point_set_join(&record->spin_points, &spin_wait->spin_points);
		}
		if (record->attribution.is_tried && stack.kernel_function != NO_TARGET)
			add_kernel_time(&record->kernel_ns, stack.kernel_function, ns);
		if (stack.in_kernel && record->attribution.target->kind == TARGET_SYSCALL)
			add_kernel_time(syscalls, number, ns);
	}
}

static void add_stacks(struct attributions *all)
{
	const struct call_count *counts = call_tree_counts(all->profile->tree);
	uint32_t nr_counts = call_tree_size(all->profile->tree).counts;
	GHashTable *syscalls = NULL, *functions = NULL;
	double kernel_ns = 0, softirq_ns = 0;

	for (uint32_t i = 0; i < nr_counts; i++) {
		struct stack stack = stack_index_list(all->profile->stacks, counts[i].node);

		add_stack(all, stack, counts[i].ns, &syscalls);
		if (stack.wait)
			continue;
		all->all_ns += (double)counts[i].ns;
		kernel_ns += stack.in_kernel ? (double)counts[i].ns : 0;
		softirq_ns += stack.flags & FRAME_SOFTIRQ ? (double)counts[i].ns : 0;
		if (stack.kernel_function != NO_TARGET)
			add_kernel_time(&functions, stack.kernel_function, counts[i].ns);
	}
	all->all_ns = all->all_ns > 0 ? all->all_ns : NAN;
	all->kernel = (struct kernel_use){ kernel_ns / all->all_ns, softirq_ns / all->all_ns,
					   hottest_parts(all, syscalls, all->all_ns),
					   hottest_parts(all, functions, all->all_ns) };
}

/* A binary that is profiled by line counts as another than the same one by function. */
static uint32_t number_binaries(struct attributions *all)
{
	struct target_table *binaries = target_table_new();
	uint32_t count;

	for (uint32_t i = 0; i < all->nr_records; i++) {
		struct target binary = *all->records[i].attribution.target;

		binary.kind = binary.kind == TARGET_LINE ? TARGET_LINE : TARGET_FUNCTION;
		binary.name = NULL;
		binary.line = 0;
		all->records[i].binary = target_table_add(binaries, &binary);
	}
	count = target_table_size(binaries);
	target_table_free(binaries);
	return count;
}

/* A new array: for each binary, the CPU time of the runs that had it. */
static double *time_binaries(struct attributions *all)
{
	const struct call_count *counts = call_tree_counts(all->profile->tree);
	uint32_t nr_binaries = number_binaries(all);
	g_autofree size_t *last_runs = g_new0(size_t, nr_binaries);
	double *times = g_new0(double, nr_binaries);

	for (size_t run = 1; run <= all->profile->runs->len; run++) {
		struct index_span own = profile_run(all->profile, run - 1)->counts;
		double run_ns = 0;

		for (uint32_t i = own.first; i < own.end; i++)
			if (!stack_index_list(all->profile->stacks, counts[i].node).wait)
				run_ns += (double)counts[i].ns;
		for (uint32_t i = own.first; i < own.end; i++) {
			struct stack stack = stack_index_list(all->profile->stacks, counts[i].node);

			for (uint32_t j = 0; j < stack.count; j++) {
				uint32_t binary = all->records[stack.entries[j].target].binary;

				times[binary] += last_runs[binary] == run ? 0 : run_ns;
				last_runs[binary] = run;
			}
		}
	}
	return times;
}

static void conclude_waiting(struct record *record, uint32_t nr_points)
{
	record->attribution.is_waiting = true;
	for (uint32_t point = 0; point < nr_points; point++) {
		if (point_set_has(&record->spin_points, point) &&
		    !point_set_has(&record->work_points, point))
			point_set_add(&record->attribution.waits_for, point);
		else
			record->attribution.is_waiting = false;
	}
}

static void conclude(struct attributions *all, uint32_t number, const struct time_use *use,
		     const double *binary_ns)
{
	uint32_t function = stack_index_function_of(all->profile->stacks, number);
	struct record *record = &all->records[number];
	struct attribution *attribution = &record->attribution;
	double all_ns = all->all_have_trees ? all->all_ns : NAN;

	if (use->cpu_ns > 0)
		all_ns = binary_ns[record->binary];
	attribution->total_ns = use->total_ns;
	attribution->function = function == NO_TARGET ? NULL :
							target_table_at(all->targets, function);
	attribution->self_share = use->self_cpu_ns / all_ns;
	attribution->total_share = use->cpu_ns / all_ns;
	attribution->kernel_share = use->kernel_ns / all_ns;
	attribution->is_specific = time_use_may_lead(use);
	attribution->may_lead = all->all_are_guided || attribution->is_specific;
	if (record->is_spin_wait || (!record->is_named && 2 * record->waiting_ns > use->total_ns))
		conclude_waiting(record, all->profile->points->len);
	if (record->kernel_ns)
		attribution->kernel_functions = hottest_parts(all, record->kernel_ns, all_ns);
}

static int outermost_first(const void *left, const void *right)
{
	double a = (*(struct attribution *const *)left)->total_ns;
	double b = (*(struct attribution *const *)right)->total_ns;

	return (a < b) - (a > b);
}

struct attributions *attributions_new(const struct profile *profile)
{
	struct attributions *all = g_new0(struct attributions, 1);
	g_autofree struct time_use *uses = NULL;
	g_autofree double *binary_ns = NULL;

	all->profile = profile;
	all->numbers = g_new0(uint32_t, profile->targets->len);
	all->groups = g_new0(uint32_t, profile->targets->len);
	for (uint32_t i = 0; i < profile->targets->len; i++)
		all->numbers[i] = stack_index_add(profile->stacks, profile->targets->pdata[i]);
	uses = time_use_measure(profile->tree, profile->stacks);
	all->targets = stack_index_targets(profile->stacks);
	all->nr_records = target_table_size(all->targets);
	all->records = g_new0(struct record, all->nr_records);
	for (uint32_t i = 0; i < all->nr_records; i++)
		all->records[i].attribution.target = target_table_at(all->targets, i);

	count_charged_samples(all);
	note_runs(all);
	group_alike(all, uses);
	note_spin_waits(all);
	add_stacks(all);
	binary_ns = time_binaries(all);
	for (uint32_t i = 0; i < all->nr_records; i++)
		conclude(all, i, &uses[i], binary_ns);
	for (uint32_t i = 0; i < all->nr_records; i++)
		if (all->records[i].attribution.same)
			g_ptr_array_sort(all->records[i].attribution.same, outermost_first);
	return all;
}

void attributions_free(struct attributions *all)
{
	for (uint32_t i = 0; i < all->nr_records; i++) {
		g_clear_pointer(&all->records[i].attribution.kernel_functions, g_array_unref);
		g_clear_pointer(&all->records[i].attribution.same, g_ptr_array_unref);
	}
	g_array_unref(all->kernel.syscalls);
	g_array_unref(all->kernel.functions);
	g_free(all->records);
	g_free(all->numbers);
	g_free(all->groups);
	g_free(all);
}

const uint32_t *attributions_groups(const struct attributions *all)
{
	return all->groups;
}

const struct attribution *attributions_of(const struct attributions *all, uint32_t target)
{
	return &all->records[all->numbers[target]].attribution;
}

uint32_t attributions_size(const struct attributions *all)
{
	return all->nr_records;
}

const struct attribution *attributions_at(const struct attributions *all, uint32_t number)
{
	return &all->records[number].attribution;
}

bool attributions_contain(const struct attributions *all, const struct attribution *whole,
			  const struct attribution *part)
{
	const struct call_count *counts = call_tree_counts(all->profile->tree);
	uint32_t nr_counts = call_tree_size(all->profile->tree).counts;
	double within_ns = 0;

	for (uint32_t i = 0; i < nr_counts; i++) {
		struct stack stack = stack_index_list(all->profile->stacks, counts[i].node);
		bool has_part = false;

		if (!wait_is_in_call(stack.wait))
			continue;
		for (uint32_t j = 0; j < stack.count; j++) {
			const struct attribution *met =
				&all->records[stack.entries[j].target].attribution;

			within_ns += has_part && met == whole ? (double)counts[i].ns : 0;
			has_part |= met == part;
		}
	}
	return within_ns > 0 && within_ns >= TIME_USE_EXPLAINS * part->total_ns;
}

const struct attribution *attribution_within(const struct attribution *code,
					     const struct target *function)
{
	for (unsigned int i = 0; code->same && i < code->same->len; i++)
		if (((const struct attribution *)code->same->pdata[i])->function == function)
			return code->same->pdata[i];
	return code->function == function ? code : NULL;
}

double attribution_time_in(const struct attribution *code, enum coz_wait wait)
{
	return code->total_ns > 0 ? code->wait_ns[wait] / code->total_ns : NAN;
}

bool attributions_are_guided(const struct attributions *all)
{
	return all->all_are_guided;
}

const struct kernel_use *attributions_kernel(const struct attributions *all)
{
	return &all->kernel;
}
