// SPDX-License-Identifier: GPL-2.0
#include "record/experiments.h"

#include "record/selection.h"

/* How long pauses can outlast an agent that is stopped. A later deadline is reached by renewals. */
#define LEASE_NS	(2 * NS_PER_SECOND)

struct experiments {
	struct experiments_parts parts;
	const struct window *running;	/* the scheduler's, or NULL */
	uint64_t leased_until;		/* the module's deadline */
	uint64_t written;
};

struct experiments *experiments_new(const struct experiments_parts *parts)
{
	struct experiments *experiments = g_new0(struct experiments, 1);

	experiments->parts = *parts;
	return experiments;
}

void experiments_free(struct experiments *experiments)
{
	g_free(experiments);
}

/* A count of requests in flight that has missed some stays short until the server drains. */
static bool arrange_rest(const struct experiments_parts *parts, const struct window *window,
			 GError **err)
{
	return monitor_rest(parts->monitor, window, latencies_overlapping(parts->latencies), err);
}

static bool tune_marks(const struct experiments_parts *parts, GError **err)
{
	for (uint32_t i = 0; i < points_count(parts->points); i++) {
		bool may_skip_visits = marked_may_skip_visits(parts->marked, i);
		unsigned int level;

		if (scheduler_tune_mark(parts->scheduler, i, may_skip_visits, &level) &&
		    !marked_move_to_level(parts->marked, i, level, err))
			return false;
	}
	return true;
}

static bool begin_leased(struct experiments *experiments, const struct window *window, GError **err)
{
	const struct experiments_parts *parts = &experiments->parts;
	struct coz_edge_rule rule = scheduler_edge_rule(parts->scheduler);
	struct window leased = *window;

	if (rule.span_ns &&
	    !device_set_edge_rule(parts->device, window->experiment.window_point, rule, err))
		return false;
	leased.experiment.deadline_ns = MIN(window->experiment.deadline_ns, LEASE_NS);
	if (!selection_begin(parts->device, parts->symbolizer, &leased,
			     samples_spin_ranges(parts->samples), err))
		return false;
	experiments->leased_until = clock_now() + leased.experiment.deadline_ns;
	return true;
}

static bool renew_lease(struct experiments *experiments, GError **err)
{
	uint64_t deadline = scheduler_state(experiments->parts.scheduler).deadline;
	uint64_t now = clock_now();

	if (experiments->running->experiment.deadline_ns <= LEASE_NS ||
	    deadline <= MAX(now, experiments->leased_until))
		return true;
	experiments->leased_until = MIN(now + LEASE_NS, deadline);
	return device_extend(experiments->parts.device, experiments->leased_until - now, err);
}

/* The module has cut the window short, so there is no use in waiting for its deadline. */
static bool lease_has_lapsed(const struct experiments *experiments)
{
	return !window_is_end_to_end(experiments->running) &&
	       monitor_now(experiments->parts.monitor) > experiments->leased_until;
}

bool experiments_begin(struct experiments *experiments, bool has_code, GError **err)
{
	const struct experiments_parts *parts = &experiments->parts;
	const struct window *window;

	if (experiments->running || scheduler_state(parts->scheduler).conclusion)
		return true;
	if (!tune_marks(parts, err))
		return false;
	window = has_code ? scheduler_next(parts->scheduler) : NULL;
	caveats_relay(parts->caveats);
	if (!window)
		return arrange_rest(parts, NULL, err);
	if (!arrange_rest(parts, window, err) || !begin_leased(experiments, window, err))
		return false;
	experiments->running = window;
	scheduler_begin_window(parts->scheduler, clock_now());
	return true;
}

/* The time before the target was known belongs to the run too; nothing paused in it. */
static void widen_to_whole_run(const struct monitor *monitor, struct coz_result *result)
{
	uint64_t lead_ns = result->opened_at - monitor_started_at(monitor);

	result->opened_at -= lead_ns;
	result->real_ns += lead_ns;
	result->virtual_ns += (int64_t)lead_ns;
	memcpy(result->tally.visits, monitor_status(monitor)->tally.visits,
	       sizeof(result->tally.visits));
}

static bool write_result(const struct experiments_parts *parts, struct profile_writer *writer,
			 const struct window *window, const struct coz_result *result, GError **err)
{
	struct profile_throughput points[COZ_MAX_POINTS + 1];
	struct profile_experiment record = {
		.selected = *window->choice.target,
		.virtual_speedup = window->choice.speedup / 100.0,
		.duration_ns = MAX(result->virtual_ns, 1),
		.selected_samples = result->tally.selected_samples,
		.real_duration_ns = result->real_ns,
		.start_ns = result->opened_at - monitor_started_at(parts->monitor),
		.selected_ns = result->tally.selected_ns,
		.sampled_ns = result->tally.sampled_ns,
		.paused_ns = result->tally.paused_ns,
		.deep_ns = result->tally.deep_ns,
		.waited_ns = result->tally.waited_ns,
		.throttled_ns = result->tally.throttled_ns,
		.queued_ns = result->tally.queued_ns,
		.spinning_ns = result->tally.spinning_ns,
		.overhead_ns = result->overhead_ns,
		.in_lockstep = window_is_in_lockstep(window),
		.is_partly_seen = spaces_may_hide(parts->spaces, window->choice.target),
		.points = points,
		.nr_points = points_count(parts->points),
		.latencies = latencies_records(parts->latencies),
		.nr_latencies = latencies_count(parts->latencies),
		.verdicts = caveats_take_new(parts->caveats),
	};

	for (uint32_t i = 0; i < record.nr_points; i++) {
		points[i].name = points_at(parts->points, i)->name;
		points[i].delta = result->tally.visits[i];
	}
	if (window_is_end_to_end(window))
		points[record.nr_points++] = (struct profile_throughput){
			PROFILE_END_TO_END_POINT, 1
		};
	if (!samples_write_experiment(parts->samples, writer, record, err))
		return false;
	tracer_note_experiment(parts->tracer, &record);
	return true;
}

static bool read_result(const struct experiments_parts *parts, struct coz_result *result,
			GError **err)
{
	if (!device_end(parts->device, result, err) ||
	    !latencies_read(parts->latencies, scheduler_state(parts->scheduler).unbroken_ns, err))
		return false;
	for (uint32_t i = 0; i < points_count(parts->points); i++)
		result->tally.visits[i] *= points_at(parts->points, i)->stride;
	return true;
}

static void relay_doubts(const struct experiments_parts *parts, bool is_final)
{
	for (uint32_t i = 0; i < points_count(parts->points); i++) {
		g_autofree char *reason = latencies_doubt(parts->latencies, i, is_final);

		if (reason)
			caveats_distrust_latency(parts->caveats, i, reason);
	}
}

static bool is_kept(const struct experiments_parts *parts, const struct window *window,
		    const struct coz_result *result, bool members_exited)
{
	struct window_report report = {
		.result = result,
		.latency = latencies_of(parts->latencies, window->experiment.window_point),
		.has_latencies = latencies_count(parts->latencies),
		.members_exited = members_exited,
	};
	bool kept = scheduler_end_window(parts->scheduler, &report);

	caveats_relay(parts->caveats);
	if (kept)
		latencies_note_kept(parts->latencies);
	relay_doubts(parts, false);
	return kept;
}

void experiments_review(const struct experiments *experiments)
{
	if (experiments->written)
		relay_doubts(&experiments->parts, true);
}

bool experiments_stop(struct experiments *experiments, struct profile_writer *writer,
		      bool members_exited, GError **err)
{
	const struct window *window = g_steal_pointer(&experiments->running);
	const struct experiments_parts *parts = &experiments->parts;
	struct coz_result result;
	bool kept;

	if (!window)
		return true;
	if (!read_result(parts, &result, err))
		return false;
	kept = is_kept(parts, window, &result, members_exited);
	if (kept && window_is_end_to_end(window))
		widen_to_whole_run(parts->monitor, &result);
	if (kept && !write_result(parts, writer, window, &result, err))
		return false;
	experiments->written += kept;
	tracer_note_window(parts->tracer, window->kind, &result, kept);
	return true;
}

/* It began before the threads were seen to spin, or to meet. */
static bool follow_end_to_end(const struct experiments_parts *parts, const struct window *window,
			      GError **err)
{
	scheduler_amend_window(parts->scheduler);
	return device_extend(parts->device, window->experiment.deadline_ns, err) &&
	       device_amend(parts->device, samples_spin_ranges(parts->samples),
			    window_is_in_lockstep(window), err);
}

bool experiments_follow(struct experiments *experiments, struct profile_writer *writer, bool closed,
			GError **err)
{
	const struct experiments_parts *parts = &experiments->parts;
	const struct window *window = experiments->running;

	if (!window)
		return true;
	if (closed || scheduler_gives_up(parts->scheduler) || lease_has_lapsed(experiments))
		return experiments_stop(experiments, writer, false, err);
	if (window_is_end_to_end(window))
		return follow_end_to_end(parts, window, err);
	return renew_lease(experiments, err) && arrange_rest(parts, window, err);
}

bool experiments_running(const struct experiments *experiments)
{
	return experiments->running;
}

uint64_t experiments_written(const struct experiments *experiments)
{
	return experiments->written;
}
