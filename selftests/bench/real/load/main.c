// SPDX-License-Identifier: GPL-2.0
/* Keeps a real program busy, in a closed loop, until that goes away. */
#include "script.h"

#include <arpa/inet.h>
#include <err.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <unistd.h>

#define CONNECT_TRIES	200
#define CONNECT_US	50000
#define MAX_REPLY	65536

static const char usage[] =
	"usage: real-load redis|memcached PORT   fill and query a server on the loopback\n"
	"       real-load repeat FILE            write the file to standard output for ever\n";

static struct script script;
static guint64 port;

static void write_all(int fd, const char *bytes, size_t size)
{
	while (size) {
		ssize_t written = write(fd, bytes, size);

		if (written < 0)
			err(1, "cannot write");
		bytes += written;
		size -= written;
	}
}

static int connect_to_server(void)
{
	struct sockaddr_in address = { .sin_family = AF_INET, .sin_port = htons(port),
				       .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };

	for (int i = 0; i < CONNECT_TRIES; i++) {
		int fd = socket(AF_INET, SOCK_STREAM, 0), on = 1;

		setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
		if (!connect(fd, (struct sockaddr *)&address, sizeof(address)))
			return fd;
		close(fd);
		g_usleep(CONNECT_US);
	}
	err(1, "cannot connect to the server");
}

/* After a wrong reply it waits for ever, and the driver sees no progress. */
static void ask(int fd, const struct request *request)
{
	size_t size = 0, end = strlen(request->reply_end);
	char reply[MAX_REPLY];

	write_all(fd, request->text->str, request->text->len);
	while (size < end || memcmp(reply + size - end, request->reply_end, end)) {
		ssize_t got = read(fd, reply + size, sizeof(reply) - size);

		if (got <= 0)
			errx(1, "the server did not answer: %.40s", request->text->str);
		size += got;
	}
}

static void ask_all(int fd, const GArray *requests)
{
	for (unsigned int i = 0; i < requests->len; i++)
		ask(fd, &g_array_index(requests, struct request, i));
}

static void *run_client(void *fd)
{
	for (;;)
		ask_all(GPOINTER_TO_INT(fd), script.loop);
	return NULL;
}

static void run_clients(void)
{
	int fd = connect_to_server();

	ask_all(fd, script.fill);
	for (unsigned int i = 1; i < script.clients; i++)
		g_thread_new("client", run_client, GINT_TO_POINTER(connect_to_server()));
	run_client(GINT_TO_POINTER(fd));
}

static void repeat(const char *path)
{
	GError *error = NULL;
	char *bytes;
	gsize size;

	if (!g_file_get_contents(path, &bytes, &size, &error))
		errx(1, "%s", error->message);
	while (size)
		write_all(STDOUT_FILENO, bytes, size);
}

int main(int argc, char **argv)
{
	if (argc == 3 && g_str_equal(argv[1], "repeat")) {
		repeat(argv[2]);
	} else if (argc == 3 && g_ascii_string_to_unsigned(argv[2], 10, 1, G_MAXUINT16, &port, NULL) &&
		   (g_str_equal(argv[1], "redis") || g_str_equal(argv[1], "memcached"))) {
		script = g_str_equal(argv[1], "redis") ? script_redis() : script_memcached();
		run_clients();
	} else {
		fputs(usage, stderr);
		return 2;
	}
	return 0;
}
