/* SPDX-License-Identifier: GPL-2.0 */
/* A Perfetto trace in memory. A thing's number is its place in its array, as in Perfetto. */
#ifndef PERFETTO_TRACE_H
#define PERFETTO_TRACE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define TRACE_NONE	UINT32_MAX
#define TRACE_UNENDED	(-1)		/* as a duration */

struct trace_process {
	int32_t pid;
	uint32_t parent;
	const char *name;
	const char *command;
};

struct trace_thread {
	int32_t tid;
	uint32_t process;
	const char *name;
};

struct trace_track {
	const char *name;
	uint32_t thread;
	bool is_counter;
};

struct trace_slice {
	int64_t time;
	int64_t duration;
	const char *name;
	const char *category;
	uint32_t track;
	uint32_t depth;
	uint32_t parent;
	bool has_arguments;
};

struct trace_argument {
	uint32_t slice;
	bool is_integer;
	int64_t integer;
	double real;			/* NAN if it is none */
	const char *text;
	const char *key;
};

struct trace_flow {
	uint32_t from;
	uint32_t to;
};

struct trace_count {
	int64_t time;
	double value;
	uint32_t track;
};

/* A thread's stay on a CPU. */
struct trace_stint {
	int64_t time;
	int64_t duration;
	const char *end_state;
	uint32_t cpu;
	uint32_t thread;
	int32_t priority;
};

struct trace {
	GArray *processes;
	GArray *threads;
	GArray *tracks;
	GArray *slices;			/* like the last two, in order of time */
	GArray *arguments;
	GArray *flows;
	GArray *counts;
	GArray *stints;

	/* Private: indexes of the above. */
	GStringChunk *strings;
	GHashTable *process_numbers;
	GHashTable *thread_numbers;
	GHashTable *track_numbers;
};

#define TRACE_AT(trace, array, type, i) (&g_array_index((trace)->array, struct trace_##type, i))

struct trace *trace_new(void);

/* Takes NULL. */
void trace_free(struct trace *trace);

/* A copy in valid UTF-8 that lasts as long as @trace. Takes NULL. */
const char *trace_intern(struct trace *trace, const char *text);

/* These give a number to what has none yet. A process always has its first thread. */
uint32_t trace_process_number(struct trace *trace, int32_t pid);
uint32_t trace_thread_number(struct trace *trace, int32_t tid);
uint32_t trace_track_number(struct trace *trace, uint64_t uuid);

/* A tid that turns up in another process has been used again, and is another thread. */
uint32_t trace_thread_of(struct trace *trace, int32_t pid, int32_t tid);

/* An empty or NULL @name, which is interned already, changes nothing. */
void trace_name_thread(struct trace *trace, uint32_t thread, const char *name);

/* Orders structures that begin with their time. */
int trace_compare_times(const void *a, const void *b);

#endif
