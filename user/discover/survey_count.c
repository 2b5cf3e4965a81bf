// SPDX-License-Identifier: GPL-2.0
#include "discover/survey_count.h"

#include <math.h>

#include "plan/pace.h"
#include "points/prober.h"
#include "symbols/elf/marks.h"

#define LOOK_US		2000
#define MIN_BATCH_NS	(100 * NS_PER_MS)
#define SPANS		8
#define BATCH_RATE	10000.0		/* known hits a second, in a batch of more than one */
#define SPARSE_STRIDE	(1 << (SPARSE_MARK_LEVEL * MARK_LEVEL_BITS))

/* Harm is judged over windows: by a flood of hits, or by the time that the probes took. */
#define WINDOW_NS	(100 * NS_PER_MS)
#define FLOOD_HITS	2000
#define MIN_COST_NS	(8 * NS_PER_MS)
#define MAX_COST	0.3
#define MAX_CORRECTION	20.0
/* A probe that alone slows its target more than this leaves too poor a guess at its rate. */
#define MAX_SLOWDOWN	2.0

struct reading {
	uint64_t at;
	struct coz_tally tally;
};

struct batch {
	struct device *device;
	struct prober *prober;
	struct point_candidate *probed[COZ_MAX_POINTS];	/* by point; NULL if it is free */
	unsigned int strides[COZ_MAX_POINTS];
	struct reading window, latest;
	bool disturbed;					/* a harmful probe has been removed */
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

	if (!device_status(batch->device, &status, err))
		return false;
	batch->latest = (struct reading){ (uint64_t)g_get_monotonic_time() * 1000, status.tally };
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
	return !g_steal_pointer(&batch->probed[point]) ||
	       device_clear_point(batch->device, point, err);
}

/* The hits in this window that make a probe one of the harmful; UINT64_MAX if there is no harm. */
static uint64_t harmful_hits(const struct batch *batch)
{
	uint64_t cost_ns = batch->latest.tally.probe_ns - batch->window.tally.probe_ns;
	uint64_t span_ns = batch->latest.at - batch->window.at;
	uint64_t most = 0;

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

/*
 * Removes the probes that hurt. Their candidates keep a guess at their rates, and are next probed
 * alone: one that halves the speed even then is too frequent to count.
 */
static bool look(struct batch *batch, GError **err)
{
	uint64_t limit;

	if (!take_reading(batch, err))
		return false;
	limit = harmful_hits(batch);
	if (limit == UINT64_MAX && batch->latest.at - batch->window.at < WINDOW_NS)
		return true;
	for (uint32_t point = 0; point < COZ_MAX_POINTS; point++) {
		struct point_candidate *candidate = batch->probed[point];

		if (!candidate || hits_since(batch, &batch->window, point) < limit)
			continue;
		candidate->rate = rate_since(batch, &batch->window, point) * slowdown(batch) *
				  batch->strides[point];
		if (candidate->is_costly && candidate->kind != CANDIDATE_MARK &&
		    slowdown(batch) > MAX_SLOWDOWN)
			candidate->rate = INFINITY;
		candidate->is_costly = true;
		candidate->steadiness = 1;
		batch->disturbed = true;
		if (!release(batch, point, err))
			return false;
	}
	if (!device_discard_samples(batch->device, err) || !take_reading(batch, err))
		return false;
	batch->window = batch->latest;
	return true;
}

/* A candidate that the kernel can't probe is just no candidate. */
static bool place(struct batch *batch, uint32_t point, struct point_candidate *candidate,
		  GError **err)
{
	unsigned int stride = stride_of(candidate);
	GArray *probes = stride > 1 ? candidate->sparse_probes : candidate->probes;

	batch->probed[point] = candidate;
	batch->strides[point] = stride;
	candidate->rate = 0;
	for (unsigned int i = 0; i < probes->len; i++)
		g_array_index(probes, struct coz_probe, i).point = point;
	if (prober_add(batch->prober, probes, NULL) < 0)
		return release(batch, point, err);
	return look(batch, err);
}

static bool watch_until(struct batch *batch, uint64_t moment, GError **err)
{
	while (batch->latest.at < moment && !batch->disturbed) {
		g_usleep(LOOK_US);
		if (!device_check_not_stopped(batch->device, err) || !look(batch, err))
			return false;
	}
	return true;
}

/* Sets the rates, unless the batch is disturbed meanwhile. */
static bool measure(struct batch *batch, uint64_t length_ns, GError **err)
{
	const struct reading start = batch->latest;
	uint64_t hits[COZ_MAX_POINTS][SPANS];

	batch->disturbed = false;
	for (unsigned int span = 0; span < SPANS; span++) {
		const struct reading before = batch->latest;

		if (!watch_until(batch, before.at + length_ns / SPANS, err))
			return false;
		for (uint32_t point = 0; point < COZ_MAX_POINTS; point++)
			hits[point][span] = hits_since(batch, &before, point);
	}
	for (uint32_t point = 0; point < COZ_MAX_POINTS && !batch->disturbed; point++) {
		struct point_candidate *candidate = batch->probed[point];

		if (!candidate)
			continue;
		candidate->rate = rate_since(batch, &start, point) * batch->strides[point];
		candidate->steadiness = candidate_steadiness(hits[point], SPANS);
	}
	return true;
}

static bool count_batch(struct device *device, struct prober *prober, void *const *candidates,
			unsigned int count, uint64_t length_ns, GError **err)
{
	struct batch batch = { .device = device, .prober = prober };

	if (!take_reading(&batch, err))
		return false;
	batch.window = batch.latest;
	for (uint32_t point = 0; point < count; point++)
		if (!place(&batch, point, candidates[point], err))
			return false;
	/* Each disturbance removes a probe, so this ends. */
	do {
		if (!measure(&batch, length_ns, err))
			return false;
	} while (batch.disturbed);
	for (uint32_t point = 0; point < count; point++)
		if (!release(&batch, point, err))
			return false;
	return true;
}

static unsigned int batch_size(const GPtrArray *candidates, unsigned int first)
{
	unsigned int size = 0;
	double rate = 0;

	for (; size < COZ_MAX_POINTS && first + size < candidates->len; size++) {
		const struct point_candidate *candidate = candidates->pdata[first + size];

		rate += candidate->is_costly && stride_of(candidate) == 1 ?
			INFINITY : candidate->rate / stride_of(candidate);
		if (size && rate > BATCH_RATE)
			break;
	}
	return size;
}

bool survey_count(struct device *device, struct symbolizer *symbolizer, GPtrArray *candidates,
		  uint64_t length_ns, GError **err)
{
	struct prober *prober = prober_new(device, symbolizer);
	unsigned int nr_batches = 0, size;
	bool counted = true;

	for (unsigned int i = 0; i < candidates->len; i += batch_size(candidates, i))
		nr_batches++;
	length_ns = MAX(length_ns / MAX(nr_batches, 1), MIN_BATCH_NS);
	for (unsigned int i = 0; counted && i < candidates->len; i += size) {
		size = batch_size(candidates, i);
		counted = count_batch(device, prober, candidates->pdata + i, size, length_ns, err);
	}
	prober_free(prober);
	return counted;
}
