// SPDX-License-Identifier: GPL-2.0

#include "plan/candidates.h"

/* Roles take a pass over the tree, so they are redone when the samples have grown by this much. */
#define REVIEW_GROWTH		1.5

/* Or when this many samples, and one in so many since the last review, are in code with no role. */
#define NEW_SAMPLES		32
#define NEW_PARTS		4

/* A new tree must have this many samples before it overrules the last. */
#define MIN_FRESH_SAMPLES	CANDIDATES_RECENT

/* A long wait comes seldom, so it stays recent for longer, by this many times its length. */
#define WAIT_STAY		8
#define MAX_WAIT_STAY		8192

/* One that was never chosen outlasts its tree only with this share of the samples. */
#define KEPT_SHARE		0.002

/* What has come to a node of the tree since the last update. */
struct arrivals {
	double weight;
	double path_ns[NR_PATH_KINDS];
	bool is_touched;
	uint32_t count;
	uint64_t last_sample;
};

struct candidates {
	GPtrArray *all;
	GHashTable *by_target;
	uint64_t nr_samples;
	double all_weight;
	double path_ns[NR_PATH_KINDS];
	uint32_t recent[CANDIDATES_RECENT];	/* nodes; the root for a wait */
	uint64_t reviewed_at;			/* in samples, like the next two */
	uint64_t review_due;
	uint64_t unreviewed;

	const struct call_tree *tree;
	struct stack_index *index;
	uint64_t watched_at;
	uint32_t nr_reviewed;	/* of the index's targets */
	GPtrArray *by_number;	/* the index's; NULL where none has been needed */
	GArray *arrivals;	/* by node */
	GArray *touched;	/* the nodes that have any */
};

static void free_candidate(void *data)
{
	struct candidate *candidate = data;

	g_free(candidate->target);
	g_free(candidate);
}

struct candidates *candidates_new(void)
{
	struct candidates *candidates = g_new0(struct candidates, 1);

	candidates->all = g_ptr_array_new();
	candidates->by_target = g_hash_table_new_full(target_hash, target_equal, NULL,
						      free_candidate);
	candidates->by_number = g_ptr_array_new();
	candidates->arrivals = g_array_new(FALSE, TRUE, sizeof(struct arrivals));
	candidates->touched = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	return candidates;
}

void candidates_free(struct candidates *candidates)
{
	g_clear_pointer(&candidates->index, stack_index_free);
	g_array_unref(candidates->touched);
	g_array_unref(candidates->arrivals);
	g_ptr_array_unref(candidates->by_number);
	g_hash_table_unref(candidates->by_target);
	g_ptr_array_unref(candidates->all);
	g_free(candidates);
}

struct candidate *candidates_get(struct candidates *candidates, const struct target *target)
{
	struct candidate *candidate = g_hash_table_lookup(candidates->by_target, target);

	if (candidate)
		return candidate;
	candidate = g_new0(struct candidate, 1);
	candidate->target = target_copy(target);
	g_hash_table_insert(candidates->by_target, candidate->target, candidate);
	g_ptr_array_add(candidates->all, candidate);
	return candidate;
}

static struct candidate *find_number(const struct candidates *candidates, uint32_t number)
{
	return number < candidates->by_number->len ? candidates->by_number->pdata[number] : NULL;
}

static struct candidate *get_number(struct candidates *candidates, uint32_t number)
{
	GPtrArray *by_number = candidates->by_number;
	const struct target_table *targets;

	if (find_number(candidates, number))
		return by_number->pdata[number];
	targets = stack_index_targets(candidates->index);
	g_ptr_array_set_size(by_number, (int)target_table_size(targets));
	by_number->pdata[number] = candidates_get(candidates, target_table_at(targets, number));
	return by_number->pdata[number];
}

static struct arrivals *arrive(struct candidates *candidates, uint32_t node)
{
	struct arrivals *arrivals;

	if (node >= candidates->arrivals->len)
		g_array_set_size(candidates->arrivals, node + 1);
	arrivals = &g_array_index(candidates->arrivals, struct arrivals, node);
	if (!arrivals->is_touched)
		g_array_append_val(candidates->touched, node);
	arrivals->is_touched = true;
	return arrivals;
}

static void note_time(struct candidates *candidates, uint32_t node, double weight, bool on_cpu)
{
	struct arrivals *arrivals = arrive(candidates, node);

	arrivals->count++;
	arrivals->weight += weight;
	candidates->all_weight += weight;
	candidates->recent[candidates->nr_samples % CANDIDATES_RECENT] = on_cpu ? node : CALL_TREE_ROOT;
	arrivals->last_sample = ++candidates->nr_samples;
}

void candidates_note_sample(struct candidates *candidates, uint32_t node, double weight)
{
	note_time(candidates, node, weight, true);
}

void candidates_note_wait(struct candidates *candidates, uint32_t node, double weight,
			  uint64_t samples)
{
	uint64_t stay = MIN(WAIT_STAY * samples, MAX_WAIT_STAY);

	note_time(candidates, node, weight, false);
	arrive(candidates, node)->last_sample = candidates->nr_samples + stay;
}

void candidates_note_path(struct candidates *candidates, uint32_t node, enum path_kind kind,
			  double ns)
{
	arrive(candidates, node)->path_ns[kind] += ns;
	candidates->path_ns[kind] += ns;
}

double candidates_path_ns(const struct candidates *candidates, enum path_kind kind)
{
	return candidates->path_ns[kind];
}

static void take_arrivals(struct candidates *candidates, uint32_t node)
{
	struct arrivals *arrivals = &g_array_index(candidates->arrivals, struct arrivals, node);
	struct stack stack = stack_index_list(candidates->index, node);
	bool is_new = false;

	for (uint32_t i = 0; wait_is_critical_to_code(stack.wait) && i < stack.count; i++) {
		struct candidate *candidate;

		if (!stack.entries[i].in_scope)
			continue;
		candidate = get_number(candidates, stack.entries[i].target);
		candidate->samples += arrivals->weight;
		candidate->cpu_samples += stack.wait ? 0 : arrivals->weight;
		for (enum path_kind kind = 0; kind < NR_PATH_KINDS; kind++)
			candidate->path_ns[kind] += arrivals->path_ns[kind];
		candidate->last_sample = MAX(candidate->last_sample, arrivals->last_sample);
		is_new |= stack.entries[i].target >= candidates->nr_reviewed;
	}
	candidates->unreviewed += is_new ? arrivals->count : 0;
	*arrivals = (struct arrivals){ 0 };
}

static void review(struct candidates *candidates)
{
	g_autofree struct time_use *uses = time_use_measure(candidates->tree, candidates->index);
	uint64_t in_tree = candidates->nr_samples - candidates->watched_at;

	for (uint32_t i = 0; i < candidates->by_number->len; i++) {
		struct candidate *candidate = find_number(candidates, i);
		const struct time_use *use = &uses[i];

		if (!candidate)
			continue;
		candidate->function = find_number(candidates,
						  stack_index_function_of(candidates->index, i));
		candidate->same_as = find_number(candidates, use->same_as);
		candidate->is_distinct = !use->is_loop && use->same_as == NO_TARGET;
		candidate->may_lead = candidate->is_distinct && !use->is_wrapper;
		candidate->is_leaf = 2 * use->self_ns > use->total_ns;
	}
	for (uint32_t i = 0; i < candidates->by_number->len; i++)
		if (find_number(candidates, i) && find_number(candidates, i)->function)
			find_number(candidates, i)->function->is_leaf = false;
	candidates->nr_reviewed = target_table_size(stack_index_targets(candidates->index));
	candidates->reviewed_at = candidates->nr_samples;
	candidates->review_due = candidates->watched_at +
				 (uint64_t)(REVIEW_GROWTH * (double)in_tree) + 1;
	candidates->unreviewed = 0;
}

static bool review_is_due(const struct candidates *candidates)
{
	if (candidates->watched_at &&
	    candidates->nr_samples - candidates->watched_at < MIN_FRESH_SAMPLES)
		return false;
	return candidates->nr_samples >= candidates->review_due ||
	       (candidates->unreviewed >= NEW_SAMPLES &&
		candidates->unreviewed * NEW_PARTS >=
			candidates->nr_samples - candidates->reviewed_at);
}

void candidates_update(struct candidates *candidates)
{
	if (!candidates->touched->len)
		return;
	for (unsigned int i = 0; i < candidates->touched->len; i++)
		take_arrivals(candidates, g_array_index(candidates->touched, uint32_t, i));
	g_array_set_size(candidates->touched, 0);
	if (review_is_due(candidates))
		review(candidates);
}

static bool is_kept(const struct candidates *candidates, const struct candidate *candidate)
{
	return candidate && (candidate->is_chosen ||
			     (candidates_is_recent(candidates, candidate) &&
			      candidate->samples >= KEPT_SHARE * candidates->all_weight));
}

static void forget_minor(struct candidates *candidates)
{
	g_autoptr(GPtrArray) all = candidates->all;

	candidates->all = g_ptr_array_new();
	for (unsigned int i = 0; i < all->len; i++) {
		struct candidate *candidate = all->pdata[i];

		if (!is_kept(candidates, candidate->function))
			candidate->function = NULL;
		if (!is_kept(candidates, candidate->same_as))
			candidate->same_as = NULL;
	}
	for (unsigned int i = 0; i < all->len; i++) {
		struct candidate *candidate = all->pdata[i];

		if (is_kept(candidates, candidate))
			g_ptr_array_add(candidates->all, candidate);
		else
			g_hash_table_remove(candidates->by_target, candidate->target);
	}
}

void candidates_watch(struct candidates *candidates, const struct call_tree *tree)
{
	candidates_update(candidates);
	forget_minor(candidates);
	g_clear_pointer(&candidates->index, stack_index_free);
	candidates->tree = tree;
	candidates->index = stack_index_new(tree);
	candidates->watched_at = candidates->nr_samples;
	candidates->review_due = 0;
	candidates->nr_reviewed = 0;
	g_ptr_array_set_size(candidates->by_number, 0);
	g_array_set_size(candidates->arrivals, 0);
}

const GPtrArray *candidates_all(const struct candidates *candidates)
{
	return candidates->all;
}

bool candidates_is_recent(const struct candidates *candidates, const struct candidate *candidate)
{
	return candidate && candidate->last_sample &&
	       candidates->nr_samples < candidate->last_sample + CANDIDATES_RECENT;
}

static struct candidate *charged_at(const struct candidates *candidates, uint32_t node)
{
	struct stack stack = stack_index_list(candidates->index, node);

	for (uint32_t i = 0; i < stack.count; i++)
		if (stack.entries[i].in_scope)
			return find_number(candidates, stack.entries[i].target);
	return NULL;
}

struct candidate *candidates_draw(const struct candidates *candidates, GRand *random)
{
	uint64_t count = MIN(candidates->nr_samples - candidates->watched_at, CANDIDATES_RECENT);
	uint64_t start = count ? g_rand_int_range(random, 0, (int)count) : 0;

	for (uint64_t i = 0; i < count; i++) {
		uint64_t sample = candidates->nr_samples - 1 - (start + i) % count;
		struct candidate *candidate =
			charged_at(candidates, candidates->recent[sample % CANDIDATES_RECENT]);

		if (candidates_is_recent(candidates, candidate))
			return candidate;
	}
	return NULL;
}

void candidates_withdraw(struct candidates *candidates, struct candidate *candidate)
{
	candidates_update(candidates);
	candidate->last_sample = 0;
}
