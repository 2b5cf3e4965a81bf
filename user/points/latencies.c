// SPDX-License-Identifier: GPL-2.0
#include "points/latencies.h"

#include "base/clock.h"
#include "points/trust.h"

/* Percentiles are kept while no more than one edge in this many is out of turn on its thread. */
#define UNPAIRED_PARTS	100

/* Calls that were not timed matter once they are one in this many. */
#define UNTIMED_PARTS	100

/* A load that is only starting may look like drift. */
#define DRIFT_PATIENCE_NS (3 * NS_PER_SECOND)

struct latencies {
	struct device *device;
	const struct points *points;
	struct messages *messages;
	uint32_t overlapping;	/* a mask of points, like the next */
	uint32_t settled;	/* counted for long enough to show drift */
	struct trust trusts[COZ_MAX_POINTS];
	struct coz_call_counts calls[COZ_MAX_POINTS];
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

static bool is_paired(const struct coz_latency *figures)
{
	return figures->window.unpaired * UNPAIRED_PARTS <= figures->window.departures;
}

static void watch(struct latencies *latencies, const struct coz_latency *figures,
		  uint64_t unbroken_ns)
{
	const struct point *point = points_at(latencies->points, figures->point);
	uint32_t bit = 1U << figures->point;
	/* The figures start afresh after a rest, unless the probes have stayed in. */
	uint64_t counted_ns = latencies->overlapping & bit ? point->counted_ns : unbroken_ns;

	latencies->settled &= ~bit;
	latencies->settled |= counted_ns >= DRIFT_PATIENCE_NS ? bit : 0;
	latencies->calls[figures->point] = figures->calls;
	trust_note_window(&latencies->trusts[figures->point], figures, is_paired(figures));
}

static struct profile_latency describe(struct latencies *latencies, struct coz_latency *figures)
{
	const struct point *point = points_at(latencies->points, figures->point);
	bool paired = is_paired(figures);

	/* A call that began in a rest could not be timed, and long ones would be left out most. */
	if ((!paired && !point->has_counters) || point->times_calls)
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
		watch(latencies, figures, unbroken_ns);
		latencies->records[latencies->count++] = describe(latencies, figures);
	}
	return true;
}

void latencies_note_kept(struct latencies *latencies)
{
	for (size_t i = 0; i < latencies->count; i++)
		trust_note_kept(&latencies->trusts[latencies->figures[i].point],
				&latencies->figures[i]);
}

static char *describe_drift(const struct trust *trust, const char *remedy)
{
	return g_strdup_printf("its begins and ends drift apart: %llu began and %llu ended.\n%s",
			       trust->now.arrivals, trust->now.departures, remedy);
}

static char *doubt_of_calls(const struct latencies *latencies, uint32_t point)
{
	const struct coz_call_counts *calls = &latencies->calls[point];

	if (calls->crowded_out * UNTIMED_PARTS > calls->entered)
		return g_strdup_printf("too many calls are open at once, or never return: %llu of %llu could not be timed.\n"
				       "Name two places that each request passes: --latency BEGIN,END",
				       calls->crowded_out, calls->entered);
	if (calls->unwound * UNTIMED_PARTS > calls->entered)
		messages_warn_and_keep(latencies->messages,
				       "%llu of %llu calls of %s never returned, as after an exception, a longjmp or a panic. Its figures are those of the rest",
				       calls->unwound, calls->entered,
				       points_at(latencies->points, point)->name);
	return NULL;
}

char *latencies_doubt(const struct latencies *latencies, uint32_t point, bool is_final)
{
	const struct trust *trust = &latencies->trusts[point];
	struct coz_spans longest = { 0 };
	enum doubt doubt = is_final ? trust_at_end(trust, &longest) : trust_so_far(trust);
	double longest_ms = (double)longest.ns / (double)MAX(longest.count, 1) / NS_PER_MS;
	char *untimed = is_final ? doubt_of_calls(latencies, point) : NULL;

	if (untimed)
		return untimed;
	if (!is_final && !(latencies->settled & 1U << point))
		return NULL;
	switch (doubt) {
	case DOUBT_UNENDED:
		return describe_drift(trust, "Name every way that a request can end: --latency BEGIN,END,END...");
	case DOUBT_UNBEGUN:
		return describe_drift(trust, "Name a begin that every request passes, and ends that it passes once.");
	case DOUBT_NEVER_DRAINED:
		/* Counters have seen every begin. */
		return points_at(latencies->points, point)->has_counters ? NULL :
			g_strdup("its requests overlap and never all ended, so those in flight at the attach can't be counted.\n"
				 "Attach before the load begins, or stop the load for a moment.");
	case DOUBT_LONG_MISSED:
		return g_strdup_printf("much of it is in %llu requests of about %.0f ms, and too few of those fell in experiments.\n"
				       "Profile for longer (-d SECS).", longest.count, longest_ms);
	case DOUBT_ONE_MISSED:
		messages_warn_and_keep(latencies->messages,
				       "one request of %s took %.0f ms, and its gains may leave that out. If such requests recur, profile for longer",
				       points_at(latencies->points, point)->name, longest_ms);
		return NULL;
	default:
		return NULL;
	}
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
