// SPDX-License-Identifier: GPL-2.0
/* The client against a service that misbehaves. Its lines are written before they are asked for. */
#include <cozctl.h>
#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "perfetto/packet.h"
#include "perfetto/service.pb-c.h"

/* Requests are numbered in order. */
#define BIND	1
#define ENABLE	2
#define READ	3

static int service;
static GByteArray *taken;

static void say_bytes(const void *bytes, uint32_t size)
{
	g_assert_cmpint(write(service, &size, sizeof(size)), ==, sizeof(size));
	g_assert_cmpint(write(service, bytes, size), ==, size);
}

static void say(struct Frame *frame, uint64_t request)
{
	g_autoptr(GByteArray) bytes = NULL;

	PACKET_SET(*frame, request_id, request);
	bytes = packet_encode(&frame->base);
	say_bytes(bytes->data, bytes->len);
}

static void reply(uint64_t request, const char *content, size_t size, bool has_more)
{
	struct Frame frame = FRAME__INIT;
	struct Reply fields = REPLY__INIT;

	PACKET_SET(fields, success, true);
	PACKET_SET(fields, has_more, has_more);
	PACKET_SET(fields, content, packet_bytes(content, size));
	frame.reply = &fields;
	say(&frame, request);
}

#define REPLY(request, content, has_more) reply(request, content, sizeof(content) - 1, has_more)

static void say_methods(void)
{
	static char * const names[] = { "EnableTracing", "ReadBuffers", "FreeBuffers" };
	struct Method methods[3], *pointers[3];
	struct BindReply bound = BIND_REPLY__INIT;
	struct Frame frame = FRAME__INIT;

	for (unsigned int i = 0; i < 3; i++) {
		method__init(pointers[i] = &methods[i]);
		PACKET_SET(methods[i], id, i + 1);
		methods[i].name = names[i];
	}
	PACKET_SET(bound, success, true);
	bound.methods = pointers;
	bound.n_methods = 3;
	frame.bound = &bound;
	say(&frame, BIND);
}

static int open_after(void (*greet)(void), struct cozctl_traced **traced)
{
	int ends[2];
	struct cozctl_traced_options options = {
		.size = sizeof(options), .connection = ends, .timeout_ms = 100,
	};

	g_assert_no_errno(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
	service = ends[1];
	if (greet)
		greet();
	return cozctl_traced_open(&options, traced);
}

static void say_text(void)
{
	g_assert_cmpint(write(service, "HTTP/1.1 400", 12), ==, 12);
}

static void say_garbage(void)
{
	say_bytes("\xff\xff\xff", 3);
}

static void say_nothing_useful(void)
{
	say_bytes("", 0);
}

static void hang_up(void)
{
	shutdown(service, SHUT_WR);
}

static void test_bad_greetings(void)
{
	struct cozctl_traced_options absent = { .size = sizeof(absent), .socket = "absent" };
	struct cozctl_traced *traced;

	g_assert_cmpint(cozctl_traced_open(&absent, &traced), ==, -ECONNREFUSED);
	g_assert_cmpint(open_after(NULL, &traced), ==, -ETIMEDOUT);
	g_assert_cmpint(open_after(hang_up, &traced), ==, -ECONNRESET);
	g_assert_cmpint(open_after(say_text, &traced), ==, -EBADMSG);
	g_assert_cmpint(open_after(say_garbage, &traced), ==, -EBADMSG);
	g_assert_cmpint(open_after(say_nothing_useful, &traced), ==, -EBADMSG);
	g_assert_null(traced);
}

static int take(const char *packets, size_t length, void *data G_GNUC_UNUSED)
{
	g_byte_array_append(taken, (const void *)packets, length);
	return 0;
}

/* With a read under way, which has timed out. */
static struct cozctl_tracing *begin(struct cozctl_traced **traced)
{
	struct cozctl_output output = { .size = sizeof(output), .write = take };
	struct cozctl_trace_config config = { .size = sizeof(config) };
	struct cozctl_tracing *session;

	g_byte_array_set_size(taken, 0);
	g_assert_cmpint(open_after(say_methods, traced), ==, 0);
	g_assert_cmpint(cozctl_traced_trace(*traced, &config, &output, &session), ==, 0);
	g_assert_cmpint(cozctl_tracing_read(session), ==, -ETIMEDOUT);
	return session;
}

/* The session ends in the middle of a read, and of a packet. */
static void test_only_whole_packets(void)
{
	struct cozctl_traced *traced;
	struct cozctl_tracing *session = begin(&traced);

	REPLY(READ, "\x12\x03\x0a\x01\x40", true);
	REPLY(ENABLE, "", false);
	g_assert_cmpint(cozctl_tracing_wait(session, 0), ==, -ETIMEDOUT);
	g_assert_cmpuint(taken->len, ==, 0);
	REPLY(READ, "\x12\x05\x0a\x01\x07\x10\x01", false);
	g_assert_cmpint(cozctl_tracing_wait(session, 0), ==, -ETIMEDOUT);
	REPLY(READ + 1, "\x12\x06\x0a\x02\x40\x08\x10\x01", false);
	g_assert_cmpint(cozctl_tracing_wait(session, 0), ==, 0);
	g_assert_cmpmem(taken->data, taken->len, "\x0a\x02\x40\x07\x0a\x02\x40\x08", 8);
	cozctl_traced_close(traced);
}

static void say_bad_packet(void)
{
	REPLY(READ, "\x12\x05\x0a\x01\xff\x10\x01", false);
}

static void say_bad_pieces(void)
{
	REPLY(READ, "\x12\x7f", false);
}

static void say_unasked(void)
{
	REPLY(99, "", false);
}

static void check_fault(void (*fault)(void), int expected)
{
	struct cozctl_traced *traced;
	struct cozctl_tracing *session = begin(&traced);

	fault();
	g_assert_cmpint(cozctl_tracing_wait(session, COZCTL_FOREVER), ==, expected);
	g_assert_cmpint(cozctl_tracing_wait(session, 0), ==, expected);
	g_assert_cmpint(cozctl_tracing_read(session), ==, expected);
	g_assert_cmpint(cozctl_traced_query(traced, NULL, NULL), ==, expected);
	g_assert_cmpuint(taken->len, ==, 0);
	cozctl_tracing_close(session);
	cozctl_traced_close(traced);
}

static void test_faults_in_a_session(void)
{
	check_fault(hang_up, -ECONNRESET);
	check_fault(say_garbage, -EBADMSG);
	check_fault(say_bad_packet, -EBADMSG);
	check_fault(say_bad_pieces, -EBADMSG);
	check_fault(say_unasked, -EBADMSG);
}

static void test_deleted_file(void)
{
	struct cozctl_output output = { .size = sizeof(output), .path = "served.pftrace" };
	struct cozctl_trace_config config = { .size = sizeof(config) };
	struct cozctl_tracing *session;
	struct cozctl_traced *traced;

	g_assert_cmpint(open_after(say_methods, &traced), ==, 0);
	g_assert_cmpint(cozctl_traced_trace(traced, &config, &output, &session), ==, 0);
	g_assert_no_errno(unlink(output.path));
	REPLY(ENABLE, "", false);
	g_assert_cmpint(cozctl_tracing_wait(session, COZCTL_FOREVER), ==, -EIO);
	g_assert_nonnull(strstr(cozctl_last_error(), "saved in"));
	cozctl_traced_close(traced);
}

static void test_missing_method(void)
{
	struct cozctl_traced *traced;

	g_assert_cmpint(open_after(say_methods, &traced), ==, 0);
	g_assert_cmpint(cozctl_traced_query(traced, NULL, NULL), ==, -EIO);
	g_assert_nonnull(strstr(cozctl_last_error(), "no method QueryServiceState"));
	cozctl_traced_close(traced);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	taken = g_byte_array_new();
	g_test_add_func("/traced/bad-greetings", test_bad_greetings);
	g_test_add_func("/traced/only-whole-packets", test_only_whole_packets);
	g_test_add_func("/traced/faults-in-a-session", test_faults_in_a_session);
	g_test_add_func("/traced/deleted-file", test_deleted_file);
	g_test_add_func("/traced/missing-method", test_missing_method);
	return g_test_run();
}
