// SPDX-License-Identifier: GPL-2.0
#include "perfetto/trace.h"

struct trace *trace_new(void)
{
	struct trace *trace = g_new(struct trace, 1);

	*trace = (struct trace){
		.processes = g_array_new(false, false, sizeof(struct trace_process)),
		.threads = g_array_new(false, false, sizeof(struct trace_thread)),
		.tracks = g_array_new(false, false, sizeof(struct trace_track)),
		.slices = g_array_new(false, false, sizeof(struct trace_slice)),
		.arguments = g_array_new(false, false, sizeof(struct trace_argument)),
		.flows = g_array_new(false, false, sizeof(struct trace_flow)),
		.counts = g_array_new(false, false, sizeof(struct trace_count)),
		.stints = g_array_new(false, false, sizeof(struct trace_stint)),
		.strings = g_string_chunk_new(4096),
		.process_numbers = g_hash_table_new(NULL, NULL),
		.thread_numbers = g_hash_table_new(NULL, NULL),
		.track_numbers = g_hash_table_new(NULL, NULL),
	};
	/* As in Perfetto, number 0 is the idle thread. */
	trace_process_number(trace, 0);
	return trace;
}

void trace_free(struct trace *trace)
{
	if (!trace)
		return;
	g_array_unref(trace->processes);
	g_array_unref(trace->threads);
	g_array_unref(trace->tracks);
	g_array_unref(trace->slices);
	g_array_unref(trace->arguments);
	g_array_unref(trace->flows);
	g_array_unref(trace->counts);
	g_array_unref(trace->stints);
	g_string_chunk_free(trace->strings);
	g_hash_table_unref(trace->process_numbers);
	g_hash_table_unref(trace->thread_numbers);
	g_hash_table_unref(trace->track_numbers);
	g_free(trace);
}

const char *trace_intern(struct trace *trace, const char *text)
{
	g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;

	return valid ? g_string_chunk_insert_const(trace->strings, valid) : NULL;
}

static uint32_t add(GHashTable *numbers, uint64_t key, GArray *array, const void *fresh)
{
	g_array_append_vals(array, fresh, 1);
	g_hash_table_insert(numbers, GSIZE_TO_POINTER(key), GUINT_TO_POINTER(array->len));
	return array->len - 1;
}

static uint32_t find_or_add(GHashTable *numbers, uint64_t key, GArray *array, const void *fresh)
{
	uint32_t found = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, GSIZE_TO_POINTER(key)));

	return found ? found - 1 : add(numbers, key, array, fresh);
}

uint32_t trace_thread_number(struct trace *trace, int32_t tid)
{
	struct trace_thread fresh = { .tid = tid, .process = TRACE_NONE };

	return find_or_add(trace->thread_numbers, tid, trace->threads, &fresh);
}

static uint32_t join(struct trace *trace, uint32_t process, int32_t tid)
{
	struct trace_thread fresh = { .tid = tid, .process = process };
	uint32_t number = trace_thread_number(trace, tid);
	struct trace_thread *thread = TRACE_AT(trace, threads, thread, number);

	if (thread->process != TRACE_NONE && thread->process != process)
		return add(trace->thread_numbers, tid, trace->threads, &fresh);
	thread->process = process;
	return number;
}

uint32_t trace_process_number(struct trace *trace, int32_t pid)
{
	struct trace_process fresh = { .pid = pid, .parent = TRACE_NONE };
	uint32_t number = find_or_add(trace->process_numbers, pid, trace->processes, &fresh);

	join(trace, number, pid);
	return number;
}

uint32_t trace_thread_of(struct trace *trace, int32_t pid, int32_t tid)
{
	return join(trace, trace_process_number(trace, pid), tid);
}

uint32_t trace_track_number(struct trace *trace, uint64_t uuid)
{
	struct trace_track fresh = { .thread = TRACE_NONE };

	return find_or_add(trace->track_numbers, uuid, trace->tracks, &fresh);
}

void trace_name_thread(struct trace *trace, uint32_t thread, const char *name)
{
	if (name && *name)
		TRACE_AT(trace, threads, thread, thread)->name = name;
}

int trace_compare_times(const void *a, const void *b)
{
	int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;

	return (first > second) - (first < second);
}
