// SPDX-License-Identifier: GPL-2.0
#include "plan/checks.h"

#include "plan/spin.h"
#include "record/diagnosis.h"

/* Only the window point's visits fit a window exactly. Another point's may be out by one. */
#define MIN_OTHER_VISITS 20

void verdicts_init(struct verdicts *verdicts)
{
	verdicts->loads = g_ptr_array_new_with_free_func((GDestroyNotify)load_free);
	verdicts->spins = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	verdicts->spin_waits = g_array_new(FALSE, FALSE, sizeof(struct target));
}

void verdicts_add_point(struct verdicts *verdicts)
{
	g_ptr_array_add(verdicts->loads, load_new());
}

void verdicts_clear(struct verdicts *verdicts)
{
	g_ptr_array_unref(verdicts->loads);
	g_hash_table_unref(verdicts->spins);
	g_array_unref(verdicts->spin_waits);
}

/* One for each point, since any of them may be the window point. */
static struct spin *spins_of(struct verdicts *verdicts, const struct target *line)
{
	struct spin *spins = g_hash_table_lookup(verdicts->spins, line);

	if (!spins) {
		spins = g_new0(struct spin, COZ_MAX_POINTS);
		g_hash_table_insert(verdicts->spins, (void *)line, spins);
	}
	return spins;
}

bool verdicts_is_waiting(const struct verdicts *verdicts, const struct target *line)
{
	const struct spin *spins = g_hash_table_lookup(verdicts->spins, line);

	for (unsigned int i = 0; spins && i < verdicts->loads->len; i++)
		if (!spins[i].waiting)
			return false;
	return spins;
}

static void mark_waiting(struct session *session, const struct target *line)
{
	struct verdicts *verdicts = &session->verdicts;
	struct target location = *line;
	g_autofree char *name = target_spelling(&location);

	g_array_append_val(verdicts->spin_waits, location);
	planner_drop_line(session->planner, line);
	for (unsigned int i = 0; i < verdicts->loads->len; i++)
		load_forget_line(verdicts->loads->pdata[i], line);
	diagnosis_notify(session, g_strdup_printf("%s %s\n%s", name, PROFILE_SPIN_WAIT_TEXT,
						  PROFILE_SPIN_WAIT_REMEDY));
}

/*
 * A line that works for one point is background to another, so it must wait as each of them sees
 * it. An overdue window may never have opened: its figures are those of the whole experiment.
 */
static void weigh_line(struct session *session, const struct coz_result *result, bool overdue)
{
	const struct experiments *state = &session->experiments;
	const struct coz_tally *now = &session->status.tally, *then = &state->tally_before;
	const struct target *line = state->window.choice.target;
	struct verdicts *verdicts = &session->verdicts;
	struct spin *spins = spins_of(verdicts, line);
	struct spin_window window = {
		.speedup = state->window.choice.speedup,
		.overdue = overdue,
		.real_ns = overdue ? session->now - state->began_at : result->real_ns,
		.selected_ns = overdue ? now->selected_ns - then->selected_ns :
					 result->tally.selected_ns,
		.selected_samples = overdue ? now->selected_samples - then->selected_samples :
					      result->tally.selected_samples,
	};
	bool settled = false;

	for (unsigned int i = 0; i < verdicts->loads->len; i++) {
		window.visits = overdue ? now->visits[i] - then->visits[i] :
					  result->tally.visits[i];
		settled |= spin_observe(&spins[i], &window);
	}
	if (spin_needs_control(&spins[state->window.experiment.window_point], &window))
		verdicts->suspect = line;
	if (settled && verdicts_is_waiting(verdicts, line))
		mark_waiting(session, line);
}

static void mark_limited(struct session *session, const char *point)
{
	session->verdicts.rate_limited[session->verdicts.nr_limited++] = point;
	diagnosis_notify(session, g_strdup_printf("progress point %s %s\n%s", point,
						  PROFILE_RATE_LIMITED_TEXT,
						  PROFILE_RATE_LIMITED_REMEDY));
}

static void weigh_point(struct session *session, const struct coz_result *result, uint32_t point)
{
	const struct window *window = &session->experiments.window;
	const struct choice *choice = &window->choice;
	struct load *load = session->verdicts.loads->pdata[point];
	uint64_t visits = result->tally.visits[point];
	bool enough = visits >= (point == window->experiment.window_point ? 1 : MIN_OTHER_VISITS);
	double period = enough ? (double)result->virtual_ns / (double)visits : 0;

	if (!choice->speedup)
		load_note_baseline(load, period,
				   (double)result->tally.sampled_ns / (double)result->real_ns);
	else if (enough && window->kind == WINDOW_SLOWDOWN_CHECK && load_note_check(load, period))
		mark_limited(session, session->points.list[point].name);
	else if (enough && window->kind == WINDOW_EXPERIMENT &&
		 !verdicts_is_waiting(&session->verdicts, choice->target))
		load_note_experiment(load, choice->target, choice->speedup, period);
}

void verdicts_weigh(struct session *session, const struct coz_result *result, bool overdue)
{
	if (session->experiments.window.choice.target)
		weigh_line(session, result, overdue);
	for (uint32_t point = 0; !overdue && point < session->verdicts.loads->len; point++)
		weigh_point(session, result, point);
}

double verdicts_drag_share(const struct verdicts *verdicts)
{
	double share = 0;

	for (unsigned int i = 0; i < verdicts->loads->len; i++)
		share = MAX(share, load_check_share(verdicts->loads->pdata[i]));
	return share;
}

bool verdicts_pending(const struct verdicts *verdicts)
{
	return verdicts_drag_share(verdicts) >= LOAD_EAGER_SHARE;
}

bool verdicts_all_limited(const struct verdicts *verdicts)
{
	return verdicts->nr_limited == verdicts->loads->len;
}

static struct profile_verdicts verdicts_from(const struct verdicts *verdicts, unsigned int point,
					     unsigned int line)
{
	const GArray *lines = verdicts->spin_waits;

	return (struct profile_verdicts){
		.rate_limited = verdicts->rate_limited + point,
		.spin_waits = line < lines->len ?
			      &g_array_index(lines, struct target, line) : NULL,
		.nr_spin_waits = lines->len - line,
	};
}

struct profile_verdicts verdicts_all(const struct verdicts *verdicts)
{
	return verdicts_from(verdicts, 0, 0);
}

struct profile_verdicts verdicts_take_new(struct verdicts *verdicts)
{
	struct profile_verdicts fresh = verdicts_from(verdicts, verdicts->limited_taken,
						      verdicts->spin_waits_taken);

	verdicts->limited_taken = verdicts->nr_limited;
	verdicts->spin_waits_taken = verdicts->spin_waits->len;
	return fresh;
}
