// SPDX-License-Identifier: GPL-2.0
/* The client of Perfetto's tracing service. */
#include <cozctl.h>

#include "base/deadline.h"
#include "library/boundary.h"
#include "perfetto/offers.h"
#include "perfetto/tracing.h"

struct cozctl_traced {
	struct port *port;
	GMutex lock;		/* over the next */
	GList *sessions;
};

struct cozctl_tracing {
	struct cozctl_traced *traced;
	struct tracing *tracing;
};

int cozctl_traced_open(const struct cozctl_traced_options *options, struct cozctl_traced **opened)
{
	struct cozctl_traced_options known = { 0 };
	g_autoptr(GError) error = NULL;
	struct port *port;
	int64_t timeout_ms;
	int fd;

	*opened = NULL;
	if (options && !boundary_copy_in(&known, sizeof(known), options, "options struct", &error))
		return boundary_error(error);
	timeout_ms = known.timeout_ms ?: PORT_TIMEOUT_MS;
	fd = known.connection ? *known.connection : link_connect(known.socket, timeout_ms, &error);
	port = error ? NULL : port_open(fd, timeout_ms, &error);
	if (!port)
		return boundary_error(error);
	*opened = g_new0(struct cozctl_traced, 1);
	(*opened)->port = port;
	g_mutex_init(&(*opened)->lock);
	return 0;
}

static void free_session(void *data)
{
	struct cozctl_tracing *session = data;

	tracing_free(session->tracing);
	g_free(session);
}

void cozctl_traced_close(struct cozctl_traced *traced)
{
	if (!traced)
		return;
	g_list_free_full(traced->sessions, free_session);
	port_close(traced->port);
	g_mutex_clear(&traced->lock);
	g_free(traced);
}

int cozctl_traced_query(struct cozctl_traced *traced,
			int (*visit)(const struct cozctl_data_source *source, void *data), void *data)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(GArray) offers = offers_list(traced->port, &error);
	int result = 0;

	if (!offers)
		return boundary_error(error);
	for (unsigned int i = 0; !result && i < offers->len; i++) {
		const struct offer *offer = &g_array_index(offers, struct offer, i);
		struct cozctl_data_source source = { sizeof(source), offer->source, offer->producer };

		result = visit(&source, data);
	}
	return result;
}

int cozctl_traced_trace(struct cozctl_traced *traced, const struct cozctl_trace_config *their_config,
			const struct cozctl_output *their_output, struct cozctl_tracing **begun)
{
	struct cozctl_trace_config config;
	g_autoptr(GError) error = NULL;
	struct cozctl_output output;
	struct tracing *tracing;

	*begun = NULL;
	if (!boundary_copy_in(&config, sizeof(config), their_config, "config", &error) ||
	    !boundary_copy_in(&output, sizeof(output), their_output, "output", &error) ||
	    !boundary_check_reserved(config.reserved, sizeof(config.reserved), &error))
		return boundary_error(error);
	tracing = tracing_begin(traced->port, &(struct tracing_request){
		.config = config.proto,
		.config_size = config.proto_size,
		.duration_ms = config.duration_ms,
		.defer = config.defer,
		.record_command = config.record_command,
		.path = output.path,
		.write = output.write,
		.data = output.data,
	}, &error);
	if (!tracing)
		return boundary_error(error);
	*begun = g_new(struct cozctl_tracing, 1);
	**begun = (struct cozctl_tracing){ traced, tracing };
	g_mutex_lock(&traced->lock);
	traced->sessions = g_list_prepend(traced->sessions, *begun);
	g_mutex_unlock(&traced->lock);
	return 0;
}

int cozctl_tracing_start(struct cozctl_tracing *session)
{
	g_autoptr(GError) error = NULL;

	return tracing_start(session->tracing, &error) ? 0 : boundary_error(error);
}

void cozctl_tracing_stop(struct cozctl_tracing *session)
{
	tracing_stop(session->tracing);
}

int cozctl_tracing_read(struct cozctl_tracing *session)
{
	g_autoptr(GError) error = NULL;

	return tracing_read(session->tracing, &error) ? 0 : boundary_error(error);
}

int cozctl_tracing_wait(struct cozctl_tracing *session, int64_t timeout_ms)
{
	g_autoptr(GError) error = NULL;

	return tracing_wait(session->tracing, deadline_after(timeout_ms), &error) ?
	       0 : boundary_error(error);
}

void cozctl_tracing_close(struct cozctl_tracing *session)
{
	struct cozctl_traced *traced;

	if (!session)
		return;
	traced = session->traced;
	tracing_stop(session->tracing);
	tracing_wait(session->tracing, deadline_after(traced->port->timeout_ms), NULL);
	g_mutex_lock(&traced->lock);
	traced->sessions = g_list_remove(traced->sessions, session);
	g_mutex_unlock(&traced->lock);
	free_session(session);
}
