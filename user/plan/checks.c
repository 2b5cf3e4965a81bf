// SPDX-License-Identifier: GPL-2.0
#include "plan/checks.h"

#include "plan/spin.h"

/* Only the window point's visits fit a window exactly. Another point's may be out by one. */
#define MIN_OTHER_VISITS 20

#define WAITING_PARTS	10
#define EDGE_NS		(0.5 * NS_PER_MS)

struct checks {
	GPtrArray *loads;	/* struct load, by point */
	GHashTable *spins;	/* struct target to struct spin[], by point */
	const struct target *suspect;
	struct path_clues *clues;	/* NULL until there is a tree */
	const char *names[COZ_MAX_POINTS];
	enum load_verdict taken[COZ_MAX_POINTS];
	uint64_t visits[COZ_MAX_POINTS];	/* in windows */
};

struct checks *checks_new(void)
{
	struct checks *checks = g_new0(struct checks, 1);

	checks->loads = g_ptr_array_new_with_free_func((GDestroyNotify)load_free);
	checks->spins = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	return checks;
}

void checks_free(struct checks *checks)
{
	g_ptr_array_unref(checks->loads);
	g_hash_table_unref(checks->spins);
	g_clear_pointer(&checks->clues, path_clues_free);
	g_free(checks);
}

void checks_meet_point(struct checks *checks, uint32_t point)
{
	while (checks->loads->len <= point)
		g_ptr_array_add(checks->loads, load_new());
}

unsigned int checks_nr_points(const struct checks *checks)
{
	return checks->loads->len;
}

void checks_watch(struct checks *checks, const struct call_tree *tree)
{
	g_clear_pointer(&checks->clues, path_clues_free);
	checks->clues = path_clues_new(tree);
}

void checks_name_point(struct checks *checks, uint32_t point, const char *name)
{
	checks->names[point] = name;
}

/* One for each point, since any of them may be the window point. */
static struct spin *spins_of(struct checks *checks, const struct target *target)
{
	struct spin *spins = g_hash_table_lookup(checks->spins, target);

	if (!spins) {
		spins = g_new0(struct spin, COZ_MAX_POINTS);
		g_hash_table_insert(checks->spins, (void *)target, spins);
	}
	return spins;
}

/*
 * Code that works for one point is background to another, so it must wait as each of them sees it.
 * A point that is never visited has no say.
 */
bool checks_is_spin_wait(const struct checks *checks, const struct target *target)
{
	const struct spin *spins = g_hash_table_lookup(checks->spins, target);
	bool waits = false;

	for (unsigned int i = 0; spins && i < checks->loads->len; i++) {
		if (!spins[i].waiting && checks->visits[i])
			return false;
		waits |= spins[i].waiting;
	}
	return waits;
}

static bool observe_spin(struct checks *checks, const struct target *target, uint32_t point,
			 const struct spin_window *seen)
{
	struct spin *spin = &spins_of(checks, target)[point];

	if (!spin_observe(spin, seen))
		return false;
	if (checks->clues &&
	    spin_is_mimicked(path_clues_role(checks->clues, checks->names[point], target)))
		spin_acquit(spin);
	return spin->waiting;
}

/* Its instructions need no experiment. The test takes a pass over the tree, so it gets rarer. */
static bool is_spin_loop(struct checks *checks, const struct target *target, struct spin *spins)
{
	unsigned int windows = ++spins->windows;

	if (windows == 1 || (windows & (windows - 1)) || !checks->clues ||
	    checks_is_spin_wait(checks, target) || !path_clues_only_spins(checks->clues, target))
		return false;
	for (unsigned int i = 0; i < COZ_MAX_POINTS; i++)
		spins[i].waiting = true;
	return true;
}

bool checks_weigh_target(struct checks *checks, const struct window *window,
			 const struct coz_result *result, bool overdue)
{
	const struct target *target = window->choice.target;
	struct spin *spins = spins_of(checks, target);
	struct spin_window seen = {
		.speedup = window->choice.speedup,
		.overdue = overdue,
		.real_ns = result->real_ns,
		.selected_ns = result->tally.selected_ns,
		.selected_samples = result->tally.selected_samples,
	};
	bool settled = is_spin_loop(checks, target, spins);

	for (unsigned int i = 0; i < checks->loads->len; i++) {
		seen.visits = result->tally.visits[i];
		checks->visits[i] += seen.visits;
		settled |= observe_spin(checks, target, i, &seen);
	}
	if (spin_needs_control(&spins[window->experiment.window_point], &seen))
		checks->suspect = target;
	if (!settled || !checks_is_spin_wait(checks, target))
		return false;
	for (unsigned int i = 0; i < checks->loads->len; i++)
		load_forget_target(checks->loads->pdata[i], target);
	return true;
}

/* A check slows only CPU time, so it can't refute what shorter waits would gain. */
static bool is_much_waiting(const struct coz_result *result)
{
	return result->tally.waited_ns > result->tally.selected_ns / WAITING_PARTS;
}

/* A path takes a pass over the tree, so it is read only while it may change a verdict. */
void checks_weigh_paths(struct checks *checks, bool can_check)
{
	for (unsigned int i = 0; checks->clues && i < checks->loads->len; i++) {
		struct load *load = checks->loads->pdata[i];

		if (load_verdict(load) == LOAD_UNCHECKED || load_check_share(load) >= LOAD_EAGER_SHARE)
			load_note_path(load, path_clues_makeup(checks->clues, checks->names[i]),
				       can_check);
	}
}

void checks_weigh_point(struct checks *checks, const struct window *window,
			const struct coz_result *result, uint32_t point)
{
	const struct choice *choice = &window->choice;
	struct load *load = checks->loads->pdata[point];
	bool is_exact = point == window->experiment.window_point;
	bool is_check = window->kind == WINDOW_SLOWDOWN_CHECK;
	double visits = (double)result->tally.visits[point];
	/* Threads that spin for one another do less of that in a check, which hides no limit. */
	double working_ns = (double)result->tally.sampled_ns - (double)result->tally.spinning_ns;
	bool enough = visits >= (is_exact || is_check ? 1 : MIN_OTHER_VISITS);
	struct load_window seen = {
		.period = enough ? (double)result->virtual_ns / visits : 0,
		.busy = working_ns / (double)MAX(result->real_ns, 1),
		.length_ns = (double)MAX(result->real_ns, 1),
		.grain = enough && !is_exact ? 0.5 / visits : 0,
		.was_throttled = result->tally.throttled_ns,
	};

	/* A check's pauses come at samples, and one may fall on either side of an edge. */
	if (is_check)
		seen.grain += EDGE_NS * choice->speedup / 100 / seen.length_ns;
	if (!choice->speedup) {
		/* Holds are pauses, and so would make a fixed rate seem to rise. */
		if (!window_is_in_lockstep(window))
			load_note_baseline(load, &seen);
	} else if (is_check) {
		load_note_check(load, &seen, choice->speedup);
	} else if (enough && !is_much_waiting(result) && !checks_is_spin_wait(checks, choice->target)) {
		load_note_experiment(load, choice, seen.period);
	}
}

enum load_verdict checks_take_verdict(struct checks *checks, uint32_t point)
{
	enum load_verdict verdict = load_verdict(checks->loads->pdata[point]);

	if (verdict == checks->taken[point])
		return LOAD_UNCHECKED;
	checks->taken[point] = verdict;
	return verdict;
}

const struct target *checks_suspect(const struct checks *checks)
{
	return checks->suspect;
}

void checks_clear_suspect(struct checks *checks)
{
	checks->suspect = NULL;
}

double checks_share(const struct checks *checks)
{
	double share = 0;

	for (unsigned int i = 0; i < checks->loads->len; i++)
		share = MAX(share, load_check_share(checks->loads->pdata[i]));
	return share;
}

/* The gentlest that suits one of the points that are most in need of a check. */
unsigned int checks_percent(const struct checks *checks)
{
	double share = checks_share(checks);
	unsigned int percent = 100;

	for (unsigned int i = 0; i < checks->loads->len; i++)
		if (load_check_share(checks->loads->pdata[i]) >= share)
			percent = MIN(percent, load_check_percent(checks->loads->pdata[i]));
	return percent;
}

bool checks_are_open(const struct checks *checks)
{
	for (unsigned int i = 0; i < checks->loads->len; i++)
		if (load_verdict(checks->loads->pdata[i]) == LOAD_UNCHECKED &&
		    load_check_share(checks->loads->pdata[i]) > 0)
			return true;
	return false;
}

void checks_note_pauses(struct checks *checks)
{
	for (unsigned int i = 0; i < checks->loads->len; i++)
		load_note_pauses(checks->loads->pdata[i]);
}

bool checks_see_backlog(const struct checks *checks)
{
	for (unsigned int i = 0; i < checks->loads->len; i++)
		if (load_has_backlog(checks->loads->pdata[i]))
			return true;
	return false;
}

bool checks_are_urgent(const struct checks *checks)
{
	for (unsigned int i = 0; i < checks->loads->len; i++) {
		const struct load *load = checks->loads->pdata[i];

		if (load_verdict(load) == LOAD_UNCHECKED && load_is_suspect(load) &&
		    load_check_share(load) >= LOAD_EAGER_SHARE)
			return true;
	}
	return false;
}

bool checks_pending(const struct checks *checks)
{
	return checks_share(checks) >= LOAD_EAGER_SHARE;
}

bool checks_all_limited(const struct checks *checks)
{
	for (unsigned int i = 0; i < checks->loads->len; i++)
		if (load_verdict(checks->loads->pdata[i]) != LOAD_LIMITED)
			return false;
	return true;
}
