// SPDX-License-Identifier: GPL-2.0
#include "query/table.h"

static void put_number(struct table_row *row, uint32_t number)
{
	put_if(row, number != TRACE_NONE, number);
}

static void fill_processes(struct table_row *row, const void *source)
{
	const struct trace *trace = source;

	for (uint32_t i = 0; i < trace->processes->len; i++) {
		const struct trace_process *process = TRACE_AT(trace, processes, process, i);

		put_number(row, i);
		put_number(row, i);
		put_integer(row, process->pid);
		put_text(row, process->name);
		put_number(row, process->parent);
		put_text(row, process->command);
		end_row(row);
	}
}

static void fill_threads(struct table_row *row, const void *source)
{
	const struct trace *trace = source;

	for (uint32_t i = 0; i < trace->threads->len; i++) {
		const struct trace_thread *thread = TRACE_AT(trace, threads, thread, i);
		bool is_placed = thread->process != TRACE_NONE;

		put_number(row, i);
		put_number(row, i);
		put_integer(row, thread->tid);
		put_text(row, thread->name);
		put_number(row, thread->process);
		put_if(row, is_placed, is_placed &&
		       TRACE_AT(trace, processes, process, thread->process)->pid == thread->tid);
		end_row(row);
	}
}

static void fill_tracks(struct table_row *row, const void *source)
{
	const struct trace *trace = source;

	for (uint32_t i = 0; i < trace->tracks->len; i++) {
		const struct trace_track *track = TRACE_AT(trace, tracks, track, i);

		put_number(row, i);
		put_text(row, track->name);
		put_number(row, track->thread);
		put_integer(row, track->is_counter);
		end_row(row);
	}
}

static void fill_slices(struct table_row *row, const void *source)
{
	const struct trace *trace = source;

	for (uint32_t i = 0; i < trace->slices->len; i++) {
		const struct trace_slice *slice = TRACE_AT(trace, slices, slice, i);

		put_number(row, i);
		put_integer(row, slice->time);
		put_integer(row, slice->duration);
		put_number(row, slice->track);
		put_text(row, slice->category);
		put_text(row, slice->name);
		put_number(row, slice->depth);
		put_number(row, slice->parent);
		put_if(row, slice->has_arguments, i);
		end_row(row);
	}
}

static void fill_arguments(struct table_row *row, const void *source)
{
	const struct trace *trace = source;

	for (uint32_t i = 0; i < trace->arguments->len; i++) {
		const struct trace_argument *argument = TRACE_AT(trace, arguments, argument, i);

		put_number(row, argument->slice);
		put_text(row, argument->key);
		put_if(row, argument->is_integer, argument->integer);
		put_real(row, argument->real);
		put_text(row, argument->text);
		end_row(row);
	}
}

static void fill_flows(struct table_row *row, const void *source)
{
	const struct trace *trace = source;

	for (uint32_t i = 0; i < trace->flows->len; i++) {
		put_number(row, i);
		put_number(row, TRACE_AT(trace, flows, flow, i)->from);
		put_number(row, TRACE_AT(trace, flows, flow, i)->to);
		end_row(row);
	}
}

static void fill_counts(struct table_row *row, const void *source)
{
	const struct trace *trace = source;

	for (uint32_t i = 0; i < trace->counts->len; i++) {
		const struct trace_count *count = TRACE_AT(trace, counts, count, i);

		put_number(row, i);
		put_integer(row, count->time);
		put_number(row, count->track);
		put_real(row, count->value);
		end_row(row);
	}
}

static void fill_stints(struct table_row *row, const void *source)
{
	const struct trace *trace = source;

	for (uint32_t i = 0; i < trace->stints->len; i++) {
		const struct trace_stint *stint = TRACE_AT(trace, stints, stint, i);

		put_number(row, i);
		put_integer(row, stint->time);
		put_integer(row, stint->duration);
		put_number(row, stint->cpu);
		put_number(row, stint->thread);
		put_text(row, stint->end_state);
		put_integer(row, stint->priority);
		end_row(row);
	}
}

#define KEY	" INTEGER PRIMARY KEY, "

static const struct table tables[] = {
	{ "process", "upid" KEY "id INTEGER, pid INTEGER, name TEXT, parent_upid INTEGER,\n"
	  "cmdline TEXT", fill_processes },
	{ "thread", "utid" KEY "id INTEGER, tid INTEGER, name TEXT, upid INTEGER,\n"
	  "is_main_thread INTEGER", fill_threads },
	{ "track", "id" KEY "name TEXT, utid INTEGER, is_counter INTEGER", fill_tracks },
	{ "slice", "id" KEY "ts INTEGER, dur INTEGER, track_id INTEGER, category TEXT,\n"
	  "name TEXT, depth INTEGER, parent_id INTEGER, arg_set_id INTEGER", fill_slices },
	{ "args", "arg_set_id INTEGER, key TEXT, int_value INTEGER, real_value REAL,\n"
	  "string_value TEXT", fill_arguments },
	{ "flow", "id" KEY "slice_out INTEGER, slice_in INTEGER", fill_flows },
	{ "counter", "id" KEY "ts INTEGER, track_id INTEGER, value REAL", fill_counts },
	{ "sched", "id" KEY "ts INTEGER, dur INTEGER, cpu INTEGER, utid INTEGER, end_state TEXT,\n"
	  "priority INTEGER", fill_stints },
};

int tables_add_trace(sqlite3 *database, const struct trace *trace)
{
	static const char views[] =
		"CREATE VIEW thread_track AS SELECT id, name, utid FROM track WHERE utid NOT NULL;"
		"CREATE VIEW counter_track AS SELECT id, name FROM track WHERE is_counter";

	return tables_add(database, tables, G_N_ELEMENTS(tables), trace) ?:
	       sqlite3_exec(database, views, NULL, NULL, NULL);
}
