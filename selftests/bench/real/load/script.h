/* SPDX-License-Identifier: GPL-2.0 */
/* What the clients of each server say. */
#ifndef BENCH_REAL_SCRIPT_H
#define BENCH_REAL_SCRIPT_H

#include <glib.h>

struct request {
	GString *text;
	const char *reply_end;	/* the right reply ends so, and has it nowhere else */
};

struct script {
	GArray *fill;	/* requests that are sent once, first */
	GArray *loop;	/* those that each client sends for ever */
	unsigned int clients;
};

struct script script_redis(void);
struct script script_memcached(void);

#endif
