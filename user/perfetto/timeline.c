// SPDX-License-Identifier: GPL-2.0
#include "perfetto/timeline.h"

#include <math.h>

#include "perfetto/packet.h"

/* The service numbers its own sequences from 1, and ours must stay apart from them. */
#define SEQUENCE	0x7c0c0c0c
#define FIRST_UUID	0x7c0c0c0c01010101
#define MAX_ANNOTATIONS	8

struct track {
	uint64_t uuid;
	bool has_name;
};

struct timeline {
	FILE *out;
	GHashTable *tracks;	/* a description to struct track */
	uint64_t experiments;	/* that track's uuid */
	uint64_t flows;
	uint64_t latest;	/* of the slices within the run */
	int64_t total_delay_ns;
	uint64_t total_paused_ns;
};

/* A track event, with room for what it points to. */
struct event {
	struct TrackEvent fields;
	struct Annotation annotations[MAX_ANNOTATIONS];
	struct Annotation *pointers[MAX_ANNOTATIONS];
};

static char *valid_text(const char *text)
{
	return text ? g_utf8_make_valid(text, -1) : NULL;
}

static void write_packet(struct timeline *timeline, struct TracePacket *packet)
{
	g_autoptr(GByteArray) bytes = NULL, framed = NULL;

	PACKET_SET(*packet, sequence_id, SEQUENCE);
	bytes = packet_encode(&packet->base);
	framed = packet_frame(bytes);
	fwrite(framed->data, 1, framed->len, timeline->out);
}

/* Takes over @key. A track is described once, and once more if it learns its name. */
static uint64_t describe(struct timeline *timeline, char *key, bool has_name,
			 struct TrackDescriptor *descriptor)
{
	struct track *track = g_hash_table_lookup(timeline->tracks, key);
	struct TracePacket packet = TRACE_PACKET__INIT;

	if (track) {
		g_free(key);
		if (track->has_name || !has_name)
			return track->uuid;
	} else {
		track = g_new(struct track, 1);
		track->uuid = FIRST_UUID + g_hash_table_size(timeline->tracks);
		g_hash_table_insert(timeline->tracks, key, track);
	}
	track->has_name = has_name;
	PACKET_SET(*descriptor, uuid, track->uuid);
	packet.track_descriptor = descriptor;
	write_packet(timeline, &packet);
	return track->uuid;
}

/* With a @unit, it is a counter. */
static uint64_t named_track(struct timeline *timeline, const char *name, const char *unit)
{
	struct CounterDescriptor counter = COUNTER_DESCRIPTOR__INIT;
	struct TrackDescriptor descriptor = TRACK_DESCRIPTOR__INIT;
	g_autofree char *valid = valid_text(name);

	counter.unit_name = (char *)unit;
	descriptor.name = valid;
	descriptor.counter = unit ? &counter : NULL;
	return describe(timeline, g_strconcat("track ", valid, NULL), true, &descriptor);
}

static void describe_process(struct timeline *timeline, const struct timeline_thread *thread)
{
	struct ProcessDescriptor process = PROCESS_DESCRIPTOR__INIT;
	struct TrackDescriptor descriptor = TRACK_DESCRIPTOR__INIT;
	g_autofree char *name = valid_text(thread->process);

	PACKET_SET(process, pid, thread->pid);
	process.name = name;
	descriptor.process = &process;
	describe(timeline, g_strdup_printf("process %d", thread->pid), name, &descriptor);
}

static uint64_t thread_track(struct timeline *timeline, const struct timeline_thread *thread)
{
	struct ThreadDescriptor fields = THREAD_DESCRIPTOR__INIT;
	struct TrackDescriptor descriptor = TRACK_DESCRIPTOR__INIT;
	g_autofree char *name = valid_text(thread->name);

	describe_process(timeline, thread);
	PACKET_SET(fields, pid, thread->pid);
	PACKET_SET(fields, tid, thread->tid);
	fields.name = name;
	descriptor.thread = &fields;
	return describe(timeline, g_strdup_printf("thread %d %d", thread->pid, thread->tid), name,
			&descriptor);
}

static void event_init(struct event *event, enum packet_event type, uint64_t track,
		       const char *name)
{
	track_event__init(&event->fields);
	PACKET_SET(event->fields, type, type);
	PACKET_SET(event->fields, track_uuid, track);
	event->fields.name = (char *)name;
	event->fields.annotations = event->pointers;
}

static struct Annotation *annotate(struct event *event, const char *name)
{
	size_t i = event->fields.n_annotations++;

	annotation__init(&event->annotations[i]);
	event->annotations[i].name = (char *)name;
	event->pointers[i] = &event->annotations[i];
	return event->pointers[i];
}

static void annotate_integer(struct event *event, const char *name, int64_t value)
{
	struct Annotation *annotation = annotate(event, name);

	PACKET_SET(*annotation, int_value, value);
}

static void write_event(struct timeline *timeline, uint64_t time, struct event *event,
			const char *category)
{
	struct TracePacket packet = TRACE_PACKET__INIT;
	struct TrackEvent fields = event->fields;

	fields.categories = (char **)&category;
	fields.n_categories = !!category;
	PACKET_SET(packet, timestamp, MIN(time, INT64_MAX));
	packet.track_event = &fields;
	write_packet(timeline, &packet);
}

static void write_slice(struct timeline *timeline, uint64_t began, uint64_t ended,
			struct event *event, const char *category)
{
	write_event(timeline, began, event, category);
	event_init(event, PACKET_END, event->fields.track_uuid, NULL);
	write_event(timeline, MAX(began, ended), event, NULL);
}

static void write_counter(struct timeline *timeline, uint64_t time, const char *name,
			  const char *unit, double value)
{
	struct event event;

	event_init(&event, PACKET_COUNTER, named_track(timeline, name, unit), NULL);
	PACKET_SET(event.fields, double_counter_value, value);
	write_event(timeline, time, &event, NULL);
}

static void write_totals(struct timeline *timeline, uint64_t time)
{
	write_counter(timeline, time, "total delay", "ns", (double)timeline->total_delay_ns);
	write_counter(timeline, time, "total paused", "ns", (double)timeline->total_paused_ns);
}

struct timeline *timeline_new(FILE *out)
{
	struct timeline *timeline = g_new0(struct timeline, 1);

	timeline->out = out;
	timeline->tracks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	timeline->experiments = named_track(timeline, TIMELINE_SIGNATURE, NULL);
	return timeline;
}

void timeline_free(struct timeline *timeline)
{
	g_hash_table_unref(timeline->tracks);
	g_free(timeline);
}

void timeline_begin_run(struct timeline *timeline, uint64_t time, const char *command)
{
	g_autofree char *valid = valid_text(command);
	struct event event;

	event_init(&event, PACKET_BEGIN, timeline->experiments, "run");
	if (valid)
		annotate(&event, "command")->string_value = valid;
	write_event(timeline, time, &event, "run");
	timeline->latest = time;
	timeline->total_delay_ns = 0;
	timeline->total_paused_ns = 0;
	write_totals(timeline, time);
}

void timeline_end_run(struct timeline *timeline, uint64_t time, uint64_t lost_events)
{
	struct event event;

	event_init(&event, PACKET_END, timeline->experiments, NULL);
	annotate_integer(&event, "lost_events", (int64_t)lost_events);
	write_event(timeline, MAX(time, timeline->latest), &event, NULL);
}

void timeline_experiment(struct timeline *timeline, uint64_t time,
			 const struct profile_experiment *experiment)
{
	const struct target *target = &experiment->selected;
	g_autofree char *spelling = target_spelling(target);
	g_autofree char *line = valid_text(spelling);
	g_autofree char *file = valid_text(target->kind == TARGET_LINE ? target->name : spelling);
	const char *slash = target->kind == TARGET_LINE ? strrchr(line, '/') : NULL;
	g_autofree char *name = g_strdup_printf("%s at %ld%%", slash ? slash + 1 : line,
						lround(experiment->virtual_speedup * 100));
	int64_t delay_ns = (int64_t)(experiment->real_duration_ns - experiment->duration_ns);
	struct Annotation *speedup;
	struct event event;

	event_init(&event, PACKET_BEGIN, timeline->experiments, name);
	annotate(&event, "file")->string_value = file;
	annotate_integer(&event, "line", target->line);
	speedup = annotate(&event, "speedup");
	PACKET_SET(*speedup, double_value, experiment->virtual_speedup);
	annotate_integer(&event, "delay_ns", delay_ns);
	annotate_integer(&event, "paused_ns", (int64_t)experiment->paused_ns);
	timeline->latest = time + experiment->real_duration_ns;
	write_slice(timeline, time, timeline->latest, &event, "experiment");
	timeline->total_delay_ns = (int64_t)((uint64_t)timeline->total_delay_ns + delay_ns);
	timeline->total_paused_ns += experiment->paused_ns;
	write_totals(timeline, timeline->latest);
}

void timeline_check(struct timeline *timeline, uint64_t began, uint64_t ended, const char *name)
{
	struct event event;

	event_init(&event, PACKET_BEGIN, timeline->experiments, name);
	write_slice(timeline, began, ended, &event, "check");
	timeline->latest = ended;
}

void timeline_rate(struct timeline *timeline, uint64_t time, const char *point, double per_second)
{
	g_autofree char *name = g_strconcat("rate of ", point, NULL);

	write_counter(timeline, time, name, "visits/s", per_second);
}

void timeline_pause(struct timeline *timeline, const struct timeline_thread *thread, uint64_t began,
		    uint64_t ended, bool measured)
{
	struct event event;

	event_init(&event, PACKET_BEGIN, thread_track(timeline, thread),
		   measured ? "pause" : "unmeasured pause");
	write_slice(timeline, began, ended, &event, NULL);
}

void timeline_wake(struct timeline *timeline, const struct timeline_thread *waker, uint64_t sent,
		   const struct timeline_thread *wakee, uint64_t taken, int64_t delay_ns)
{
	uint64_t flow = FIRST_UUID + timeline->flows++;
	struct event event;

	event_init(&event, PACKET_INSTANT, thread_track(timeline, waker), "wake");
	event.fields.flow_ids = &flow;
	event.fields.n_flow_ids = 1;
	write_event(timeline, sent, &event, NULL);

	event_init(&event, PACKET_INSTANT, thread_track(timeline, wakee), "woken");
	event.fields.terminating_flow_ids = &flow;
	event.fields.n_terminating_flow_ids = 1;
	annotate_integer(&event, "delay_ns", delay_ns);
	write_event(timeline, MAX(sent, taken), &event, NULL);
}
