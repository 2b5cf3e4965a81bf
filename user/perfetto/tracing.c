// SPDX-License-Identifier: GPL-2.0
#include "perfetto/tracing.h"

#include <sys/socket.h>

#include "perfetto/config.h"
#include "perfetto/file.h"
#include "perfetto/packet.h"

#define FLUSH_TIMEOUT_MS	5000
/* The service takes frames of up to 128 KiB, and hangs up at a larger one. */
#define MAX_CONFIG_KIB		120

enum stage {
	STAGE_DEFERRED,
	STAGE_RECORDING,
	STAGE_STOPPING,
	STAGE_DISABLED,		/* an earlier read is still being answered */
	STAGE_DRAINING,
	STAGE_DONE,
};

/* All of it is under the port's lock. */
struct tracing {
	struct port *port;
	int (*write)(const char *packets, size_t length, void *data);	/* NULL for a file */
	void *data;
	struct destination file;	/* that the service writes, if any; until it has */
	enum stage stage;
	GByteArray *packet;	/* the pieces so far */
	GError *error;
};

static void finish(struct tracing *tracing)
{
	struct port *port = tracing->port;

	if (tracing->file.fd >= 0 && !tracing->error)
		trace_file_check_place(&tracing->file, tracing->file.name, &tracing->error);
	destination_close(&tracing->file);
	tracing->stage = STAGE_DONE;
	port->calls[PORT_ENABLE].take = NULL;
	port->calls[PORT_READ].take = NULL;
	port_call(port, PORT_FREE, NULL, -1);
}

/* Sources commit what they hold only when they are flushed, and stopping doesn't do that. */
static void flush(struct port *port)
{
	struct FlushRequest request = FLUSH_REQUEST__INIT;

	PACKET_SET(request, timeout_ms, FLUSH_TIMEOUT_MS);
	port_call(port, PORT_FLUSH, &request.base, -1);
}

static void stop(struct tracing *tracing)
{
	if (tracing->stage >= STAGE_STOPPING)
		return;
	if (tracing->stage == STAGE_RECORDING)
		flush(tracing->port);
	tracing->stage = STAGE_STOPPING;
	port_call(tracing->port, PORT_DISABLE, NULL, -1);
}

static void drain_when_free(struct tracing *tracing)
{
	if (tracing->stage != STAGE_DISABLED || tracing->port->calls[PORT_READ].request)
		return;
	tracing->stage = STAGE_DRAINING;
	port_call(tracing->port, PORT_READ, NULL, -1);
}

/* The answer to EnableTracing comes only as tracing ends. */
static bool take_ending(const struct Reply *reply, void *data, GError **err)
{
	struct EnableReply *ending PACKET_AUTO =
		enable_reply__unpack(NULL, reply->content.len, reply->content.data);
	struct tracing *tracing = data;

	if (!ending)
		return link_nonsense("an ending that can't be decoded", err);
	if (!tracing->error && (!reply->success || (ending->error && *ending->error)))
		error_set(&tracing->error, ERROR_FAILED, "Perfetto's traced refused to trace: %s",
			  ending->error ?: "it gave no reason");
	tracing->stage = STAGE_DISABLED;
	if (tracing->error || !tracing->write)
		finish(tracing);
	drain_when_free(tracing);
	return true;
}

static void deliver(struct tracing *tracing, const GByteArray *packets)
{
	int result;

	if (tracing->error || !packets->len)
		return;
	result = tracing->write((const char *)packets->data, packets->len, tracing->data);
	if (result >= 0)
		return;
	error_set(&tracing->error, ERROR_FAILED, "the trace's writer failed: %s",
		  g_strerror(-result));
	stop(tracing);
}

static bool add_piece(struct tracing *tracing, const struct Piece *piece, GByteArray *packets,
		      GError **err)
{
	struct TracePacket *decoded PACKET_AUTO = NULL;
	GByteArray *packet = tracing->packet;
	g_autoptr(GByteArray) framed = NULL;
	enum packet_fault fault;

	if (packet->len + piece->data.len > PACKET_MAX_BYTES)
		return link_nonsense("a packet over " G_STRINGIFY(PACKET_MAX_MIB) " MiB", err);
	g_byte_array_append(packet, piece->data.data, (unsigned int)piece->data.len);
	if (!piece->ends_packet)
		return true;
	/* One such packet would make the whole trace unreadable. */
	decoded = packet_decode(packet, &fault);
	if (!decoded && fault == PACKET_NO_MEMORY)
		return error_set(err, ERROR_FAILED, "no memory is left for the trace's packets\n%s",
				 ERROR_MEMORY_REMEDY);
	if (!decoded)
		return link_nonsense("a packet that can't be decoded", err);
	framed = packet_frame(packet);
	g_byte_array_append(packets, framed->data, framed->len);
	g_byte_array_set_size(packet, 0);
	return true;
}

static bool take_pieces(const struct Reply *reply, void *data, GError **err)
{
	struct ReadReply *read PACKET_AUTO =
		read_reply__unpack(NULL, reply->content.len, reply->content.data);
	g_autoptr(GByteArray) packets = g_byte_array_new();
	struct tracing *tracing = data;

	if (!read || !reply->success)
		return link_nonsense("no readable packets when it was asked for them", err);
	for (size_t i = 0; i < read->n_pieces; i++)
		if (!add_piece(tracing, read->pieces[i], packets, err))
			return false;
	deliver(tracing, packets);
	if (tracing->stage == STAGE_DRAINING && !reply->has_more)
		finish(tracing);
	drain_when_free(tracing);
	return true;
}

/* For protobuf_c_message_free_unpacked(). */
static struct TraceConfig *make_config(const struct tracing_request *request, GError **err)
{
	g_autoptr(GByteArray) usual = request->config ? NULL :
				      config_for_scheduler(request->record_command);
	struct TraceConfig *config = NULL;

	if (request->config_size <= MAX_CONFIG_KIB << 10)
		config = usual ? trace_config__unpack(NULL, usual->len, usual->data) :
				 trace_config__unpack(NULL, request->config_size, request->config);
	if (!config) {
		error_set(err, ERROR_USAGE,
			  "the config is not a binary TraceConfig of at most %d KiB\n%s", MAX_CONFIG_KIB,
			  "Encode its text with: protoc --encode=perfetto.protos.TraceConfig");
		return NULL;
	}
	if (request->duration_ms)
		PACKET_SET(*config, duration_ms, request->duration_ms);
	if (request->defer)
		PACKET_SET(*config, deferred_start, true);
	if (request->path)
		PACKET_SET(*config, write_into_file, true);
	return config;
}

static bool check_request(const struct port *port, const struct tracing_request *request,
			  const struct TraceConfig *config, GError **err)
{
	if (port->failure) {
		g_propagate_error(err, g_error_copy(port->failure));
		return false;
	}
	if (port->calls[PORT_ENABLE].take)
		return error_set(err, ERROR_BUSY,
				 "this connection has a session that has not ended\n"
				 "Wait for it, or open another.");
	if (!!request->path + !!request->write + !!config->output_path != 1 ||
	    (request->write && config->write_into_file))
		return error_set(err, ERROR_USAGE,
				 "a trace goes to one of the output's path, its write, and the config's output_path");
	return true;
}

struct tracing *tracing_begin(struct port *port, const struct tracing_request *request, GError **err)
{
	struct TraceConfig *config PACKET_AUTO = make_config(request, err);
	struct destination file = { .fd = -1, .folder = -1 };
	struct EnableRequest enable = ENABLE_REQUEST__INIT;
	struct tracing *tracing = NULL;

	PORT_GUARD(port);
	if (config && check_request(port, request, config, err) &&
	    (!request->path || (trace_file_open(&file, request->path, err) &&
				trace_file_empty(&file, request->path, err)))) {
		tracing = g_new(struct tracing, 1);
		*tracing = (struct tracing){
			.port = port,
			.write = request->write,
			.data = request->data,
			.file = file,
			.stage = config->deferred_start ? STAGE_DEFERRED : STAGE_RECORDING,
			.packet = g_byte_array_sized_new(1),
		};
		port->calls[PORT_ENABLE].take = take_ending;
		port->calls[PORT_ENABLE].data = tracing;
		port->calls[PORT_READ].take = take_pieces;
		port->calls[PORT_READ].data = tracing;
		port->calls[PORT_READ].request = 0;
		enable.config = config;
		port_call(port, PORT_ENABLE, &enable.base, file.fd);
	} else {
		destination_close(&file);
	}
	return tracing;
}

bool tracing_start(struct tracing *tracing, GError **err)
{
	struct port *port = tracing->port;

	PORT_GUARD(port);
	if (tracing->stage != STAGE_DEFERRED)
		return true;
	tracing->stage = STAGE_RECORDING;
	port_call(port, PORT_START, NULL, -1);
	/* The service answers a start at once, but a flush only when the sources have. */
	flush(port);
	return port_await_reply(port, PORT_FLUSH, err);
}

void tracing_stop(struct tracing *tracing)
{
	g_mutex_lock(&tracing->port->lock);
	stop(tracing);
	g_mutex_unlock(&tracing->port->lock);
}

static bool is_done(const void *tracing)
{
	return ((const struct tracing *)tracing)->stage == STAGE_DONE;
}

bool tracing_read(struct tracing *tracing, GError **err)
{
	struct port *port = tracing->port;

	PORT_GUARD(port);
	if (!tracing->write)
		return error_set(err, ERROR_WRITES_FILE,
				 "the service is writing the trace to a file: read that");
	if (port_await(port, is_done, tracing, 0, NULL))
		return error_set(err, ERROR_STOPPED, "the session has already stopped");
	if (!port->calls[PORT_READ].request)
		port_call(port, PORT_READ, NULL, -1);
	if (!port_await_reply(port, PORT_READ, err))
		return false;
	if (tracing->error || port->failure)
		g_propagate_error(err, g_error_copy(tracing->error ?: port->failure));
	return !tracing->error && !port->failure;
}

bool tracing_wait(struct tracing *tracing, int64_t deadline, GError **err)
{
	struct port *port = tracing->port;
	bool done;

	PORT_GUARD(port);
	done = port_await(port, is_done, tracing, deadline, NULL);
	if (!done && !port->failure)
		return error_set(err, ERROR_TIMED_OUT, "the tracing session has not ended yet");
	if (done && !tracing->error)
		return true;
	g_propagate_error(err, g_error_copy(tracing->error ?: port->failure));
	return false;
}

void tracing_free(struct tracing *tracing)
{
	struct port *port = tracing->port;

	g_mutex_lock(&port->lock);
	/* Its ending would be taken for the next session's. */
	if (!is_done(tracing) && !port->failure) {
		error_set(&port->failure, ERROR_DISCONNECTED,
			  "the connection was given up with a session that would not end\nOpen another.");
		shutdown(port->link.fd, SHUT_RDWR);
	}
	g_mutex_unlock(&port->lock);
	destination_close(&tracing->file);
	g_byte_array_unref(tracing->packet);
	g_clear_error(&tracing->error);
	g_free(tracing);
}
