// SPDX-License-Identifier: GPL-2.0
#include "analysis/path_shares.h"

#include <math.h>

#include "model/time_use.h"

struct path_shares {
	GHashTable *times;	/* a double, by its struct attribution */
};

struct path_shares *path_shares_new(void)
{
	struct path_shares *shares = g_new(struct path_shares, 1);

	shares->times = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	return shares;
}

void path_shares_free(struct path_shares *shares)
{
	g_hash_table_unref(shares->times);
	g_free(shares);
}

void path_shares_add(struct path_shares *shares, const struct attribution *code, double ns)
{
	double *time = g_hash_table_lookup(shares->times, code);

	if (time)
		*time += ns;
	else
		g_hash_table_insert(shares->times, (void *)code, g_memdup2(&ns, sizeof(ns)));
}

double path_shares_ns(const struct path_shares *shares, const struct attribution *code)
{
	const double *time = g_hash_table_lookup(shares->times, code);

	return time ? *time : 0;
}

/* Of two with the same share, the one with less time off the path is the more specific. */
static int largest_first(const void *left, const void *right)
{
	const struct path_share *a = left, *b = right;

	if (a->share != b->share)
		return a->share > b->share ? -1 : 1;
	if (a->code->total_ns != b->code->total_ns)
		return a->code->total_ns < b->code->total_ns ? -1 : 1;
	return (int)a->code->target->kind - (int)b->code->target->kind ?:
	       target_compare(a->code->target, b->code->target);
}

static unsigned int find_headline(const GArray *ranked, const struct attributions *all)
{
	const struct path_share *rows = (const void *)ranked->data;
	unsigned int headline = 0, contenders = 0;

	for (unsigned int i = 1; i < ranked->len && contenders < ATTRIBUTION_MAX_PARTS; i++) {
		if (rows[i].share < TIME_USE_EXPLAINS * rows[0].share)
			break;
		if (rows[i].code->total_ns >= rows[headline].code->total_ns)
			continue;
		contenders++;
		if (attributions_contain(all, rows[0].code, rows[i].code))
			headline = i;
	}
	return headline;
}

GArray *path_shares_sorted(const struct path_shares *shares, double whole_ns)
{
	GArray *ranked = g_array_new(FALSE, FALSE, sizeof(struct path_share));
	GHashTableIter next;
	void *code, *ns;

	g_hash_table_iter_init(&next, shares->times);
	while (g_hash_table_iter_next(&next, &code, &ns)) {
		struct path_share row = { code, fmin(*(double *)ns / whole_ns, 1) };

		if (*(double *)ns > 0)
			g_array_append_val(ranked, row);
	}
	g_array_sort(ranked, largest_first);
	return ranked;
}

GArray *path_shares_leaders(const struct path_shares *shares, const struct attributions *all,
			    double whole_ns)
{
	GArray *ranked = path_shares_sorted(shares, whole_ns);
	struct path_share *rows = (void *)ranked->data, headline;
	unsigned int count = 0, place;

	for (unsigned int i = 0; i < ranked->len; i++)
		if (path_may_lead(rows[i].code))
			rows[count++] = rows[i];
	place = find_headline(g_array_set_size(ranked, count), all);
	if (!place)
		return ranked;
	headline = path_share_at(ranked, place);
	return g_array_prepend_val(g_array_remove_index(ranked, place), headline);
}
