/* SPDX-License-Identifier: GPL-2.0 */
/* What the programs of the service share. They run until killed, and every failure exits. */
#ifndef BENCH_TIER_H
#define BENCH_TIER_H

#include "../../workload/bytes.h"
#include "../../workload/work.h"

/* Takes "CONTROL_FILE CPU [PORT]", or answers "--line" with @line and exits. Returns the port. */
int tier_init(int argc, char **argv, const char *line);

/* Prints a free port of the loopback, and returns the first connection to it. */
int tier_accept(void);
int tier_connect(int port);

#endif
