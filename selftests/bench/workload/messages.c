// SPDX-License-Identifier: GPL-2.0
#include "bytes.h"
#include "workload.h"

#include <err.h>
#include <netinet/in.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

struct side {
	int in, out;
	struct cost cost;
};

static void serve_one(const struct side *server)
{
	receive_byte(server->in);
	work(server->cost);
	send_byte(server->out);
}

static void *serve(void *server)
{
	for (;;)
		serve_one(server);
	return NULL;
}

static void request(const struct side *client)
{
	for (;;) {
		work(client->cost);
		send_byte(client->out);
		receive_byte(client->in);
		work_done();
	}
}

void run_pipe(const struct workload *workload)
{
	int requests[2], replies[2];

	if (pipe(requests) || pipe(replies))
		err(1, "cannot create a pipe");
	start_thread(serve, &(struct side){ requests[0], replies[1], workload->second });
	request(&(struct side){ replies[0], requests[1], workload->first });
}

void run_socket(const struct workload *workload)
{
	int ends[2];
	pid_t server;

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
		err(1, "cannot create a socket");
	server = fork();
	if (server < 0)
		err(1, "cannot start the server");
	close(ends[server ? 1 : 0]);
	if (server)
		request(&(struct side){ ends[0], ends[0], workload->first });
	else
		serve(&(struct side){ ends[1], ends[1], workload->second });
}

static void connect_over_loopback(int ends[2])
{
	struct sockaddr_in address = {
		.sin_family = AF_INET,
		.sin_addr.s_addr = htonl(INADDR_LOOPBACK),
	};
	int listener = socket(AF_INET, SOCK_STREAM, 0);
	socklen_t size = sizeof(address);

	ends[0] = socket(AF_INET, SOCK_STREAM, 0);
	if (bind(listener, &address, size) || listen(listener, 1) ||
	    getsockname(listener, &address, &size) || connect(ends[0], &address, size))
		err(1, "cannot connect over the loopback interface");
	ends[1] = accept(listener, NULL, NULL);
	if (ends[1] < 0)
		err(1, "cannot accept a connection");
	close(listener);
}

static void *serve_events(void *data)
{
	struct epoll_event event = { .events = EPOLLIN, .data.ptr = data };
	const struct side *server = data;
	int epoll = epoll_create1(0);

	if (epoll_ctl(epoll, EPOLL_CTL_ADD, server->in, &event))
		err(1, "cannot watch the connection");
	for (;;)
		if (epoll_wait(epoll, &event, 1, -1) == 1)
			serve_one(event.data.ptr);
	return NULL;
}

void run_epoll(const struct workload *workload)
{
	int ends[2];

	connect_over_loopback(ends);
	start_thread(serve_events, &(struct side){ ends[1], ends[1], workload->second });
	request(&(struct side){ ends[0], ends[0], workload->first });
}
