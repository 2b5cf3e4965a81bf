/* SPDX-License-Identifier: GPL-2.0 */
/* The operations of enum operation, each on a line of its own. Every failure exits. */
#ifndef BENCH_OPERATIONS_H
#define BENCH_OPERATIONS_H

#include "../../workload/work.h"
#include "../rows.h"

#include <err.h>

/* A macro, so that the calls in @succeeded belong to the line that uses it. */
#define MUST(succeeded) do {			\
	if (!(succeeded))			\
		err(1, "%s", #succeeded);	\
} while (0)

/* main.c */
extern const struct row *row;
void start_thread(void *(*body)(void *));

/* Whether the control block asks for the faster program, and @change is how this row gets it. */
bool is_changed(enum change change);

/* A line makes its call twice, and the faster program once: exactly half the time. */
static inline int repeats(void)
{
	return is_changed(CHANGE_LINE) ? 1 : 2;
}

/* A thread calls an operation's set-up once, before it does the operation. */

/* timers.c */
void set_up_timers(void);
void set_up_signals(void);
void set_up_alarms(void);
void do_sleep(void);
void do_two_sleeps(void);
void do_poll(void);
void do_condition(void);
extern const char sleep_line[], two_sleeps_line[], poll_line[], condition_line[];

/* disk.c */
void set_up_cached_file(void);
void set_up_direct_file(void);
void do_fsync(void);
void do_read(void);
void do_fault(void);
extern const char fsync_line[], read_line[], fault_line[];

/* network.c */
void set_up_client(void);
void set_up_server(void);
void do_remote(void);
void do_serve(void);
extern const char remote_line[], serve_line[];

/* shapes.c: runs the row's threads for ever. */
struct steps {
	void (*set_up)(void);	/* or NULL */
	void (*operate)(void);
	const char *line;
};

void run_shape(const struct steps *steps);

#endif
