// SPDX-License-Identifier: GPL-2.0
#include "symbols/dwarf/line_check.h"

#include "base/error.h"
#include "symbols/dwarf/line_entry.h"
#include "symbols/dwarf/statement.h"
#include "symbols/nearest.h"
#include "symbols/sorted.h"

#define MAX_DISTANCE	40
#define NR_OFFERS	3

/* A flag for each instance of @tree: whether it has code of the line, or inlines a call there. */
static bool *find_hosts(const struct unit *unit, const struct inline_tree *tree,
			const struct location *location)
{
	bool *hosts = g_new0(bool, tree->instances->len);

	for (unsigned int i = 0; i < unit->rows->len; i++) {
		const struct row *row = &g_array_index(unit->rows, struct row, i);
		const struct instance *host;

		if (row->line != location->line || row->file != location->file || !row->size)
			continue;
		host = inline_tree_at(tree, row->start);
		if (host)
			hosts[host->number] = true;
	}
	for (unsigned int i = 0; i < tree->instances->len; i++) {
		const struct instance *call = tree->instances->pdata[i];

		if (call->caller && call->call_line == location->line &&
		    call->call_file == location->file)
			hosts[call->caller->number] = true;
	}
	return hosts;
}

static enum miscount check_unit(const struct unit *unit, const struct inline_tree *tree,
				const struct location *location, bool *has_effect)
{
	g_autoptr(GArray) marks = statement_list(unit, location->file, location->line);
	g_autoptr(GArray) sites = g_array_new(false, false, sizeof(uint64_t));
	g_autofree bool *hosts = find_hosts(unit, tree, location);
	struct point_copy copy = {
		.file = location->file, .line = location->line,
		.has_marks = marks->len && !statement_any_compound(marks),
	};
	struct miscount_finder *finder;
	enum miscount found = MISCOUNT_NONE;

	line_entry_find(unit, tree, location->file, location->line, sites);
	g_array_sort(sites, sorted_compare);
	for (unsigned int i = 0; i < sites->len && copy.has_marks; i++) {
		if (statement_is_merged(marks, g_array_index(sites, uint64_t, i)))
			return MISCOUNT_MERGED;
	}
	finder = miscount_finder_new(unit, tree);
	for (unsigned int i = 0; i < tree->instances->len && !found; i++) {
		copy.host = tree->instances->pdata[i];
		if (!hosts[i])
			continue;
		found = miscount_find(finder, &copy, sites);
		*has_effect |= sites->len && miscount_has_effect(finder, &copy);
	}
	miscount_finder_free(finder);
	return found;
}

static enum miscount check(struct line_index *index, const struct location *location,
			   bool *has_effect)
{
	enum miscount found = MISCOUNT_NONE;

	for (unsigned int i = 0; i < line_index_nr_units(index) && !found; i++) {
		const struct unit *unit = line_index_unit(index, i);

		if (!unit->go && g_ptr_array_find(unit->files, location->file, NULL))
			found = check_unit(unit, line_index_tree(index, i), location, has_effect);
	}
	return found;
}

enum miscount line_check(struct line_index *index, const struct location *location)
{
	bool has_effect = false;

	return check(index, location, &has_effect);
}

static void offer_line(struct line_index *index, struct location location, int distance,
		       struct nearest *nearest)
{
	g_autofree char *spec = NULL;
	bool has_effect = false;

	location.line += (unsigned int)distance;
	spec = g_strdup_printf("%s:%u", location.file, location.line);
	if (!check(index, &location, &has_effect) && has_effect)
		nearest_offer(nearest, spec, (size_t)abs(distance));
}

static char *list_better(struct line_index *index, struct location location)
{
	struct nearest nearest = { 0 };

	for (int i = 1; i <= MAX_DISTANCE && nearest.count < NR_OFFERS; i++) {
		offer_line(index, location, i, &nearest);
		offer_line(index, location, -i, &nearest);
	}
	return nearest_finish(&nearest);
}

bool line_check_refuse(struct line_index *index, const char *name, enum miscount miscount,
		       const struct location *location, GError **err)
{
	static const char *const causes[] = {
		[MISCOUNT_MERGED] = "merged several of its visits into one",
		[MISCOUNT_REPEATED] = "unrolled or copied it, and left no mark on each copy",
		[MISCOUNT_VECTORISED] = "vectorised the loop around it",
	};
	g_autofree char *list = index && location->file ? list_better(index, *location) :
							  g_strdup("");
	g_autofree char *where = location->file ?
		g_strdup_printf(" at %s:%u", location->file, location->line) : g_strdup("");

	return error_set(err, ERROR_USAGE,
			 "%s can't be counted exactly:%s the compiler %s. Name a function that isn't inlined, or put COZ_PROGRESS there.%s%s",
			 name, where, causes[miscount],
			 list[0] ? " Or try one of these lines:" : "", list);
}
