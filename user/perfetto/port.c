// SPDX-License-Identifier: GPL-2.0
#include "perfetto/port.h"

#include "base/deadline.h"
#include "perfetto/packet.h"

/* Another thread may receive what we are waiting for, so we look again this often. */
#define LOOK_AGAIN_MS 50

static const char *const method_names[PORT_METHODS] = {
	[PORT_ENABLE] = "EnableTracing",
	[PORT_START] = "StartTracing",
	[PORT_FLUSH] = "Flush",
	[PORT_DISABLE] = "DisableTracing",
	[PORT_READ] = "ReadBuffers",
	[PORT_FREE] = "FreeBuffers",
	[PORT_QUERY] = "QueryServiceState",
};

static bool take_binding(struct port *port, const struct BindReply *reply, GError **err)
{
	if (!reply || !reply->success)
		return link_nonsense("no ConsumerPort", err);
	port->service_id = reply->service_id;
	port->is_bound = true;
	for (size_t i = 0; i < reply->n_methods; i++)
		for (size_t known = 0; known < PORT_METHODS; known++)
			if (!g_strcmp0(reply->methods[i]->name, method_names[known]))
				port->calls[known].method_id = reply->methods[i]->id;
	return true;
}

static bool take_frame(const struct Frame *frame, void *data, GError **err)
{
	struct port *port = data;

	if (frame->complaint)
		return error_set(err, ERROR_FAILED, "Perfetto's traced refused a request: %s",
				 frame->complaint->text ?: "it gave no reason");
	if (!port->is_bound)
		return take_binding(port, frame->bound, err);
	if (!frame->reply || !frame->request_id || frame->request_id > port->link.requests)
		return link_nonsense("something that answers no request", err);
	for (struct port_call *call = port->calls; call < port->calls + PORT_METHODS; call++) {
		if (call->request != frame->request_id)
			continue;
		if (!frame->reply->has_more)
			call->request = 0;
		return !call->take || call->take(frame->reply, call->data, err);
	}
	return true;
}

void port_call(struct port *port, enum port_method method, const ProtobufCMessage *arguments,
	       int passed)
{
	g_autoptr(GByteArray) bytes = arguments ? packet_encode(arguments) : g_byte_array_sized_new(1);
	struct Frame frame = FRAME__INIT;
	struct Call call = CALL__INIT;

	if (port->failure)
		return;
	if (!port->calls[method].method_id) {
		error_set(&port->failure, ERROR_FAILED,
			  "Perfetto's traced has no method %s\nInstall a later Perfetto.",
			  method_names[method]);
		return;
	}
	PACKET_SET(call, service_id, port->service_id);
	PACKET_SET(call, method_id, port->calls[method].method_id);
	PACKET_SET(call, arguments, packet_bytes(bytes->data, bytes->len));
	frame.call = &call;
	link_send(&port->link, &frame, passed, &port->failure);
	port->calls[method].request = frame.request_id;
}

bool port_await(struct port *port, bool (*done)(const void *data), const void *data,
		int64_t deadline, GError **err)
{
	for (;;) {
		GError *failure = NULL;

		/* A take() may make a call, and so fail the port itself. */
		if (!port->failure && !link_receive(&port->link, take_frame, port, &failure)) {
			g_clear_error(&port->failure);
			port->failure = failure;
		}
		if (done(data))
			return true;
		if (port->failure) {
			g_propagate_error(err, g_error_copy(port->failure));
			return false;
		}
		if (g_get_monotonic_time() >= deadline)
			return error_set(err, ERROR_TIMED_OUT,
					 "Perfetto's traced did not answer in time\n"
					 "See whether it is stopped or overloaded.");
		g_mutex_unlock(&port->lock);
		deadline_await_input(port->link.fd, MIN(deadline, deadline_after(LOOK_AGAIN_MS)));
		g_mutex_lock(&port->lock);
	}
}

static bool is_answered(const void *call)
{
	return !((const struct port_call *)call)->request;
}

bool port_await_reply(struct port *port, enum port_method method, GError **err)
{
	if (!port->failure)
		return port_await(port, is_answered, &port->calls[method],
				  deadline_after(port->timeout_ms), err);
	g_propagate_error(err, g_error_copy(port->failure));
	return false;
}

static bool is_bound(const void *port)
{
	return ((const struct port *)port)->is_bound;
}

struct port *port_open(int fd, int64_t timeout_ms, GError **err)
{
	struct BindRequest request = BIND_REQUEST__INIT;
	struct port *port = g_new0(struct port, 1);
	struct Frame frame = FRAME__INIT;
	bool bound;

	port->timeout_ms = timeout_ms;
	g_mutex_init(&port->lock);
	link_init(&port->link, fd, timeout_ms);
	request.service = "ConsumerPort";
	frame.bind = &request;
	g_mutex_lock(&port->lock);
	bound = link_send(&port->link, &frame, -1, err) &&
		port_await(port, is_bound, port, deadline_after(timeout_ms), err);
	g_mutex_unlock(&port->lock);
	if (bound)
		return port;
	port_close(port);
	return NULL;
}

void port_close(struct port *port)
{
	if (!port)
		return;
	link_clear(&port->link);
	g_clear_error(&port->failure);
	g_mutex_clear(&port->lock);
	g_free(port);
}
