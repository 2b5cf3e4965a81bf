// SPDX-License-Identifier: GPL-2.0
#include "points/latencies.h"

#include "record/diagnosis.h"

/* Percentiles are kept while no more than one edge in this many is out of turn on its thread. */
#define UNPAIRED_PARTS	100

/*
 * Edges have drifted once one in this many has no partner. Requests that are truly in flight, now
 * or at the attach, are as many too for a while: so it also takes a number, and some time.
 */
#define DRIFT_PARTS	20
#define MIN_DRIFT	100
#define DRIFT_PATIENCE_NS (3 * NS_PER_SECOND)

static bool has_drifted(uint64_t strays, uint64_t all)
{
	return strays >= MIN_DRIFT && strays * DRIFT_PARTS > all;
}

static void watch_drift(struct session *session, struct point *point,
			const struct coz_latency *figures)
{
	bool unended = has_drifted(figures->session.in_flight, figures->session.arrivals);
	bool unbegun = has_drifted(figures->session.orphans, figures->session.departures);
	/* The figures start afresh after a rest, unless the probes have stayed in. */
	uint64_t counted_ns = point->overlaps ? point->counted_ns :
			      session_elapsed(session) - session->slowdown.changed_at;

	if (point->warned_of_drift || counted_ns < DRIFT_PATIENCE_NS || !(unended || unbegun))
		return;
	point->warned_of_drift = true;
	diagnosis_warn(session,
		       g_strdup_printf("the begins and ends of %s drift apart, so its latency is not to be trusted: %llu began and %llu ended. %s",
				       point->name, figures->session.arrivals,
				       figures->session.departures,
				       unended ?
				       "Name every way that a request can end: --latency BEGIN,END,END..." :
				       "Name a begin that every request passes, and ends that it passes once."));
}

static struct profile_latency describe(struct point *point, struct coz_latency *figures)
{
	bool paired = figures->window.unpaired * UNPAIRED_PARTS <= figures->window.departures;

	point->overlaps |= !paired && !point->has_counters;
	/*
	 * Requests from before the attach can hide in the count in flight, but not from these sums.
	 */
	if (paired && figures->window.timed)
		figures->window.flight_ns = (int64_t)((double)figures->window.timed_ns *
						      (double)figures->window.departures /
						      (double)figures->window.timed);
	figures->window.arrivals *= point->stride;
	figures->window.departures *= point->stride;
	figures->window.outstanding *= point->stride;
	figures->window.flight_ns *= (int64_t)point->stride;
	return (struct profile_latency){
		.name = point->name,
		.arrivals = figures->window.arrivals,
		.departures = figures->window.departures,
		.outstanding = figures->window.outstanding,
		.flight_ns = figures->window.flight_ns,
		.histogram = paired ? figures->window.histogram : NULL,
	};
}

bool latencies_read(struct session *session, struct latencies *latencies, GError **err)
{
	latencies->count = 0;
	for (unsigned int i = 0; i < session->points.count; i++) {
		struct point *point = &session->points.list[i];
		struct coz_latency *figures = &latencies->figures[latencies->count];

		if (!point->is_latency)
			continue;
		if (!device_latency(session->device, i, figures, err))
			return false;
		watch_drift(session, point, figures);
		latencies->records[latencies->count++] = describe(point, figures);
	}
	return true;
}

const struct coz_latency *latencies_of(const struct latencies *latencies, uint32_t point)
{
	for (size_t i = 0; i < latencies->count; i++)
		if (latencies->figures[i].point == point)
			return &latencies->figures[i];
	return NULL;
}
