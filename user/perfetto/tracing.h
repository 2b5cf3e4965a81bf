/* SPDX-License-Identifier: GPL-2.0 */
/* A session of the tracing service, as cozctl.h describes it. Any thread may make any call. */
#ifndef PERFETTO_TRACING_H
#define PERFETTO_TRACING_H

#include "perfetto/port.h"

struct tracing;

struct tracing_request {
	const void *config;		/* an encoded TraceConfig; NULL is the scheduler's */
	size_t config_size;
	uint32_t duration_ms;		/* if set, this and the next override the config's */
	bool defer;
	bool record_command;		/* for the scheduler's config */

	/* A file for the service to write, or else who takes whole packets: 0 or a negative errno. */
	const char *path;
	int (*write)(const char *packets, size_t length, void *data);
	void *data;
};

/* Doesn't wait: the service's refusal is the session's result. A port has one session at a time. */
struct tracing *tracing_begin(struct port *port, const struct tracing_request *request, GError **err);

/* Returns once the data sources are recording. */
bool tracing_start(struct tracing *tracing, GError **err);
void tracing_stop(struct tracing *tracing);
bool tracing_read(struct tracing *tracing, GError **err);

/* @deadline is as in base/deadline.h. After ERROR_TIMED_OUT the session runs on. */
bool tracing_wait(struct tracing *tracing, int64_t deadline, GError **err);

/* Lets go of the session at once. If it has not ended, the port is of no more use. */
void tracing_free(struct tracing *tracing);

#endif
