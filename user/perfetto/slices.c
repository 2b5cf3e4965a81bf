// SPDX-License-Identifier: GPL-2.0
#include "perfetto/slices.h"

#include <math.h>

/* A begin, an end or an instant. */
struct edge {
	int64_t time;
	const char *name;
	const char *category;
	uint32_t track;
	enum packet_event type;
	uint32_t first_argument;
	uint32_t nr_arguments;
	uint32_t first_link;
	uint32_t nr_links;
};

/* One slice's part in a flow. */
struct flow_end {
	uint64_t flow;
	bool is_last;
};

struct slices {
	struct trace *trace;
	GArray *edges;
	GArray *links;
};

struct slices *slices_new(struct trace *trace)
{
	struct slices *slices = g_new(struct slices, 1);

	slices->trace = trace;
	slices->edges = g_array_new(false, false, sizeof(struct edge));
	slices->links = g_array_new(false, false, sizeof(struct flow_end));
	return slices;
}

static void add_argument(struct trace *trace, const struct Annotation *annotation)
{
	g_autofree char *key = g_strconcat("debug.", annotation->name, NULL);
	struct trace_argument argument = {
		.slice = TRACE_NONE,
		.key = trace_intern(trace, key),
		.is_integer = annotation->has_int_value || annotation->has_uint_value ||
			      annotation->has_bool_value,
		.integer = annotation->int_value | (int64_t)annotation->uint_value |
			   annotation->bool_value,
		.real = annotation->has_double_value ? annotation->double_value : NAN,
		.text = trace_intern(trace, annotation->string_value),
	};

	g_array_append_val(trace->arguments, argument);
}

static void add_links(GArray *links, const uint64_t *flows, size_t count, bool is_last)
{
	for (size_t i = 0; i < count; i++)
		g_array_append_vals(links, &(struct flow_end){ flows[i], is_last }, 1);
}

static void add_edge(struct slices *slices, int64_t time, const struct TrackEvent *event)
{
	struct trace *trace = slices->trace;
	struct edge edge = {
		.time = time,
		.name = trace_intern(trace, event->name),
		.category = event->n_categories ? trace_intern(trace, *event->categories) : NULL,
		.track = trace_track_number(trace, event->track_uuid),
		.type = event->type,
		.first_argument = trace->arguments->len,
		.nr_arguments = (uint32_t)event->n_annotations,
		.first_link = slices->links->len,
		.nr_links = (uint32_t)(event->n_flow_ids + event->n_terminating_flow_ids),
	};

	for (size_t i = 0; i < event->n_annotations; i++)
		add_argument(trace, event->annotations[i]);
	add_links(slices->links, event->flow_ids, event->n_flow_ids, false);
	add_links(slices->links, event->terminating_flow_ids, event->n_terminating_flow_ids, true);
	g_array_append_val(slices->edges, edge);
}

static void add_count(struct trace *trace, int64_t time, const struct TrackEvent *event)
{
	struct trace_count count = {
		.time = time,
		.value = event->has_counter_value ? (double)event->counter_value :
						    event->double_counter_value,
		.track = trace_track_number(trace, event->track_uuid),
	};

	g_array_append_val(trace->counts, count);
}

bool slices_add(struct slices *slices, int64_t time, const struct TrackEvent *event)
{
	if (event->has_name_iid || event->type < PACKET_BEGIN || event->type > PACKET_COUNTER)
		return false;
	if (event->type == PACKET_COUNTER)
		add_count(slices->trace, time, event);
	else
		add_edge(slices, time, event);
	return true;
}

/* *@open is the innermost slice on the edge's track. Returns the one that the edge belongs to. */
static uint32_t apply(struct trace *trace, const struct edge *edge, uint32_t *open)
{
	struct trace_slice *outer = *open == TRACE_NONE ? NULL : TRACE_AT(trace, slices, slice, *open);
	struct trace_slice slice = {
		.time = edge->time,
		.duration = edge->type == PACKET_BEGIN ? TRACE_UNENDED : 0,
		.name = edge->name,
		.category = edge->category,
		.track = edge->track,
		.depth = outer ? outer->depth + 1 : 0,
		.parent = *open,
	};

	if (edge->type == PACKET_END) {
		if (outer) {
			outer->duration = edge->time - outer->time;
			*open = outer->parent;
		}
		return slice.parent;
	}
	if (edge->type == PACKET_BEGIN)
		*open = trace->slices->len;
	g_array_append_val(trace->slices, slice);
	return trace->slices->len - 1;
}

/* @reached has, for each flow under way, its latest slice plus 1. */
static void follow(struct trace *trace, GHashTable *reached, const struct flow_end *link, uint32_t slice)
{
	void *key = GSIZE_TO_POINTER(link->flow);
	struct trace_flow flow = { GPOINTER_TO_UINT(g_hash_table_lookup(reached, key)) - 1, slice };

	if (flow.from != TRACE_NONE)
		g_array_append_val(trace->flows, flow);
	if (link->is_last)
		g_hash_table_remove(reached, key);
	else
		g_hash_table_insert(reached, key, GUINT_TO_POINTER(slice + 1));
}

static void attach(struct slices *slices, GHashTable *reached, const struct edge *edge,
		   uint32_t slice)
{
	struct trace *trace = slices->trace;

	TRACE_AT(trace, slices, slice, slice)->has_arguments |= edge->nr_arguments > 0;
	for (uint32_t i = 0; i < edge->nr_arguments; i++)
		TRACE_AT(trace, arguments, argument, edge->first_argument + i)->slice = slice;
	for (uint32_t i = 0; i < edge->nr_links; i++)
		follow(trace, reached,
		       &g_array_index(slices->links, struct flow_end, edge->first_link + i), slice);
}

size_t slices_finish(struct slices *slices)
{
	struct trace *trace = slices->trace;
	g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
	g_autofree uint32_t *open = g_new(uint32_t, trace->tracks->len + 1);
	size_t unended = 0;

	for (unsigned int i = 0; i < trace->tracks->len; i++)
		open[i] = TRACE_NONE;
	/* The sort is stable, so edges at one time keep the file's order. */
	g_array_sort(slices->edges, trace_compare_times);
	g_array_sort(trace->counts, trace_compare_times);
	for (unsigned int i = 0; i < slices->edges->len; i++) {
		const struct edge *edge = &g_array_index(slices->edges, struct edge, i);
		uint32_t slice = apply(trace, edge, &open[edge->track]);

		if (slice != TRACE_NONE)
			attach(slices, reached, edge, slice);
	}
	for (unsigned int i = 0; i < trace->slices->len; i++)
		unended += TRACE_AT(trace, slices, slice, i)->duration == TRACE_UNENDED;
	g_array_unref(slices->edges);
	g_array_unref(slices->links);
	g_free(slices);
	return unended;
}
