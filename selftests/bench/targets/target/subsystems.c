// SPDX-License-Identifier: GPL-2.0
/* Work that is in a source folder, in a shared library or in another process. */
#include "../../workload/bytes.h"
#include "cases.h"
#include "codec/codec.h"
#include "library/squeeze.h"

#include <err.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

static int backend;

void step_folder(void)
{
	decode();
	BURN(cold_turns(2000));
	encode();
}

void step_library(void)
{
	squeeze(hot_turns(2000));
	expand(hot_turns(1000));
	BURN(cold_turns(2000));
}

void step_library_function(void)
{
	squeeze(hot_turns(2000));
	expand(cold_turns(1000));
	BURN(cold_turns(2000));
}

static void serve(int client)
{
	prctl(PR_SET_NAME, "backend");
	for (;;) {
		receive_byte(client);
		BURN(hot_turns(5000));
		send_byte(client);
	}
}

void set_up_backend(void)
{
	int ends[2];
	pid_t child;

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
		err(1, "cannot create a socket");
	child = fork();
	if (child < 0)
		err(1, "cannot start the backend");
	close(ends[child ? 1 : 0]);
	if (!child)
		serve(ends[1]);
	backend = ends[0];
}

/* Half of the client's work overlaps the backend's. */
void step_backend(void)
{
	BURN(cold_turns(2000));
	send_byte(backend);
	BURN(cold_turns(2000));
	receive_byte(backend);
}
