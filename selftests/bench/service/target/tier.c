// SPDX-License-Identifier: GPL-2.0
#include "tier.h"

#include "../../overhead/cpus.h"

#include <arpa/inet.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int tier_init(int argc, char **argv, const char *line)
{
	int cpu = argc == 3 || argc == 4 ? atoi(argv[2]) : -1;

	if (argc == 2 && !strcmp(argv[1], "--line"))
		exit(puts(line) < 0);
	if (cpu != 0 && cpu != 1)
		errx(2, "give CONTROL_FILE 0|1 [PORT], or --line");
	cpus_init();
	cpus_use(cpu, cpu);
	work_init(control_map(argv[1]));
	return argc == 4 ? atoi(argv[3]) : 0;
}

static struct sockaddr_in loopback(int port)
{
	return (struct sockaddr_in){
		.sin_family = AF_INET,
		.sin_port = htons(port),
		.sin_addr.s_addr = htonl(INADDR_LOOPBACK),
	};
}

int tier_accept(void)
{
	int listener = socket(AF_INET, SOCK_STREAM, 0), connection;
	struct sockaddr_in address = loopback(0);
	socklen_t size = sizeof(address);

	if (listener < 0 || bind(listener, &address, size) || listen(listener, 1) ||
	    getsockname(listener, &address, &size))
		err(1, "cannot listen on the loopback");
	printf("%d\n", ntohs(address.sin_port));
	fflush(stdout);
	connection = accept(listener, NULL, NULL);
	if (connection < 0)
		err(1, "cannot accept a connection");
	close(listener);
	return connection;
}

int tier_connect(int port)
{
	int connection = socket(AF_INET, SOCK_STREAM, 0);
	struct sockaddr_in address = loopback(port);

	if (connection < 0 || connect(connection, &address, sizeof(address)))
		err(1, "cannot connect to port %d of the loopback", port);
	return connection;
}
