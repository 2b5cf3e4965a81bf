// SPDX-License-Identifier: GPL-2.0
#include "plan/checks.h"

#include "plan/load.h"
#include "plan/spin.h"

/* Only the window point's visits fit a window exactly. Another point's may be out by one. */
#define MIN_OTHER_VISITS 20

#define WAITING_PARTS	10

struct checks {
	GPtrArray *loads;	/* struct load, by point */
	GHashTable *spins;	/* struct target to struct spin[], by point */
	const struct target *suspect;
	unsigned int nr_limited;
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
 */
bool checks_is_spin_wait(const struct checks *checks, const struct target *target)
{
	const struct spin *spins = g_hash_table_lookup(checks->spins, target);

	for (unsigned int i = 0; spins && i < checks->loads->len; i++)
		if (!spins[i].waiting)
			return false;
	return spins;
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
	bool settled = false;

	for (unsigned int i = 0; i < checks->loads->len; i++) {
		seen.visits = result->tally.visits[i];
		settled |= spin_observe(&spins[i], &seen);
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

bool checks_weigh_point(struct checks *checks, const struct window *window,
			const struct coz_result *result, uint32_t point)
{
	const struct choice *choice = &window->choice;
	struct load *load = checks->loads->pdata[point];
	uint64_t visits = result->tally.visits[point];
	bool enough = visits >= (point == window->experiment.window_point ? 1 : MIN_OTHER_VISITS);
	double period = enough ? (double)result->virtual_ns / (double)visits : 0;
	bool limited = false;

	if (!choice->speedup)
		load_note_baseline(load, period,
				   (double)result->tally.sampled_ns / (double)result->real_ns);
	else if (enough && window->kind == WINDOW_SLOWDOWN_CHECK)
		limited = load_note_check(load, period);
	else if (enough && !is_much_waiting(result) && !checks_is_spin_wait(checks, choice->target))
		load_note_experiment(load, choice, period);
	checks->nr_limited += limited;
	return limited;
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

bool checks_pending(const struct checks *checks)
{
	return checks_share(checks) >= LOAD_EAGER_SHARE;
}

bool checks_all_limited(const struct checks *checks)
{
	return checks->nr_limited == checks->loads->len;
}
