// SPDX-License-Identifier: GPL-2.0
#include "analysis/path_locks.h"

#include <math.h>

/* Of the path. A hand-over with less is left out, and so are all but the largest few. */
#define MIN_LOCK_SHARE	0.01
#define MAX_LOCKS	8
#define MAX_NAMES	5

/* The stacks that have the same code and call, as waiters or else as releasers. */
struct place {
	struct path_site site;
	bool is_waiter;
	double ns;
	struct place *parent;	/* in its lock's tree of places; NULL at the root */

	/* At the root. */
	double lock_ns;
	struct place *chief[2];	/* by is_waiter */
};

/* A count, with its places. */
struct edge {
	const struct path_count *count;
	struct place *waiter;
	struct place *releaser;
	const struct attribution *caller;
};

struct search {
	const struct profile *profile;
	const struct attributions *all;
	GHashTable *known;
	GPtrArray *places;	/* in the order in which they came, so that ties fall the same way */
	GArray *edges;
};

static unsigned int hash_place(const void *key)
{
	const struct place *place = key;

	return g_direct_hash(place->site.code) * 31 + g_direct_hash(place->site.call);
}

static int same_place(const void *left, const void *right)
{
	const struct place *a = left, *b = right;

	return a->site.code == b->site.code && a->site.call == b->site.call &&
	       a->is_waiter == b->is_waiter;
}

static struct place *place_of(struct search *search, struct path_site site, bool is_waiter)
{
	struct place key = { .site = site, .is_waiter = is_waiter };
	struct place *place = g_hash_table_lookup(search->known, &key);

	if (!place) {
		place = g_memdup2(&key, sizeof(key));
		g_hash_table_add(search->known, place);
		g_ptr_array_add(search->places, place);
	}
	return place;
}

static struct place *root_of(struct place *place)
{
	for (; place->parent; place = place->parent)
		place->parent = place->parent->parent ?: place->parent;
	return place;
}

static void add_edge(struct search *search, const struct path_count *count)
{
	struct path_site waited = path_site_of(search->profile, search->all, count->waiter);
	struct path_site released = path_site_of(search->profile, search->all, count->releaser);
	struct edge edge = { count, place_of(search, waited, true),
			     place_of(search, released, false), waited.caller };

	/* A stripped library may have a name for only one of the two calls. */
	if (!edge.waiter->site.kind)
		edge.waiter->site.kind = released.kind;
	if (!count->node)
		edge.waiter->ns += (double)count->ns;
	g_array_append_val(search->edges, edge);
}

/* Unlocking a mutex may wake a thread in a condition variable, which is no waiter of that lock. */
static bool shares_lock(const struct edge *edge)
{
	const struct path_site *released = &edge->releaser->site;

	return released->code && (!released->kind || released->kind == edge->waiter->site.kind);
}

static void join_places(const struct search *search)
{
	for (unsigned int i = 0; i < search->edges->len; i++) {
		const struct edge *edge = &g_array_index(search->edges, struct edge, i);
		struct place *waiter = root_of(edge->waiter), *releaser = root_of(edge->releaser);

		if (!shares_lock(edge))
			continue;
		edge->releaser->site.kind = edge->waiter->site.kind;
		if (waiter != releaser)
			releaser->parent = waiter;
	}
}

static void offer_chief(struct place *root, struct place *place)
{
	struct place **chief = &root->chief[place->is_waiter];

	if (!*chief || place->ns > (*chief)->ns)
		*chief = place;
}

static void weigh_locks(const struct search *search)
{
	for (unsigned int i = 0; i < search->edges->len; i++) {
		const struct edge *edge = &g_array_index(search->edges, struct edge, i);
		struct place *root = root_of(edge->waiter);

		if (edge->count->node)
			continue;
		root->lock_ns += (double)edge->count->ns;
		offer_chief(root, edge->waiter);
		if (!edge->releaser->site.code && !edge->releaser->site.call)
			continue;
		edge->releaser->ns += (double)edge->count->ns;
		offer_chief(root, edge->releaser);
	}
}

static void mark_stack(const struct search *search, uint32_t node, GHashTable *marked)
{
	struct stack stack = stack_index_list(search->profile->stacks, node);

	for (uint32_t i = 0; i < stack.count; i++)
		g_hash_table_add(marked, GUINT_TO_POINTER(stack.entries[i].target));
}

/* Code that is on the stack as the lock changes hands is around the lock, and not under it. */
static void add_under(const struct search *search, const struct path_count *count,
		      struct path_shares *under)
{
	g_autoptr(GHashTable) around = g_hash_table_new(NULL, NULL);
	bool is_innermost = true;
	struct stack stack;

	mark_stack(search, count->waiter, around);
	mark_stack(search, count->releaser, around);
	stack = stack_index_list(search->profile->stacks, count->node);
	for (uint32_t i = 0; i < stack.count && wait_is_critical_to_code(stack.wait); i++) {
		uint32_t number = stack.entries[i].target;

		if (!stack.entries[i].in_scope)
			continue;
		if (is_innermost || !g_hash_table_contains(around, GUINT_TO_POINTER(number)))
			path_shares_add(under, attributions_at(search->all, number),
					(double)count->ns);
		is_innermost = false;
	}
}

static GArray *first_few(GArray *ranked)
{
	return g_array_set_size(ranked, MIN(ranked->len, MAX_NAMES));
}

static struct path_lock describe(const struct search *search, struct place *root, double path_ns)
{
	struct path_shares *callers = path_shares_new(), *under = path_shares_new();
	struct path_lock lock = {
		.kind = root->site.kind,
		.share = fmin(root->lock_ns / path_ns, 1),
		.waited = root->chief[true]->site,
	};
	double under_ns = 0;

	if (root->chief[false])
		lock.released = root->chief[false]->site;
	for (unsigned int i = 0; i < search->edges->len; i++) {
		const struct edge *edge = &g_array_index(search->edges, struct edge, i);

		if (root_of(edge->waiter) != root)
			continue;
		if (edge->count->node) {
			under_ns += (double)edge->count->ns;
			add_under(search, edge->count, under);
		} else if (edge->caller) {
			path_shares_add(callers, edge->caller, (double)edge->count->ns);
		}
	}
	lock.callers = first_few(path_shares_sorted(callers, root->lock_ns));
	lock.under = first_few(path_shares_leaders(under, search->all, under_ns));
	path_shares_free(callers);
	path_shares_free(under);
	return lock;
}

static int surest_first(const void *left, const void *right)
{
	const struct place *a = *(struct place *const *)left, *b = *(struct place *const *)right;

	return (a->site.kind < LOCK_MUTEX) - (b->site.kind < LOCK_MUTEX) ?:
	       (a->lock_ns < b->lock_ns) - (a->lock_ns > b->lock_ns);
}

static void clear_lock(void *data)
{
	struct path_lock *lock = data;

	g_array_unref(lock->callers);
	g_array_unref(lock->under);
}

GArray *path_locks_find(const struct profile *profile, const struct attributions *all,
			const struct path_count *counts, size_t nr_counts, double path_ns)
{
	g_autoptr(GHashTable) known = g_hash_table_new(hash_place, same_place);
	g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(struct edge));
	GArray *locks = g_array_new(FALSE, FALSE, sizeof(struct path_lock));
	struct search search = { profile, all, known, places, edges };

	g_array_set_clear_func(locks, clear_lock);
	for (size_t i = 0; i < nr_counts; i++)
		add_edge(&search, &counts[i]);
	join_places(&search);
	weigh_locks(&search);
	g_ptr_array_sort(places, surest_first);
	for (unsigned int i = 0; i < places->len && locks->len < MAX_LOCKS; i++) {
		struct place *place = places->pdata[i];
		struct path_lock lock;

		if (place->lock_ns < MIN_LOCK_SHARE * path_ns)
			continue;
		lock = describe(&search, place, path_ns);
		g_array_append_val(locks, lock);
	}
	return locks;
}
