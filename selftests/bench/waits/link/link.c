// SPDX-License-Identifier: GPL-2.0
#include "link.h"

#include <arpa/inet.h>
#include <err.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <unistd.h>

#define PORT		7016
#define RETRY_US	20000
#define TRIES		250

static int open_socket(const char *address, struct sockaddr_in *place)
{
	int fd, on = 1;

	/* Anywhere else, those addresses are not ours. */
	if (!getenv("COZ_DRIVERS"))
		errx(1, "this works only in a guest; start one with scripts/vm");
	fd = socket(AF_INET, SOCK_STREAM, 0);
	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) ||
	    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on)))
		err(1, "cannot open a socket");
	*place = (struct sockaddr_in){ .sin_family = AF_INET, .sin_port = htons(PORT),
				       .sin_addr.s_addr = inet_addr(address) };
	return fd;
}

int link_listen(const char *address)
{
	struct sockaddr_in place;
	int fd = open_socket(address, &place);

	if (bind(fd, (struct sockaddr *)&place, sizeof(place)) || listen(fd, SOMAXCONN))
		err(1, "cannot listen at %s, which scripts/vm-device provides", address);
	return fd;
}

int link_accept(int listener)
{
	int fd = accept(listener, NULL, NULL);

	if (fd < 0)
		err(1, "cannot accept a connection");
	return fd;
}

int link_connect(const char *address)
{
	for (int tries = 1;; tries++) {
		struct sockaddr_in place;
		int fd = open_socket(address, &place);

		if (!connect(fd, (struct sockaddr *)&place, sizeof(place)))
			return fd;
		if (errno != ECONNREFUSED || tries == TRIES)
			err(1, "cannot reach %s; see waits-target --help", address);
		close(fd);
		usleep(RETRY_US);
	}
}
