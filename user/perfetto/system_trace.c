// SPDX-License-Identifier: GPL-2.0
#include "perfetto/system_trace.h"

#include <errno.h>
#include <stdatomic.h>

#include "base/deadline.h"
#include "perfetto/config.h"
#include "perfetto/offers.h"
#include "perfetto/tracing.h"

#define READ_PERIOD_MS 500

struct system_trace {
	struct port *port;
	struct tracing *tracing;
	GThread *thread;
	atomic_bool stopped;
	atomic_bool ended;
	GError *error;		/* the thread's, until it is joined */
};

static bool check_offers(struct port *port, GError **err)
{
	g_autoptr(GArray) offers = offers_list(port, err);

	if (!offers)
		return false;
	for (unsigned int i = 0; i < offers->len; i++)
		if (g_str_equal(g_array_index(offers, struct offer, i).source,
				CONFIG_SCHEDULER_SOURCE))
			return true;
	return error_set(err, ERROR_NOT_FOUND,
			 "Perfetto's traced has no data source " CONFIG_SCHEDULER_SOURCE "\n"
			 "Start traced_probes, as root.");
}

static int append(const char *packets, size_t length, void *out)
{
	return fwrite(packets, 1, length, out) == length ? 0 : -errno;
}

struct system_trace *system_trace_prepare(FILE *out, bool record_command, GError **err)
{
	struct tracing_request request = {
		.defer = true, .record_command = record_command, .write = append, .data = out,
	};
	int fd = link_connect(NULL, PORT_TIMEOUT_MS, err);
	struct system_trace trace = { .port = fd < 0 ? NULL : port_open(fd, PORT_TIMEOUT_MS, err) };

	if (trace.port && check_offers(trace.port, err))
		trace.tracing = tracing_begin(trace.port, &request, err);
	if (trace.tracing)
		return g_memdup2(&trace, sizeof(trace));
	port_close(trace.port);
	return NULL;
}

/* False once the session has ended, well or badly. */
static bool fetch_more(struct system_trace *trace)
{
	GError **error = &trace->error;

	tracing_wait(trace->tracing, deadline_after(READ_PERIOD_MS), error);
	if (!g_error_matches(*error, error_domain(), ERROR_TIMED_OUT))
		return false;
	g_clear_error(error);
	if (trace->stopped) {
		tracing_wait(trace->tracing, deadline_after(PORT_TIMEOUT_MS), error);
		return false;
	}
	if (!tracing_read(trace->tracing, error) && (*error)->code == ERROR_STOPPED)
		g_clear_error(error);
	return !*error;
}

static void *fetch(void *data)
{
	struct system_trace *trace = data;

	while (fetch_more(trace))
		continue;
	if (!trace->error && !trace->stopped)
		error_set(&trace->error, ERROR_FAILED, "Perfetto's traced ended the session early");
	trace->ended = true;
	return NULL;
}

void system_trace_start(struct system_trace *trace)
{
	if (tracing_start(trace->tracing, &trace->error))
		trace->thread = g_thread_try_new("coz-traced", fetch, trace, NULL);
	if (trace->thread)
		return;
	if (!trace->error)
		error_set(&trace->error, ERROR_FAILED, "can't start a thread\nSee: ulimit -a");
	trace->ended = true;
}

void system_trace_stop(struct system_trace *trace)
{
	trace->stopped = true;
	tracing_stop(trace->tracing);
}

bool system_trace_has_ended(const struct system_trace *trace)
{
	return trace->ended;
}

bool system_trace_finish(struct system_trace *trace, GError **err)
{
	GError *error;

	system_trace_stop(trace);
	if (trace->thread)
		g_thread_join(trace->thread);
	error = trace->error;
	tracing_free(trace->tracing);
	port_close(trace->port);
	g_free(trace);
	if (error)
		g_propagate_error(err, error);
	return !error;
}
