// SPDX-License-Identifier: GPL-2.0
/* The far end of waits-target's connections. It is never profiled. */
#include "../link/link.h"

#include <err.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define THINK_US 5000

static void *echo(void *connection)
{
	int fd = (intptr_t)connection;
	char byte;

	while (recv(fd, &byte, 1, 0) == 1)
		send(fd, &byte, 1, MSG_NOSIGNAL);
	close(fd);
	return NULL;
}

static void serve(void)
{
	int listener = link_listen(LINK_FAR);
	pthread_t thread;

	while (!pthread_create(&thread, NULL, echo, (void *)(intptr_t)link_accept(listener)))
		pthread_detach(thread);
	errx(1, "cannot start a thread; raise ulimit -u");
}

static void ask(void)
{
	int fd = link_connect(LINK_NEAR);
	char byte = 0;

	while (send(fd, &byte, 1, MSG_NOSIGNAL) == 1 && recv(fd, &byte, 1, 0) == 1)
		usleep(THINK_US);
}

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "server"))
		serve();
	else if (argc == 2 && !strcmp(argv[1], "client"))
		ask();
	else
		errx(2, "usage: scripts/vm-device far waits-peer server|client");
	return 0;
}
