// SPDX-License-Identifier: GPL-2.0
#include "points/points.h"

struct point_place {
	uint64_t place;
	uint32_t number;
};

struct points {
	struct messages *messages;
	struct point list[COZ_MAX_POINTS];
	unsigned int count;
	unsigned int nr_latencies;
	bool overflowed;
	struct coz_tally tally_at_probing;
	struct point_place places[COZ_MAX_PROBES];	/* the latest */
	size_t nr_places;
};

struct points *points_new(struct messages *messages)
{
	struct points *points = g_new0(struct points, 1);

	points->messages = messages;
	return points;
}

void points_free(struct points *points)
{
	for (unsigned int i = 0; i < points->count; i++)
		g_free(points->list[i].name);
	g_free(points);
}

unsigned int points_count(const struct points *points)
{
	return points->count;
}

const struct point *points_at(const struct points *points, uint32_t number)
{
	return &points->list[number];
}

uint32_t points_add(struct points *points, const char *name, bool is_latency)
{
	points->list[points->count] = (struct point){
		.name = g_strdup(name),
		.is_latency = is_latency,
		.stride = 1,
	};
	points->nr_latencies += is_latency;
	return points->count++;
}

int points_add_marked(struct points *points, const char *name, bool is_latency)
{
	g_autofree char *unique = g_strdup(name);
	uint32_t number;

	for (number = 0; number < points->count; number++) {
		const struct point *point = &points->list[number];
		char *taken = unique;

		if (!g_str_equal(point->name, unique))
			continue;
		if (point->is_marked && point->is_latency == is_latency)
			return (int)number;
		/* Another kind of point has the name, and the two must not be added up. */
		unique = g_strconcat(taken, "'", NULL);
		g_free(taken);
	}
	if (points->count < COZ_MAX_POINTS &&
	    points->nr_latencies + is_latency <= COZ_MAX_LATENCIES) {
		number = points_add(points, unique, is_latency);
		points->list[number].is_marked = true;
		return (int)number;
	}
	if (!points->overflowed)
		messages_warn_and_keep(points->messages,
				       "marked point %s, and any more, are left out: the limit is %d points, %d of them for latency",
				       name, COZ_MAX_POINTS, COZ_MAX_LATENCIES);
	points->overflowed = true;
	return -1;
}

int points_add_own(struct points *points, const char *name)
{
	int number = points_add_marked(points, name, false);

	if (number >= 0)
		points->list[number].is_marked = false;
	return number;
}

void points_note_place(struct points *points, uint32_t number, uint64_t place)
{
	points->places[points->nr_places++ % COZ_MAX_PROBES] = (struct point_place){ place, number };
}

void points_find_moved(struct points *points, const struct object_sync *sync)
{
	for (size_t i = 0; i < MIN(points->nr_places, COZ_MAX_PROBES); i++) {
		struct point *point = &points->list[points->places[i].number];

		if (point->is_moved || !object_sync_is_moved(sync, points->places[i].place))
			continue;
		point->is_moved = true;
		messages_warn_and_keep(points->messages,
				       "progress point %s goes uncounted: " POINTS_MOVED_TEXT, point->name);
	}
}

void points_note_calls(struct points *points, uint32_t number)
{
	points->list[number].times_calls = true;
}

void points_note_counter(struct points *points, uint32_t number)
{
	points->list[number].has_counters = true;
}

void points_start_counting(struct points *points, const struct coz_tally *tally)
{
	for (unsigned int i = 0; i < points->count; i++)
		points->list[i].hits = tally->visits[i];
	points->tally_at_probing = *tally;
}

void points_set_stride(struct points *points, uint32_t number, uint64_t stride,
		       const struct coz_tally *tally)
{
	points->list[number].hits = tally->visits[number];
	points->list[number].stride = stride;
	points->tally_at_probing = *tally;
}

const struct coz_tally *points_tally_at_probing(const struct points *points)
{
	return &points->tally_at_probing;
}

void points_count_hits(struct points *points, uint32_t number, uint64_t hits, uint64_t span_ns)
{
	struct point *point = &points->list[number];

	point->hits += hits;
	point->visits += hits * point->stride;
	point->counted_ns += span_ns;
}
