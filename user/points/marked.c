// SPDX-License-Identifier: GPL-2.0
#include "points/marked.h"

#include "points/points.h"

/* Hits a second. They are over a level's step apart, so a steady rate has a level that it keeps. */
#define MAX_HIT_RATE	2000.0
#define MIN_HIT_RATE	60.0
#define MIN_HITS	50

static uint32_t edge_of(enum mark_kind kind)
{
	if (kind == MARK_THROUGHPUT)
		return 0;
	return kind == MARK_BEGIN ? COZ_PROBE_BEGIN : COZ_PROBE_END;
}

static const struct placed_mark *mark_at(const struct point *point, unsigned int index)
{
	return &g_array_index(point->marks, struct placed_mark, index);
}

static bool probe_mark(struct session *session, const struct point *point,
		       const struct placed_mark *mark, GError **err)
{
	struct coz_probe probe = {
		.place = mark->places[point->level],
		.point = point->number,
		.flags = mark->edge,
	};
	g_autoptr(GArray) probes = g_array_new(FALSE, FALSE, sizeof(probe));
	int count = points_add_probes(session, g_array_append_val(probes, probe), err);

	if (count < 0)
		g_prefix_error(err, "marked point %s: ", point->name);
	return count >= 0;
}

static bool add_mark(struct session *session, uint32_t id, const struct mark *mark, GError **err)
{
	struct point *point = points_marked(session, mark->name, mark->kind != MARK_THROUGHPUT);
	struct placed_mark placed = {
		.edge = edge_of(mark->kind),
		.counter = COZ_PLACE(id, mark->counter & COZ_MAX_OFFSET),
	};

	if (!point)
		return true;
	for (int level = 0; level < MARK_LEVELS; level++)
		placed.places[level] = COZ_PLACE(id, mark->offsets[level]);
	g_array_append_val(point->marks, placed);
	return probe_mark(session, point, &placed, err);
}

bool marked_search(struct session *session, unsigned int first, GError **err)
{
	const GArray *ids = object_sync_ids(session->sync);

	for (unsigned int i = first; i < ids->len; i++) {
		uint32_t id = g_array_index(ids, uint32_t, i);
		g_autoptr(GArray) marks = marks_list(symbolizer_object(session->symbolizer, id));

		for (unsigned int j = 0; j < marks->len; j++)
			if (!add_mark(session, id, &g_array_index(marks, struct mark, j), err))
				return false;
	}
	return true;
}

void marked_forget(struct session *session, uint32_t id)
{
	for (unsigned int i = 0; i < session->points.count; i++) {
		struct point *point = &session->points.list[i];

		for (unsigned int j = point->marks ? point->marks->len : 0; j--;)
			if (COZ_PLACE_OBJECT(mark_at(point, j)->counter) == id)
				g_array_remove_index(point->marks, j);
	}
}

bool marked_take_counters(struct session *session, GError **err)
{
	struct counter counter;

	while (session->counters && counters_next(session->counters, &counter)) {
		struct point *point =
			points_marked(session, counter.name, counter.kind != MARK_THROUGHPUT);
		struct coz_probe probe = {
			.place = counter.word,
			.point = point ? point->number : 0,
			.flags = COZ_PROBE_COUNTER | edge_of(counter.kind),
		};

		if (!point)
			continue;
		point->has_counters = true;
		if (!device_add_probe(session->device, &probe, err))
			return false;
	}
	return true;
}

/* The nth begin and the nth end are a fair sample of requests only if each has a single count. */
static bool may_skip_visits(const struct point *point)
{
	if (!point->marks || point->has_counters)
		return false;
	for (unsigned int i = 0; point->is_latency && i < point->marks->len; i++)
		for (unsigned int j = 0; j < i; j++)
			if (mark_at(point, i)->edge == mark_at(point, j)->edge &&
			    mark_at(point, i)->counter != mark_at(point, j)->counter)
				return false;
	return true;
}

static unsigned int best_level(const struct point *point, uint64_t hits, uint64_t span_ns)
{
	double rate = (double)hits * NS_PER_SECOND / (double)MAX(span_ns, 1);
	unsigned int level = point->level;

	if (!may_skip_visits(point))
		return 0;
	if (level && rate < MIN_HIT_RATE && span_ns >= NS_PER_SECOND)
		return level - 1;
	for (; hits >= MIN_HITS && rate > MAX_HIT_RATE && level + 1 < MARK_LEVELS; level++)
		rate /= 1 << MARK_LEVEL_BITS;
	return level;
}

static bool move_to_level(struct session *session, struct point *point, unsigned int level,
			  GError **err)
{
	struct coz_status status;

	/* The hits that came in meanwhile are the old level's, and are dropped. */
	if (!device_clear_point(session->device, point->number, err) ||
	    !device_status(session->device, &status, err))
		return false;
	point->hits = status.tally.visits[point->number];
	session->tally_at_probing = status.tally;
	point->level = level;
	point->stride = 1ULL << (level * MARK_LEVEL_BITS);
	session->pace.points[point->number] = (struct point_rate){ 0 };
	for (unsigned int i = 0; i < point->marks->len; i++)
		if (!probe_mark(session, point, mark_at(point, i), err))
			return false;
	return true;
}

bool marked_retune(struct session *session, GError **err)
{
	for (unsigned int i = 0; i < session->points.count; i++) {
		struct point *point = &session->points.list[i];
		uint64_t span_ns = point->counted_ns - point->tuned_at;
		unsigned int level =
			best_level(point, point->hits - point->hits_when_tuned, span_ns);
		bool moves = level != point->level;

		if (moves && !move_to_level(session, point, level, err))
			return false;
		if (moves || span_ns >= NS_PER_SECOND) {
			point->tuned_at = point->counted_ns;
			point->hits_when_tuned = point->hits;
		}
	}
	return true;
}
