// SPDX-License-Identifier: GPL-2.0
#include "discover/survey_count.h"

#include <math.h>

#include "base/clock.h"
#include "plan/pace.h"
#include "points/prober.h"
#include "symbols/elf/marks.h"

#define LOOK_US		2000
#define MIN_BATCH_NS	(100 * NS_PER_MS)
#define SPANS		8
#define BATCH_RATE	10000.0		/* known hits a second, in a batch of more than one */
#define REPLY_POINT	(COZ_MAX_POINTS - 1)	/* the others are for candidates */
#define SPARSE_STRIDE	(1 << (SPARSE_MARK_LEVEL * MARK_LEVEL_BITS))

/* Harm is judged over windows: by a flood of hits, or by the time that the probes took. */
#define WINDOW_NS	(100 * NS_PER_MS)
#define FLOOD_HITS	2000
#define MIN_COST_NS	(8 * NS_PER_MS)
#define MAX_COST	0.3
#define MAX_CORRECTION	20.0
/* A probe that alone slows its target more than this leaves too poor a guess at its rate. */
#define MAX_SLOWDOWN	2.0

/*
 * Hits for each reply give a rate however slow the target has become. A server answers in bursts,
 * so harm is borne a little longer if that gives enough replies.
 */
#define MIN_REPLIES	20
#define GOOD_REPLIES	200
#define PATIENCE_NS	(40 * NS_PER_MS)

struct reading {
	uint64_t at;
	struct coz_tally tally;
};

struct batch {
	const struct survey_counting *how;
	struct prober *prober;
	struct point_candidate *probed[COZ_MAX_POINTS];	/* by point; NULL if it is free */
	unsigned int strides[COZ_MAX_POINTS];
	struct reading window, latest;
	bool disturbed;					/* the probes have been removed, for harm */
};

static bool is_heavy(const struct point_candidate *candidate)
{
	return candidate->is_costly || candidate->rate > BATCH_RATE;
}

static unsigned int stride_of(const struct point_candidate *candidate)
{
	return candidate->sparse_probes->len && is_heavy(candidate) ? SPARSE_STRIDE : 1;
}

static bool take_reading(struct batch *batch, GError **err)
{
	struct coz_status status;

	if (!device_status(batch->how->device, &status, err))
		return false;
	batch->latest = (struct reading){ clock_now(), status.tally };
	return true;
}

static uint64_t hits_since(const struct batch *batch, const struct reading *since, uint32_t point)
{
	return batch->latest.tally.visits[point] - since->tally.visits[point];
}

static double rate_since(const struct batch *batch, const struct reading *since, uint32_t point)
{
	return (double)hits_since(batch, since, point) * NS_PER_SECOND /
	       (double)MAX(batch->latest.at - since->at, 1);
}

static bool release(struct batch *batch, uint32_t point, GError **err)
{
	batch->probed[point] = NULL;
	return device_clear_point(batch->how->device, point, err);
}

static bool awaits_replies(const struct batch *batch)
{
	const struct point_candidate *replies = batch->how->replies;

	return replies && replies->rate * PATIENCE_NS >= GOOD_REPLIES * (double)NS_PER_SECOND &&
	       hits_since(batch, &batch->window, REPLY_POINT) < GOOD_REPLIES &&
	       batch->latest.at - batch->window.at < PATIENCE_NS;
}

/* The hits in this window that make a probe one of the harmful; UINT64_MAX if there is no harm. */
static uint64_t harmful_hits(const struct batch *batch)
{
	uint64_t cost_ns = batch->latest.tally.probe_ns - batch->window.tally.probe_ns;
	uint64_t span_ns = batch->latest.at - batch->window.at;
	uint64_t most = 0;

	if (awaits_replies(batch))
		return UINT64_MAX;
	for (uint32_t point = 0; point < COZ_MAX_POINTS; point++)
		if (batch->probed[point])
			most = MAX(most, hits_since(batch, &batch->window, point));
	if (most && cost_ns >= MIN_COST_NS && (double)cost_ns > MAX_COST * (double)span_ns)
		return (most + 1) / 2;
	if (most >= FLOOD_HITS &&
	    (double)most * NS_PER_SECOND > CANDIDATE_MAX_RATE * (double)span_ns)
		return most / 2;
	return UINT64_MAX;
}

/* How many times faster the target would have run in this window without the probes. */
static double slowdown(const struct batch *batch)
{
	double cost = (double)(batch->latest.tally.probe_ns - batch->window.tally.probe_ns);
	double all = (double)(batch->latest.tally.sampled_ns - batch->window.tally.sampled_ns);

	return all > 0 ? all / MAX(all - cost, all / MAX_CORRECTION) : 1;
}

/* The rate that the probe on @point would have had in this window, had it done no harm. */
static double guess_rate(const struct batch *batch, uint32_t point)
{
	const struct point_candidate *candidate = batch->probed[point];
	uint64_t replies = hits_since(batch, &batch->window, REPLY_POINT);

	if (replies >= MIN_REPLIES && batch->how->replies)
		return (double)hits_since(batch, &batch->window, point) / (double)replies *
		       batch->how->replies->rate;
	if (candidate->is_costly && candidate->kind != CANDIDATE_MARK &&
	    slowdown(batch) > MAX_SLOWDOWN)
		return INFINITY;
	return rate_since(batch, &batch->window, point) * slowdown(batch);
}

static bool start_window(struct batch *batch, GError **err)
{
	if ((!batch->how->take_samples && !device_discard_samples(batch->how->device, err)) ||
	    !take_reading(batch, err))
		return false;
	batch->window = batch->latest;
	return true;
}

/*
 * If probes hurt, it removes them all, which is quickest. The candidates that were to blame leave
 * the batch with a guess at their rates, and are next probed alone.
 */
static bool look(struct batch *batch, GError **err)
{
	uint64_t limit;

	if (!take_reading(batch, err))
		return false;
	limit = harmful_hits(batch);
	if (limit == UINT64_MAX)
		return batch->latest.at - batch->window.at < WINDOW_NS || start_window(batch, err);
	for (uint32_t point = 0; point < REPLY_POINT; point++) {
		struct point_candidate *candidate = batch->probed[point];

		if (!candidate || hits_since(batch, &batch->window, point) < limit)
			continue;
		candidate->rate = guess_rate(batch, point) * batch->strides[point];
		candidate->is_costly = true;
		candidate->steadiness = 1;
		batch->probed[point] = NULL;
	}
	batch->disturbed = true;
	return device_clear_point(batch->how->device, COZ_ALL_POINTS, err);
}

static bool add_probes(struct batch *batch, uint32_t point, const GArray *wanted)
{
	g_autoptr(GArray) probes = g_array_copy((GArray *)wanted);

	for (unsigned int i = 0; i < probes->len; i++)
		g_array_index(probes, struct coz_probe, i).point = point;
	return prober_add(batch->prober, probes, NULL) >= 0;
}

/* A candidate that the kernel can't probe is just no candidate. */
static bool place_all(struct batch *batch, GError **err)
{
	batch->disturbed = false;
	if (batch->how->replies)
		add_probes(batch, REPLY_POINT, batch->how->replies->probes);
	if (!start_window(batch, err))
		return false;
	for (uint32_t point = 0; point < REPLY_POINT && !batch->disturbed; point++) {
		const struct point_candidate *candidate = batch->probed[point];

		if (!candidate)
			continue;
		if (!add_probes(batch, point, batch->strides[point] > 1 ? candidate->sparse_probes :
									  candidate->probes) &&
		    !release(batch, point, err))
			return false;
		if (!look(batch, err))
			return false;
	}
	/* Only from here on do all count side by side. */
	return batch->disturbed || start_window(batch, err);
}

static bool watch_until(struct batch *batch, uint64_t moment, GError **err)
{
	const struct survey_counting *how = batch->how;

	while (batch->latest.at < moment && !batch->disturbed) {
		g_usleep(LOOK_US);
		if (!device_check_not_stopped(how->device, err) ||
		    (how->take_samples && !how->take_samples(how->data, err)) || !look(batch, err))
			return false;
	}
	return true;
}

/* Sets the rates, unless the batch is disturbed meanwhile. */
static bool measure(struct batch *batch, uint64_t length_ns, GError **err)
{
	const struct reading start = batch->latest;
	uint64_t rates[COZ_MAX_POINTS][SPANS];

	/* Reading symbols may stretch a span, so spans are compared by their rates. */
	for (unsigned int span = 0; span < SPANS; span++) {
		const struct reading before = batch->latest;

		if (!watch_until(batch, before.at + length_ns / SPANS, err))
			return false;
		for (uint32_t point = 0; point < COZ_MAX_POINTS; point++)
			rates[point][span] = (uint64_t)ceil(rate_since(batch, &before, point));
	}
	for (uint32_t point = 0; point < COZ_MAX_POINTS && !batch->disturbed; point++) {
		struct point_candidate *candidate = batch->probed[point];

		if (!candidate)
			continue;
		candidate->rate = rate_since(batch, &start, point) * batch->strides[point];
		candidate->steadiness = candidate_steadiness(rates[point], SPANS);
	}
	return true;
}

/* Samples are worth waiting for even if no candidate is left. */
static bool has_work(const struct batch *batch)
{
	for (uint32_t point = 0; point < COZ_MAX_POINTS; point++)
		if (batch->probed[point])
			return true;
	return batch->how->take_samples;
}

static bool count_batch(struct batch *batch, void *const *candidates, unsigned int count,
			uint64_t length_ns, GError **err)
{
	uint64_t deadline = clock_now() + length_ns;

	for (uint32_t point = 0; point < count; point++) {
		batch->probed[point] = candidates[point];
		batch->strides[point] = stride_of(candidates[point]);
		batch->probed[point]->rate = 0;
	}
	/* Each disturbance removes a candidate, so this ends. */
	while (has_work(batch)) {
		if (!place_all(batch, err) || !measure(batch, length_ns, err))
			return false;
		if (!batch->disturbed)
			return device_clear_point(batch->how->device, COZ_ALL_POINTS, err);
		length_ns = (uint64_t)MAX((int64_t)(deadline - clock_now()), (int64_t)MIN_BATCH_NS);
	}
	return true;
}

static unsigned int batch_size(const GPtrArray *candidates, unsigned int first)
{
	unsigned int size = 0;
	double rate = 0;

	for (; size < REPLY_POINT && first + size < candidates->len; size++) {
		const struct point_candidate *candidate = candidates->pdata[first + size];

		rate += candidate->is_costly && stride_of(candidate) == 1 ?
			INFINITY : candidate->rate / stride_of(candidate);
		if (size && rate > BATCH_RATE)
			break;
	}
	return size;
}

bool survey_count(const struct survey_counting *how, GPtrArray *candidates, uint64_t length_ns,
		  GError **err)
{
	struct prober *prober = prober_new(how->device, how->symbolizer);
	unsigned int nr_batches = 0, size;
	bool counted = true;

	for (unsigned int i = 0; i < candidates->len; i += batch_size(candidates, i))
		nr_batches++;
	length_ns = MAX(length_ns / MAX(nr_batches, 1), MIN_BATCH_NS);
	for (unsigned int i = 0; counted && i < candidates->len; i += size) {
		struct batch batch = { .how = how, .prober = prober };

		size = batch_size(candidates, i);
		counted = count_batch(&batch, candidates->pdata + i, size, length_ns, err);
	}
	prober_free(prober);
	return counted;
}
