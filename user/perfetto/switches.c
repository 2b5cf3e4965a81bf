// SPDX-License-Identifier: GPL-2.0
#include "perfetto/switches.h"

#define PREEMPTED	0x100

/* A switch to the thread @tid or, with no CPU, only a sign that it exists. */
struct sighting {
	int64_t time;
	const char *name;
	uint32_t cpu;
	int32_t tid;
	int32_t priority;
	uint16_t left_state;
	bool is_compact;
};

struct switches {
	struct trace *trace;
	GArray *sightings;
	GHashTable *glimpses;	/* a tid to its one sighting with no CPU, plus 1 */
};

struct switches *switches_new(struct trace *trace)
{
	struct switches *switches = g_new(struct switches, 1);

	switches->trace = trace;
	switches->sightings = g_array_new(false, false, sizeof(struct sighting));
	switches->glimpses = g_hash_table_new(NULL, NULL);
	return switches;
}

static void glimpse(struct switches *switches, uint64_t time, int32_t tid, const char *name)
{
	struct sighting sighting = { .time = (int64_t)time, .cpu = TRACE_NONE, .tid = tid };
	void *key = GINT_TO_POINTER(tid);
	uint32_t place = GPOINTER_TO_UINT(g_hash_table_lookup(switches->glimpses, key));
	struct sighting *latest;

	if (!place) {
		place = g_array_append_val(switches->sightings, sighting)->len;
		g_hash_table_insert(switches->glimpses, key, GUINT_TO_POINTER(place));
	}
	latest = &g_array_index(switches->sightings, struct sighting, place - 1);
	latest->time = MAX(latest->time, sighting.time);
	latest->name = trace_intern(switches->trace, name) ?: latest->name;
}

static bool add_event(struct switches *switches, uint32_t cpu, const struct FtraceEvent *event)
{
	const struct SchedSwitch *change = event->sched_switch;

	if (event->sched_waking) {
		glimpse(switches, event->timestamp, (int32_t)event->pid, NULL);
		glimpse(switches, event->timestamp, event->sched_waking->pid, NULL);
	} else if (change) {
		glimpse(switches, event->timestamp, change->prev_pid, change->prev_comm);
		g_array_append_vals(switches->sightings, &(struct sighting){
			.time = (int64_t)event->timestamp,
			.name = trace_intern(switches->trace, change->next_comm),
			.cpu = cpu,
			.tid = change->next_pid,
			.priority = change->next_prio,
			.left_state = (uint16_t)change->prev_state,
		}, 1);
	}
	return change || event->sched_waking;
}

static bool add_compact(struct switches *switches, uint32_t cpu, const struct CompactSched *compact)
{
	g_autofree const char **names = g_new(const char *, compact->n_names + 1);
	size_t count = compact->n_switch_timestamp;
	uint64_t time = 0;

	if (compact->n_switch_prev_state != count || compact->n_switch_next_pid != count ||
	    compact->n_switch_next_prio != count || compact->n_switch_next_name != count ||
	    compact->n_waking_pid != compact->n_waking_timestamp)
		return false;
	for (size_t i = 0; i < compact->n_names; i++)
		names[i] = trace_intern(switches->trace, compact->names[i]);
	names[compact->n_names] = NULL;
	for (size_t i = 0; i < count; i++) {
		time += compact->switch_timestamp[i];
		g_array_append_vals(switches->sightings, &(struct sighting){
			.time = (int64_t)time,
			.name = names[MIN(compact->switch_next_name[i], compact->n_names)],
			.cpu = cpu,
			.tid = compact->switch_next_pid[i],
			.priority = compact->switch_next_prio[i],
			.left_state = (uint16_t)compact->switch_prev_state[i],
			.is_compact = true,
		}, 1);
	}
	time = 0;
	for (size_t i = 0; i < compact->n_waking_pid; i++) {
		time += compact->waking_timestamp[i];
		glimpse(switches, time, compact->waking_pid[i], NULL);
	}
	return true;
}

size_t switches_add(struct switches *switches, const struct FtraceBundle *bundle)
{
	size_t unread = bundle->compact_sched &&
			!add_compact(switches, bundle->cpu, bundle->compact_sched);

	for (size_t i = 0; i < bundle->n_events; i++)
		unread += !add_event(switches, bundle->cpu, bundle->events[i]);
	return unread;
}

/* The letters of ps, one for each bit. */
static const char *state_name(uint16_t state)
{
	static const char *const names[] = { "R", "S", "D", "T", "t", "X", "Z", "P", "I", "R+" };

	return state <= PREEMPTED && !(state & (state - 1)) ? names[g_bit_nth_lsf(state, -1) + 1] :
							      NULL;
}

/* @running has each CPU's stint. */
static void switch_to(struct trace *trace, GHashTable *running, const struct sighting *sighting,
		      uint32_t thread)
{
	struct trace_stint stint = {
		.time = sighting->time,
		.duration = TRACE_UNENDED,
		.cpu = sighting->cpu,
		.thread = thread,
		.priority = sighting->priority,
	};
	void *cpu = GUINT_TO_POINTER(sighting->cpu), *value;
	bool is_first = !g_hash_table_lookup_extended(running, cpu, NULL, &value);
	uint32_t last = is_first ? TRACE_NONE : GPOINTER_TO_UINT(value);

	if (last != TRACE_NONE) {
		struct trace_stint *ending = TRACE_AT(trace, stints, stint, last);

		ending->duration = stint.time - ending->time;
		ending->end_state = state_name(sighting->left_state);
	}
	/* A CPU's first compact switch doesn't say whom it replaced, and Perfetto leaves it out. */
	if (!is_first || !sighting->is_compact)
		last = g_array_append_val(trace->stints, stint)->len - 1;
	g_hash_table_insert(running, cpu, GUINT_TO_POINTER(last));
}

void switches_finish(struct switches *switches, int64_t started)
{
	g_autoptr(GHashTable) running = g_hash_table_new(NULL, NULL);
	struct trace *trace = switches->trace;

	g_array_sort(switches->sightings, trace_compare_times);
	for (unsigned int i = 0; i < switches->sightings->len; i++) {
		const struct sighting *sighting =
			&g_array_index(switches->sightings, struct sighting, i);
		uint32_t thread;

		if (sighting->time < started)
			continue;
		thread = trace_thread_number(trace, sighting->tid);
		trace_name_thread(trace, thread, sighting->tid ? sighting->name : "swapper");
		if (sighting->cpu != TRACE_NONE)
			switch_to(trace, running, sighting, thread);
	}
	g_array_unref(switches->sightings);
	g_hash_table_unref(switches->glimpses);
	g_free(switches);
}
