// SPDX-License-Identifier: GPL-2.0
#include "record/experiments.h"

#include "plan/scheduler.h"
#include "points/latencies.h"
#include "points/marked.h"
#include "record/slowdown.h"
#include "perfetto/tracer.h"
#include "plan/checks.h"

#define END_TO_END_POINT	"end-to-end"
/* How long pauses can outlast an agent that is stopped, in a run that is one long experiment. */
#define END_TO_END_LEASE_NS	(2 * NS_PER_SECOND)

/* A new array of struct coz_range. */
static GArray *ranges_of(struct session *session, const struct target *line)
{
	g_autoptr(GArray) code = symbolizer_ranges(session->symbolizer, line);
	GArray *ranges = g_array_sized_new(FALSE, FALSE, sizeof(struct coz_range), code->len);

	for (unsigned int i = 0; i < code->len; i++) {
		const struct code_range *piece = &g_array_index(code, struct code_range, i);
		struct coz_range range = {
			.start = COZ_PLACE(piece->object, piece->start),
			.end = COZ_PLACE(piece->object, piece->end),
		};

		g_array_append_val(ranges, range);
	}
	return ranges;
}

static bool choose(struct session *session, struct window *window)
{
	const struct settings *settings = session->settings;
	struct choice *choice = &window->choice;

	if (!settings->end_to_end)
		return agenda_next(session, window);

	if (session->experiments.begun || !planner_next(session->planner, choice))
		return false;
	/* The only experiment of the run must not go to a baseline that nobody asked for. */
	if (settings->has_fixed_speedup)
		choice->speedup = settings->speedups[0];
	window->experiment.speedup = choice->speedup * (COZ_SPEEDUP_SCALE / 100);
	window->experiment.window_point = COZ_NO_WINDOW_POINT;
	window->experiment.deadline_ns = END_TO_END_LEASE_NS;
	return true;
}

static bool begin_in_kernel(struct session *session, const struct window *window, GError **err)
{
	const struct target *line = window->choice.target;
	struct coz_experiment experiment = window->experiment;
	g_autoptr(GArray) ranges = NULL;
	struct selector selector;
	bool begun;

	if (!line)
		return device_begin(session->device, &experiment, NULL, err);
	ranges = ranges_of(session, line);
	if (ranges->len > COZ_MAX_RANGES) {
		struct target location = *line;
		g_autofree char *name = target_spelling(&location);

		return error_set(err, ERROR_FAILED,
				 "%s is in %u pieces, and the limit is %d\n"
				 "Leave its file out with: --source-scope PATTERN",
				 name, ranges->len, COZ_MAX_RANGES);
	}
	selector_init(&selector);
	g_array_append_vals(selector.ranges, ranges->data, ranges->len);
	begun = device_begin(session->device, &experiment, &selector, err);
	selector_clear(&selector);
	return begun;
}

static uint64_t arrivals_of(const struct window *window)
{
	const struct target *line = window->choice.target;

	return line ? symbolizer_binary(line)->arrivals : 0;
}

/* A new copy of the line's binary has run unselected, so the gain would read too low. */
static bool has_new_copy(const struct experiments *state)
{
	return arrivals_of(&state->window) != state->arrivals;
}

static bool begin(struct session *session, GError **err)
{
	struct experiments *state = &session->experiments;

	if (session->ending)
		return true;
	if (!marked_retune(session, err))
		return false;
	if (!session->names.line_found || !choose(session, &state->window))
		return slowdown_idle(session, err);
	if (!slowdown_stay_awake(session, &state->window.experiment, err) ||
	    !begin_in_kernel(session, &state->window, err))
		return false;
	state->running = true;
	state->arrivals = arrivals_of(&state->window);
	state->tally_before = session->status.tally;
	state->began_at = session_clock();
	state->deadline = state->began_at + state->window.experiment.deadline_ns;
	state->begun++;
	return true;
}

/* @points has room for COZ_MAX_POINTS. Returns how many it now holds. */
static size_t list_visits(const struct session *session, const struct coz_result *result,
			  struct profile_throughput *points)
{
	unsigned int nr_points = session->points.count;

	for (unsigned int i = 0; i < nr_points; i++) {
		points[i].name = session->points.list[i].name;
		points[i].delta = result->tally.visits[i];
	}
	return nr_points;
}

static bool write_result(struct session *session, const struct coz_result *result,
			 const struct latencies *latencies, GError **err)
{
	const struct choice *choice = &session->experiments.window.choice;
	const struct target *line = choice->target;
	struct profile_throughput points[COZ_MAX_POINTS + 1];
	struct profile_experiment record = {
		.selected = *line,
		.virtual_speedup = choice->speedup / 100.0,
		.duration_ns = MAX(result->virtual_ns, 1),
		.selected_samples = result->tally.selected_samples,
		.real_duration_ns = result->real_ns,
		.start_ns = result->opened_at - session->started_at,
		.selected_ns = result->tally.selected_ns,
		.sampled_ns = result->tally.sampled_ns,
		.paused_ns = result->tally.paused_ns,
		.points = points,
		.nr_points = list_visits(session, result, points),
		.latencies = latencies->records,
		.nr_latencies = latencies->count,
		.verdicts = verdicts_take_new(&session->verdicts),
	};

	if (session->settings->end_to_end)
		points[record.nr_points++] = (struct profile_throughput){ END_TO_END_POINT, 1 };
	if (!profile_write_experiment(session->writer, &record, err))
		return false;
	tracer_note_experiment(session, &record);
	session->experiments.written++;
	return true;
}

/* The time before the line was known belongs to the run too; nothing paused in it. */
static void widen_to_whole_run(const struct session *session, struct coz_result *result)
{
	uint64_t lead_ns = result->opened_at - session->started_at;

	result->opened_at = session->started_at;
	result->real_ns += lead_ns;
	result->virtual_ns += (int64_t)lead_ns;
	memcpy(result->tally.visits, session->status.tally.visits, sizeof(result->tally.visits));
}

static void tell_planner(struct session *session, const struct coz_result *result,
			 const struct latencies *latencies)
{
	const struct window *window = &session->experiments.window;
	struct outcome outcome = {
		.virtual_ns = result->virtual_ns,
		.real_ns = result->real_ns,
		.paused_ns = result->tally.paused_ns,
		.selected_ns = result->tally.selected_ns,
		.window_point = window->experiment.window_point,
		.visits = result->tally.visits,
		.latency = latencies_of(latencies, window->experiment.window_point),
	};

	planner_note_result(session->planner, &window->choice, &outcome);
	if (!session->settings->until_confident || session->ending)
		return;
	/* A false gain settles as readily as a true one, so the drags have their say first. */
	if (!latencies->count && verdicts_all_limited(&session->verdicts))
		session->ending = RECORDER_RATE_LIMITED;
	else if (!verdicts_pending(&session->verdicts) && planner_settled(session->planner))
		session->ending = RECORDER_SETTLED;
}

static bool use_paced_result(struct session *session, const struct coz_result *result,
			     const struct latencies *latencies, GError **err)
{
	const struct experiments *state = &session->experiments;
	const struct window *window = &state->window;
	bool closed = result->window == COZ_WINDOW_CLOSED;
	bool overdue = !closed && session->now >= state->deadline && !session->slowdown.resting;
	bool kept =
		closed && result->tally.visits[window->experiment.window_point] >= PACE_MIN_VISITS;

	if (closed || overdue)
		pace_note_window(&session->pace, closed);
	if (has_new_copy(state)) {
		kept = overdue = false;
		copies_note_loss(&session->copies, window->choice.target,
				 window->experiment.deadline_ns / PACE_DEADLINE_FACTOR);
		planner_withdraw_line(session->planner, window->choice.target);
	}
	if (kept || overdue)
		verdicts_weigh(session, result, overdue);
	agenda_note_window(session, kept);
	if (!kept || window->kind != WINDOW_EXPERIMENT)
		return true;
	tell_planner(session, result, latencies);
	return write_result(session, result, latencies, err);
}

static bool use_result(struct session *session, struct coz_result *result, GError **err)
{
	struct latencies latencies;

	if (!latencies_read(session, &latencies, err))
		return false;
	for (unsigned int i = 0; i < session->points.count; i++)
		result->tally.visits[i] *= session->points.list[i].stride;
	if (session->experiments.window.experiment.window_point != COZ_NO_WINDOW_POINT)
		return use_paced_result(session, result, &latencies, err);

	/* A run cut short did an unknown share of the work: pauses would read as gain. */
	if (result->window != COZ_WINDOW_CLOSED || !session->targets_exited)
		return true;
	widen_to_whole_run(session, result);
	return write_result(session, result, &latencies, err);
}

static bool collect(struct session *session, GError **err)
{
	struct experiments *state = &session->experiments;
	uint64_t written = state->written;
	struct coz_result result;

	state->running = false;
	if (!device_end(session->device, &result, err) || !use_result(session, &result, err))
		return false;
	tracer_note_window(session, &result, state->written > written);
	return true;
}

static bool must_give_up(struct session *session)
{
	const struct experiments *state = &session->experiments;

	agenda_charge_pauses(session);
	return session->now >= state->deadline || slowdown_forbids(session) || has_new_copy(state) ||
	       pace_stalled(&session->pace, state->window.experiment.window_point);
}

bool experiments_advance(struct session *session, bool window_closed, GError **err)
{
	const struct experiments *state = &session->experiments;
	uint32_t window_point = state->window.experiment.window_point;

	if (!state->running)
		return begin(session, err);
	if (window_closed || (window_point != COZ_NO_WINDOW_POINT && must_give_up(session)))
		return collect(session, err) && begin(session, err);
	if (window_point == COZ_NO_WINDOW_POINT)
		return device_extend(session->device, END_TO_END_LEASE_NS, err);
	return slowdown_stay_awake(session, &state->window.experiment, err);
}

bool experiments_stop(struct session *session, GError **err)
{
	return !session->experiments.running || collect(session, err);
}
