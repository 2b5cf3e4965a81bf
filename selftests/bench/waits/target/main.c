// SPDX-License-Identifier: GPL-2.0
/* Runs the program of one row until it is killed. */
#include "operations.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

static const char usage[] =
	"usage: waits-target ROW [CONTROL_FILE]   run until killed, calling progress()\n"
	"       waits-target --target ROW         what the row speeds up\n"
	"\n"
	"For the rows, run: waits --help. Some need these first, from scripts/vm-device:\n"
	"  disk " SLOW_DISK " 2000, and for wait:disk also: disk " FAST_DISK " 1000\n"
	"  network 2000, then: far waits-peer server (for idle-server: client)\n";

const struct row *row;

bool is_changed(enum change change)
{
	return row->change == change && work_hot_share() < 1;
}

void start_thread(void *(*body)(void *))
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, body, NULL))
		errx(1, "cannot start a thread; raise ulimit -u");
}

static void do_nothing(void)
{
}

static void do_compute(void)
{
	if (row->change == CHANGE_LINE)
		work_hot(row->operation_us);
	else
		work_cold(row->operation_us);
}

static void set_up_mixed(void)
{
	set_up_direct_file();
	set_up_client();
	set_up_timers();
}

static void do_mixed(void)
{
	do_read();
	do_remote();
	do_sleep();
}

static const struct steps operations[] = {
	[OP_NONE] = { NULL, do_nothing, NULL },
	[OP_COMPUTE] = { NULL, do_compute, work_hot_line },
	[OP_SLEEP] = { set_up_timers, do_sleep, sleep_line },
	[OP_TWO_SLEEPS] = { set_up_timers, do_two_sleeps, two_sleeps_line },
	[OP_SLACK_SLEEP] = { NULL, do_sleep, sleep_line },
	[OP_SIGNALLED_SLEEP] = { set_up_signals, do_sleep, sleep_line },
	[OP_ALARMED_SLEEP] = { set_up_alarms, do_sleep, sleep_line },
	[OP_POLL] = { set_up_timers, do_poll, poll_line },
	[OP_CONDITION] = { set_up_timers, do_condition, condition_line },
	[OP_FSYNC] = { set_up_cached_file, do_fsync, fsync_line },
	[OP_READ] = { set_up_direct_file, do_read, read_line },
	[OP_FAULT] = { set_up_cached_file, do_fault, fault_line },
	[OP_REMOTE] = { set_up_client, do_remote, remote_line },
	[OP_SERVE] = { set_up_server, do_serve, serve_line },
	[OP_MIXED] = { set_up_mixed, do_mixed, NULL },
};

static const char *const what_ifs[] = {
	[CHANGE_DISK] = "wait:disk",
	[CHANGE_NETWORK] = "wait:network",
	[CHANGE_TIMER] = "wait:timer",
	[CHANGE_CPUS] = "wait:cpu",
};

int main(int argc, char **argv)
{
	bool asking = argc == 3 && !strcmp(argv[1], "--target");

	row = argc == 2 || argc == 3 ? row_find(argv[asking ? 2 : 1]) : NULL;
	if (!row) {
		fputs(usage, stderr);
		return 2;
	}
	if (asking) {
		puts(what_ifs[row->change] ?: operations[row->operation].line);
		return 0;
	}
	work_init(control_map(argv[2]));
	run_shape(&operations[row->operation]);
	return 0;
}
