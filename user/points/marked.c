// SPDX-License-Identifier: GPL-2.0
#include "points/marked.h"

#include "symbols/elf/marks.h"

struct placed_mark {
	uint64_t places[MARK_LEVELS];
	uint64_t counter;	/* the same for all copies of one mark */
	uint32_t edge;
};

struct marked {
	struct device *device;
	struct symbolizer *symbolizer;
	struct points *points;
	struct counters *counters;
	GArray *marks[COZ_MAX_POINTS];	/* struct placed_mark */
	unsigned int levels[COZ_MAX_POINTS];
};

struct marked *marked_new(struct device *device, struct symbolizer *symbolizer,
			  struct points *points, struct counters *counters)
{
	struct marked *marked = g_new0(struct marked, 1);

	marked->device = device;
	marked->symbolizer = symbolizer;
	marked->points = points;
	marked->counters = counters;
	for (size_t i = 0; i < COZ_MAX_POINTS; i++)
		marked->marks[i] = g_array_new(FALSE, FALSE, sizeof(struct placed_mark));
	return marked;
}

void marked_free(struct marked *marked)
{
	for (size_t i = 0; i < COZ_MAX_POINTS; i++)
		g_array_unref(marked->marks[i]);
	g_free(marked);
}

static uint32_t edge_of(enum mark_kind kind)
{
	if (kind == MARK_THROUGHPUT)
		return 0;
	return kind == MARK_BEGIN ? COZ_PROBE_BEGIN : COZ_PROBE_END;
}

static const struct placed_mark *mark_at(const GArray *marks, unsigned int index)
{
	return &g_array_index(marks, struct placed_mark, index);
}

static bool probe_mark(struct marked *marked, uint32_t number, const struct placed_mark *mark,
		       GError **err)
{
	struct coz_probe probe = {
		.place = mark->places[marked->levels[number]],
		.point = number,
		.flags = mark->edge,
	};
	g_autoptr(GArray) probes = g_array_new(FALSE, FALSE, sizeof(probe));

	g_array_append_val(probes, probe);
	if (prober_add_once(marked->device, marked->symbolizer, probes, err) >= 0)
		return true;
	g_prefix_error(err, "marked point %s: ", points_at(marked->points, number)->name);
	return false;
}

static bool add_mark(struct marked *marked, uint32_t id, const struct mark *mark, GError **err)
{
	int number = points_add_marked(marked->points, mark->name, mark->kind != MARK_THROUGHPUT);
	struct placed_mark placed = {
		.edge = edge_of(mark->kind),
		.counter = COZ_PLACE(id, mark->counter & COZ_MAX_OFFSET),
	};

	if (number < 0)
		return true;
	for (int level = 0; level < MARK_LEVELS; level++)
		placed.places[level] = COZ_PLACE(id, mark->offsets[level]);
	g_array_append_val(marked->marks[number], placed);
	points_note_place(marked->points, (uint32_t)number, placed.places[0]);
	return probe_mark(marked, (uint32_t)number, &placed, err);
}

bool marked_search(struct marked *marked, const GArray *ids, unsigned int first, GError **err)
{
	for (unsigned int i = first; i < ids->len; i++) {
		uint32_t id = g_array_index(ids, uint32_t, i);
		g_autoptr(GArray) marks = marks_list(symbolizer_object(marked->symbolizer, id));

		for (unsigned int j = 0; j < marks->len; j++)
			if (!add_mark(marked, id, &g_array_index(marks, struct mark, j), err))
				return false;
	}
	return true;
}

void marked_forget(struct marked *marked, uint32_t id)
{
	for (unsigned int i = 0; i < points_count(marked->points); i++)
		for (unsigned int j = marked->marks[i]->len; j--;)
			if (COZ_PLACE_OBJECT(mark_at(marked->marks[i], j)->counter) == id)
				g_array_remove_index(marked->marks[i], j);
}

bool marked_take_counters(struct marked *marked, GError **err)
{
	struct counter counter;

	while (marked->counters && counters_next(marked->counters, &counter)) {
		int number = points_add_marked(marked->points, counter.name,
					       counter.kind != MARK_THROUGHPUT);
		struct coz_probe probe = {
			.place = counter.word,
			.point = (uint32_t)number,
			.flags = COZ_PROBE_COUNTER | edge_of(counter.kind),
		};

		if (number < 0)
			continue;
		points_note_counter(marked->points, probe.point);
		if (!device_add_probe(marked->device, &probe, err))
			return false;
	}
	return true;
}

/* The nth begin and the nth end are a fair sample of requests only if each has a single count. */
bool marked_may_skip_visits(const struct marked *marked, uint32_t number)
{
	const struct point *point = points_at(marked->points, number);
	const GArray *marks = marked->marks[number];

	if (!point->is_marked || point->has_counters)
		return false;
	for (unsigned int i = 0; point->is_latency && i < marks->len; i++)
		for (unsigned int j = 0; j < i; j++)
			if (mark_at(marks, i)->edge == mark_at(marks, j)->edge &&
			    mark_at(marks, i)->counter != mark_at(marks, j)->counter)
				return false;
	return true;
}

bool marked_move_to_level(struct marked *marked, uint32_t number, unsigned int level, GError **err)
{
	const GArray *marks = marked->marks[number];
	struct coz_status status;

	/* The hits that came in meanwhile are the old level's, and are dropped. */
	if (!device_clear_point(marked->device, number, err) ||
	    !device_status(marked->device, &status, err))
		return false;
	marked->levels[number] = level;
	points_set_stride(marked->points, number, 1ULL << (level * MARK_LEVEL_BITS), &status.tally);
	for (unsigned int i = 0; i < marks->len; i++)
		if (!probe_mark(marked, number, mark_at(marks, i), err))
			return false;
	return true;
}
