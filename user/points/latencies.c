// SPDX-License-Identifier: GPL-2.0
#include "points/latencies.h"

#include "base/clock.h"

/* Percentiles are kept while no more than one edge in this many is out of turn on its thread. */
#define UNPAIRED_PARTS	100

/*
 * Edges have drifted once one in this many has no partner. Requests that are truly in flight, now
 * or at the attach, are as many too for a while: so it also takes a number, and some time.
 */
#define DRIFT_PARTS	20
#define MIN_DRIFT	100
#define DRIFT_PATIENCE_NS (3 * NS_PER_SECOND)

struct latencies {
	struct device *device;
	const struct points *points;
	struct messages *messages;
	uint32_t overlapping;	/* a mask of points, like the next */
	uint32_t warned_of_drift;
	struct coz_latency figures[COZ_MAX_LATENCIES];
	struct profile_latency records[COZ_MAX_LATENCIES];	/* these borrow from those */
	size_t count;
};

struct latencies *latencies_new(struct device *device, const struct points *points,
				struct messages *messages)
{
	struct latencies *latencies = g_new0(struct latencies, 1);

	latencies->device = device;
	latencies->points = points;
	latencies->messages = messages;
	return latencies;
}

void latencies_free(struct latencies *latencies)
{
	g_free(latencies);
}

static bool has_drifted(uint64_t strays, uint64_t all)
{
	return strays >= MIN_DRIFT && strays * DRIFT_PARTS > all;
}

static void watch_drift(struct latencies *latencies, const struct coz_latency *figures,
			uint64_t unbroken_ns)
{
	const struct point *point = points_at(latencies->points, figures->point);
	bool unended = has_drifted(figures->session.in_flight, figures->session.arrivals);
	bool unbegun = has_drifted(figures->session.orphans, figures->session.departures);
	uint32_t bit = 1U << figures->point;
	/* The figures start afresh after a rest, unless the probes have stayed in. */
	uint64_t counted_ns = latencies->overlapping & bit ? point->counted_ns : unbroken_ns;

	if ((latencies->warned_of_drift & bit) || counted_ns < DRIFT_PATIENCE_NS ||
	    !(unended || unbegun))
		return;
	latencies->warned_of_drift |= bit;
	messages_warn_and_keep(latencies->messages,
			       "the begins and ends of %s drift apart, so its latency is not to be trusted: %llu began and %llu ended. %s",
			       point->name, figures->session.arrivals, figures->session.departures,
			       unended ?
			       "Name every way that a request can end: --latency BEGIN,END,END..." :
			       "Name a begin that every request passes, and ends that it passes once.");
}

static struct profile_latency describe(struct latencies *latencies, struct coz_latency *figures)
{
	const struct point *point = points_at(latencies->points, figures->point);
	bool paired = figures->window.unpaired * UNPAIRED_PARTS <= figures->window.departures;

	if (!paired && !point->has_counters)
		latencies->overlapping |= 1U << figures->point;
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

bool latencies_read(struct latencies *latencies, uint64_t unbroken_ns, GError **err)
{
	latencies->count = 0;
	for (unsigned int i = 0; i < points_count(latencies->points); i++) {
		struct coz_latency *figures = &latencies->figures[latencies->count];

		if (!points_at(latencies->points, i)->is_latency)
			continue;
		if (!device_latency(latencies->device, i, figures, err))
			return false;
		watch_drift(latencies, figures, unbroken_ns);
		latencies->records[latencies->count++] = describe(latencies, figures);
	}
	return true;
}

size_t latencies_count(const struct latencies *latencies)
{
	return latencies->count;
}

const struct profile_latency *latencies_records(const struct latencies *latencies)
{
	return latencies->records;
}

uint32_t latencies_overlapping(const struct latencies *latencies)
{
	return latencies->overlapping;
}

const struct coz_latency *latencies_of(const struct latencies *latencies, uint32_t point)
{
	for (size_t i = 0; i < latencies->count; i++)
		if (latencies->figures[i].point == point)
			return &latencies->figures[i];
	return NULL;
}
