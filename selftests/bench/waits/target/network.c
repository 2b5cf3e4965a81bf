// SPDX-License-Identifier: GPL-2.0
/* Waits for waits-peer. Each thread has a connection of its own. */
#include "../link/link.h"
#include "operations.h"

#include <sys/socket.h>

static __thread int connection;

void set_up_client(void)
{
	connection = link_connect(LINK_FAR);
}

void do_remote(void)
{
	int fd = connection;
	char byte = 0;

	for (int left = repeats(); left; left--)
		NAMED_LINE(remote_line, MUST(send(fd, &byte, 1, 0) > 0 && recv(fd, &byte, 1, 0) > 0));
}

void set_up_server(void)
{
	char byte;

	connection = link_accept(link_listen(LINK_NEAR));
	MUST(recv(connection, &byte, 1, 0) > 0);
}

/* Answers a request and awaits the next. No change to the server shortens that wait. */
void do_serve(void)
{
	char byte = 0;

	MUST(send(connection, &byte, 1, 0) > 0);
	NAMED_LINE(serve_line, MUST(recv(connection, &byte, 1, 0) > 0));
}
