// SPDX-License-Identifier: GPL-2.0
#include "analysis/spinning.h"

#include <string.h>

/* A stripped library's spin loop may have no name. Its callers there would only mislead. */
static const struct target *innermost_code(const struct profile *profile,
					   const struct attributions *all, uint32_t node)
{
	struct stack stack = stack_index_list(profile->stacks, node);

	for (uint32_t i = 0; i < stack.count; i++) {
		const struct target *target = attributions_at(all, stack.entries[i].target)->target;

		if (stack.entries[i].in_scope)
			break;
		if (target->kind == TARGET_FUNCTION || target->kind == TARGET_BINARIES)
			return target;
	}
	return NULL;
}

bool spinning_is_nameless(const struct target *code)
{
	return code && (code->kind == TARGET_BINARIES || strstr(code->name, ":0x"));
}

static bool is_same_site(const struct path_site *a, const struct path_site *b)
{
	if (spinning_is_nameless(a->call) && spinning_is_nameless(b->call))
		return a->code == b->code && !g_strcmp0(a->call->object, b->call->object);
	return a->code == b->code && a->call == b->call;
}

static void add_site(GArray *sites, struct path_site site, double ns)
{
	struct spin_site fresh = { site, ns };

	for (unsigned int i = 0; i < sites->len; i++) {
		struct spin_site *known = &g_array_index(sites, struct spin_site, i);

		if (is_same_site(&known->site, &site)) {
			known->share += ns;
			return;
		}
	}
	g_array_append_val(sites, fresh);
}

static int largest_first(const void *left, const void *right)
{
	const struct spin_site *a = left, *b = right;

	return (a->share < b->share) - (a->share > b->share);
}

struct spinning spinning_find(const struct profile *profile, const struct attributions *all)
{
	struct spinning spinning = { 0, g_array_new(FALSE, FALSE, sizeof(struct spin_site)) };
	const struct call_count *counts = call_tree_counts(profile->tree);
	uint32_t nr_counts = call_tree_size(profile->tree).counts;
	double cpu_ns = 0;

	for (uint32_t i = 0; i < nr_counts; i++) {
		struct stack stack = stack_index_list(profile->stacks, counts[i].node);
		struct path_site site;

		cpu_ns += !stack.wait || stack.is_spinning ? (double)counts[i].ns : 0;
		if (!stack.is_spinning || !counts[i].ns)
			continue;
		site = path_site_of(profile, all, counts[i].node);
		if (!site.code || !site.call)
			site.call = innermost_code(profile, all, counts[i].node);
		add_site(spinning.sites, site, (double)counts[i].ns);
	}
	for (unsigned int i = 0; i < spinning.sites->len; i++) {
		struct spin_site *site = &g_array_index(spinning.sites, struct spin_site, i);

		site->share /= cpu_ns;
		spinning.share += site->share;
	}
	g_array_sort(spinning.sites, largest_first);
	return spinning;
}
