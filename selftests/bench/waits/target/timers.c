// SPDX-License-Identifier: GPL-2.0
/* Waits that a timer ends. */
#include "operations.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <unistd.h>

#define NS_PER_SECOND	1000000000L
#define SIGNAL_US	2900

static pthread_t sleeper;

static long wait_ns(void)
{
	long ns = row->operation_us * 1000L;

	return is_changed(CHANGE_LINE) || is_changed(CHANGE_TIMER) ? ns / 2 : ns;
}

/* With no slack, half the time asked for is half the call. */
void set_up_timers(void)
{
	prctl(PR_SET_TIMERSLACK, 1);
}

static void on_signal(int number __attribute__((unused)))
{
}

static void *send_signals(void *unused)
{
	for (;;) {
		usleep(SIGNAL_US);
		pthread_kill(sleeper, SIGUSR1);
	}
	return unused;
}

void set_up_signals(void)
{
	set_up_timers();
	sleeper = pthread_self();
	signal(SIGUSR1, on_signal);
	start_thread(send_signals);
}

void set_up_alarms(void)
{
	const struct itimerval interval = { { 0, SIGNAL_US }, { 0, SIGNAL_US } };

	set_up_timers();
	signal(SIGALRM, on_signal);
	MUST(!setitimer(ITIMER_REAL, &interval, NULL));
}

void do_sleep(void)
{
	struct timespec left = { 0, wait_ns() };
	int interrupted;

	do
		NAMED_LINE(sleep_line, interrupted = nanosleep(&left, &left));
	while (interrupted);
}

void do_two_sleeps(void)
{
	useconds_t us = row->operation_us;

	for (int left = repeats(); left; left--)
		NAMED_LINE(two_sleeps_line, usleep(us));
}

void do_poll(void)
{
	static int silent[2];
	struct pollfd input;
	int ms = wait_ns() / 1000000;

	if (!silent[1])
		MUST(!pipe(silent));
	input = (struct pollfd){ .fd = silent[0], .events = POLLIN };
	NAMED_LINE(poll_line, MUST(!poll(&input, 1, ms)));
}

void do_condition(void)
{
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
	static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
	struct timespec end;
	int error;

	clock_gettime(CLOCK_REALTIME, &end);
	end.tv_nsec += wait_ns();
	end.tv_sec += end.tv_nsec / NS_PER_SECOND;
	end.tv_nsec %= NS_PER_SECOND;
	pthread_mutex_lock(&mutex);
	do
		NAMED_LINE(condition_line, error = pthread_cond_timedwait(&never, &mutex, &end));
	while (error != ETIMEDOUT);
	pthread_mutex_unlock(&mutex);
}
