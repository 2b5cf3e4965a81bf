// SPDX-License-Identifier: GPL-2.0
/* Workers that wait on one socket, and a client with one request in flight. */
#include "bytes.h"
#include "workload.h"

#include <err.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static int connection;

static void request(int fd, struct cost cost)
{
	for (;;) {
		work(cost);
		send_byte(fd);
		receive_byte(fd);
	}
}

static pid_t fork_or_exit(void)
{
	pid_t child = fork();

	if (child < 0)
		err(1, "cannot start the client");
	return child;
}

/* An @orphan has left the process tree before the first visit, so attaching does not find it. */
static void start_client(struct cost cost, bool orphan)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends))
		err(1, "cannot create a socket");
	if (!fork_or_exit()) {
		close(ends[0]);
		/* Not _exit(), which Coz takes for the end of the profiled program. */
		if (orphan && fork_or_exit())
			syscall(SYS_exit_group, 0);
		request(ends[1], cost);
	}
	if (orphan)
		wait(NULL);
	close(ends[1]);
	connection = ends[0];
}

static void serve_one(const struct worker *worker)
{
	receive_byte(connection);
	work(worker->workload->second);
	work_done();
	send_byte(connection);
}

void run_pool_attached(const struct workload *workload)
{
	start_client(workload->first, false);
	run_workers(workload, serve_one);
}

void run_pool_outside(const struct workload *workload)
{
	start_client(workload->first, true);
	run_workers(workload, serve_one);
}

void run_pool_outside_beside_hot(const struct workload *workload)
{
	start_client(workload->first, true);
	start_unrelated_hot_thread();
	run_workers(workload, serve_one);
}
