// SPDX-License-Identifier: GPL-2.0
#include "record/monitor.h"

#include <sched.h>

struct monitor {
	struct device *device;
	struct scheduler *scheduler;
	struct points *points;
	double max_slowdown;

	uint64_t started_at;
	uint64_t now;
	struct coz_status status;
	uint64_t lost_before;	/* samples, while we were reading the members' files */
	uint64_t agent_before_ns;
};

struct monitor *monitor_new(struct device *device, struct scheduler *scheduler,
			    struct points *points, double max_slowdown)
{
	struct monitor *monitor = g_new0(struct monitor, 1);

	monitor->device = device;
	monitor->scheduler = scheduler;
	monitor->points = points;
	monitor->max_slowdown = max_slowdown;
	return monitor;
}

void monitor_free(struct monitor *monitor)
{
	g_free(monitor);
}

static bool is_bounded(const struct monitor *monitor)
{
	return monitor->max_slowdown > 0;
}

bool monitor_open(struct monitor *monitor, GError **err)
{
	monitor->agent_before_ns = clock_read(CLOCK_THREAD_CPUTIME_ID);
	return !is_bounded(monitor) || device_rest(monitor->device, &(struct coz_rest){ 0 }, err);
}

bool monitor_start_counting(struct monitor *monitor, GError **err)
{
	struct coz_status status;

	if (!device_status(monitor->device, &status, err))
		return false;
	monitor->lost_before = status.lost_samples;
	points_start_counting(monitor->points, &status.tally);
	return true;
}

void monitor_start_clock(struct monitor *monitor)
{
	monitor->started_at = clock_now();
	monitor->now = monitor->started_at;
	scheduler_start(monitor->scheduler, monitor->now);
}

/* @cpus has room for each CPU's figures, or is NULL. */
static bool read_costs(const struct monitor *monitor, struct coz_cpu_cost *cpus,
		       struct cost_reading *reading, GError **err)
{
	struct coz_costs costs = {
		.cpus = (uintptr_t)cpus,
		.nr_cpus = cpus ? device_info(monitor->device)->nr_rings : 0,
	};

	if (!device_costs(monitor->device, &costs, err))
		return false;
	*reading = (struct cost_reading){
		.cpus = cpus,
		.resting = costs.resting,
		.rested_ns = costs.rested_ns,
		.agent_ns = clock_read(CLOCK_THREAD_CPUTIME_ID) - monitor->agent_before_ns,
		.agent_cpu = (size_t)sched_getcpu(),
	};
	return true;
}

static bool explain_breach(const struct breach *breach, double max_slowdown, GError **err)
{
	if (breach->kind == BREACH_COSTLY_REST)
		return error_set(err, ERROR_FAILED,
				 "--max-slowdown %g can't be kept: even between experiments, profiling takes %.1f%% of the time\n%s",
				 max_slowdown, 100 * breach->share,
				 breach->keeps_points ?
				 "The latency of calls, or of requests that overlap, needs its probes all the time: raise the bound, or count the ends with -p" :
				 "A program that maps its own file as data keeps its probes in, and another session keeps the hooks in (see cozctl status): raise the bound, or choose a rarer point");
	return error_set(err, ERROR_FAILED,
			 "--max-slowdown %g can't be kept: cozctl's own CPU time has left no room for an experiment in %.0f s\n"
			 "Raise the bound, or give cozctl a CPU that the program doesn't use: taskset -c CPU cozctl",
			 max_slowdown, (double)breach->rest_ns / NS_PER_SECOND);
}

static bool account(struct monitor *monitor, uint64_t now, GError **err)
{
	g_autofree struct coz_cpu_cost *cpus = NULL;
	struct cost_reading costs = { 0 };
	struct breach breach;

	if (is_bounded(monitor)) {
		cpus = g_new0(struct coz_cpu_cost, device_info(monitor->device)->nr_rings);
		if (!read_costs(monitor, cpus, &costs, err))
			return false;
	}
	return scheduler_note_costs(monitor->scheduler, now, &costs, &breach) ||
	       explain_breach(&breach, monitor->max_slowdown, err);
}

bool monitor_read(struct monitor *monitor, GError **err)
{
	uint64_t now = clock_now();
	struct coz_status status;

	if (!device_status(monitor->device, &status, err) || !account(monitor, now, err))
		return false;
	for (uint32_t i = 0; i < points_count(monitor->points); i++) {
		const struct point *point = points_at(monitor->points, i);
		uint64_t hits = status.tally.visits[i] - point->hits;
		uint64_t span_ns =
			scheduler_note_hits(monitor->scheduler, i, hits, point->has_counters);

		points_count_hits(monitor->points, i, hits, span_ns);
		status.tally.visits[i] = point->visits;
	}
	status.lost_samples -= monitor->lost_before;
	scheduler_note_tally(monitor->scheduler, &status.tally);
	monitor->status = status;
	monitor->now = now;
	return true;
}

bool monitor_read_lost_events(struct monitor *monitor, GError **err)
{
	struct coz_status status;

	if (!device_status(monitor->device, &status, err))
		return false;
	monitor->status.lost_events = status.lost_events;
	return true;
}

bool monitor_rest(struct monitor *monitor, const struct window *window, uint32_t kept_points,
		  GError **err)
{
	struct rest_order order = scheduler_next_rest(monitor->scheduler, window, kept_points);
	struct coz_rest rest = { .after_ns = order.after_ns, .kept_points = kept_points };
	uint64_t began = clock_now(), waking_ns;
	struct cost_reading costs;

	if (order.kind != REST_UNCHANGED && !device_rest(monitor->device, &rest, err))
		return false;
	if (order.kind != REST_WAKE_UNTIL)
		return true;
	waking_ns = clock_now() - began;
	if (!read_costs(monitor, NULL, &costs, err))
		return false;
	scheduler_note_waking(monitor->scheduler, waking_ns, &costs);
	return true;
}

uint64_t monitor_started_at(const struct monitor *monitor)
{
	return monitor->started_at;
}

uint64_t monitor_now(const struct monitor *monitor)
{
	return monitor->now;
}

uint64_t monitor_elapsed_ns(const struct monitor *monitor)
{
	return monitor->now - monitor->started_at;
}

const struct coz_status *monitor_status(const struct monitor *monitor)
{
	return &monitor->status;
}
