// SPDX-License-Identifier: GPL-2.0
#include "points/trust.h"

#include <string.h>

/*
 * Edges have drifted once one in this many has no partner. Requests that are truly in flight may be
 * as many, but their number doesn't grow with that of the ends.
 */
#define DRIFT_PARTS	20
#define MIN_DRIFT	100
#define DRIFT_GROWTH	1.5

/* Each orphan follows a false drain or two, so it takes more to show that none is left. */
#define MIN_DRAINS	3
#define DRAINS_PER_ORPHAN 2

/* Rare requests with this share of all latency must be in experiments this often. */
#define MISSED_PARTS	5
#define RARE_PARTS	8
#define MIN_KEPT	3
/* A speedup may have made them this many octaves shorter. */
#define SPED_OCTAVES	2

void trust_note_window(struct trust *trust, const struct coz_latency *figures, bool paired)
{
	struct coz_request_counts *checkpoints = trust->checkpoints;

	/* The counts start afresh after a rest. */
	if (figures->session.departures < trust->now.departures)
		memset(trust->checkpoints, 0, sizeof(trust->checkpoints));
	trust->now = figures->session;
	if (trust->now.departures && trust->now.departures >= 2 * checkpoints[1].departures) {
		checkpoints[0] = checkpoints[1];
		checkpoints[1] = trust->now;
	}
	*(paired ? &trust->paired_ends : &trust->unpaired_ends) += figures->window.departures;
	memcpy(trust->spans, figures->spans, sizeof(trust->spans));
}

void trust_note_kept(struct trust *trust, const struct coz_latency *figures)
{
	for (int bucket = 0; bucket < COZ_LATENCY_BUCKETS; bucket++)
		trust->kept[bucket >> COZ_BUCKET_BITS] += figures->window.histogram[bucket];
}

/* With at most half the ends that there are now; all zeros if there is none. */
static const struct coz_request_counts *earlier(const struct trust *trust)
{
	return &trust->checkpoints[0];
}

static bool has_grown(const struct trust *trust, uint64_t strays, uint64_t before)
{
	return earlier(trust)->departures && strays >= MIN_DRIFT &&
	       (double)strays >= DRIFT_GROWTH * (double)before;
}

enum doubt trust_so_far(const struct trust *trust)
{
	const struct coz_request_counts *now = &trust->now, *then = earlier(trust);

	if (has_grown(trust, now->in_flight, then->in_flight) &&
	    now->in_flight * DRIFT_PARTS > now->arrivals)
		return DOUBT_UNENDED;
	if (has_grown(trust, now->orphans, then->orphans) &&
	    now->orphans * DRIFT_PARTS > now->departures)
		return DOUBT_UNBEGUN;
	return DOUBT_NONE;
}

/* Without pairs the mean rests on the count in flight, which only a drain proves right. */
static enum doubt doubt_of_count(const struct trust *trust)
{
	const struct coz_request_counts *now = &trust->now, *then = earlier(trust);

	if (now->drains >= then->drains + MIN_DRAINS +
			   DRAINS_PER_ORPHAN * (now->orphans - then->orphans))
		return DOUBT_NONE;
	if (has_grown(trust, now->in_flight, then->in_flight))
		return DOUBT_UNENDED;
	return now->orphans ? DOUBT_NEVER_DRAINED : DOUBT_NONE;
}

static enum doubt doubt_of_longest(const struct trust *trust, struct coz_spans *longest)
{
	struct coz_spans all = { 0 };
	int octave = COZ_LATENCY_OCTAVES;
	uint64_t kept = 0;

	for (int i = 0; i < COZ_LATENCY_OCTAVES; i++) {
		all.count += trust->spans[i].count;
		all.ns += trust->spans[i].ns;
	}
	while (octave && longest->ns <= all.ns / MISSED_PARTS) {
		longest->count += trust->spans[--octave].count;
		longest->ns += trust->spans[octave].ns;
	}
	for (int i = 0; i < COZ_LATENCY_OCTAVES; i++)
		kept += i >= octave - SPED_OCTAVES ? trust->kept[i] : 0;
	if (!longest->count || longest->count * RARE_PARTS > all.count || kept >= MIN_KEPT)
		return DOUBT_NONE;
	return longest->count > 1 ? DOUBT_LONG_MISSED : DOUBT_ONE_MISSED;
}

enum doubt trust_at_end(const struct trust *trust, struct coz_spans *longest)
{
	*longest = (struct coz_spans){ 0 };
	if (trust_so_far(trust))
		return trust_so_far(trust);
	return trust->unpaired_ends > trust->paired_ends ? doubt_of_count(trust) :
							   doubt_of_longest(trust, longest);
}
