// SPDX-License-Identifier: GPL-2.0
/* The real agent is killed or stopped at random moments. The target must come away untouched. */
#define _SDT_HAS_SEMAPHORES 1

#include <fcntl.h>
#include <kselftest_harness.h>
#include <sys/sdt.h>

#include "chance.h"
#include "code.h"
#include "session.h"
#include "support.h"

#define SPAN		16	/* rounds of 1 ms, over which the speed is judged */
#define PROMISE		(100 * MS)
#define LASTING		(250 * MS)	/* pauses also let up whenever the hot thread stalls */
#define STOP_ODDS	5
#define MANY_KILLS	100	/* the median of fewer can fall in one busy second of the host's */

[[gnu::section(".probes")]] volatile unsigned short coz_test_round_semaphore;

/* What the thread that the experiments hold back says of itself. */
static struct speedometer {
	atomic_llong free_since;	/* 0 while it is held back */
	atomic_llong held_at;		/* the end of the last span at under a quarter speed */
	atomic_bool stays_sampled;	/* as it does under a stopped agent */
} *meter;

[[gnu::noipa]] void finish_round(void)
{
	if (coz_test_round_semaphore)
		STAP_PROBE(coz_test, round);
}

/*
 * Sampling and probes alone can make an emulated round half as long again. While they rightly stay,
 * the yardstick is the hot thread, which is sampled alike and never paused.
 */
static bool is_full_speed(int64_t span_ns, long hot_rounds)
{
	return (meter->stays_sampled ? hot_rounds * MS : span_ns) < 3 * SPAN * MS / 2;
}

static long job_spin_and_report(long hot_worker)
{
	const struct worker *hot = (const struct worker *)hot_worker;
	int64_t times[SPAN] = {};
	long hot_counts[SPAN] = {};

	for (unsigned long round = 0;; round++) {
		int64_t began = times[round % SPAN], ended;
		long hot_before = hot_counts[round % SPAN], hot_after;

		burn_cold(MS);
		finish_round();
		times[round % SPAN] = ended = now();
		hot_counts[round % SPAN] = hot_after = hot->rounds;
		if (ended - began > 4 * SPAN * MS) {
			meter->free_since = 0;
			meter->held_at = ended;
		} else if (!meter->free_since &&
			   is_full_speed(ended - began, hot_after - hot_before)) {
			meter->free_since = began;
		}
	}
	return 0;
}

/* Differs between two processes of this program if either has a breakpoint or a semaphore up. */
static long job_fingerprint(long unused)
{
	unsigned long sum = coz_test_round_semaphore;

	(void)unused;
	for (const volatile char *byte = text_start; byte < text_end; byte++)
		sum = sum * 31 + *byte;
	return sum;
}

static pid_t start_agent(pid_t target)
{
	char pid[16], seed[16];
	pid_t agent;

	snprintf(pid, sizeof(pid), "%d", target);
	snprintf(seed, sizeof(seed), "%d", (int)chance_below(1000000));
	agent = fork();
	REQUIRE(agent >= 0);
	if (agent)
		return agent;
	dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
	execlp("cozctl", "cozctl", "attach", pid, "-p", "usdt:coz_test:round", "-p", "finish_round",
	       "--fixed-function", "burn_hot", "--fixed-speedup", "90", "--seed", seed, "-o",
	       "/dev/null", NULL);
	_exit(127);
}

static bool becomes_held(struct worker *inspector, long clean)
{
	int64_t give_up_at = now() + 6 * PATIENCE, probed_at;

	while (worker_call(inspector, job_fingerprint, 0) == clean && now() < give_up_at)
		nap(50 * MS);
	probed_at = now();
	while (meter->held_at < probed_at + 4 * SPAN * MS && now() < give_up_at)
		nap(5 * MS);
	return now() < give_up_at;
}

/* How long after @moment the target was at full speed, or -1. */
static int64_t time_to_recover(int64_t moment)
{
	int64_t must_last = meter->stays_sampled ? LASTING : 0;

	for (nap(PROMISE); now() < moment + 2 * PATIENCE; nap(2 * MS)) {
		int64_t since = meter->free_since;

		if (since && now() - since >= must_last)
			return since > moment ? since - moment : 0;
	}
	return -1;
}

static int ascending(const void *a, const void *b)
{
	return (*(const int64_t *)a > *(const int64_t *)b) -
	       (*(const int64_t *)a < *(const int64_t *)b);
}

static int64_t print_times(const char *what, int64_t *times, long count)
{
	long late = 0, held = 0;

	qsort(times, count, sizeof(*times), ascending);
	for (long i = 0; i < count; i++) {
		late += times[i] > PROMISE;
		held += times[i] > 0;
	}
	printf("# %s %ld times: full speed after %lld ms (median), %lld (99%%), %lld (worst); ",
	       what, count, times[count / 2] / MS, times[count * 99 / 100] / MS,
	       times[count - 1] / MS);
	printf("%ld found it held back, %ld over %lld ms\n", held, late, PROMISE / MS);
	return times[count / 2];
}

FIXTURE(target) {
	struct worker *hot;
	struct worker *inspector;
	long clean;
};

FIXTURE_SETUP(target)
{
	struct worker *held;

	meter = mmap(NULL, sizeof(*meter), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		     0);
	self->hot = worker_new();
	self->inspector = worker_new_thread(self->hot);
	held = worker_new_thread(self->hot);
	self->clean = job_fingerprint(0);
	worker_pin(self->hot, 0);
	worker_pin(held, 1);
	worker_start(self->hot, job_spin, 100);
	worker_start(held, job_spin_and_report, (long)self->hot);
	chance_start(0);
}

FIXTURE_TEARDOWN(target)
{
}

TEST_F_TIMEOUT(target, recovers_from_a_killed_or_stopped_agent, SOAK_SECONDS)
{
	long rounds = rounds_or(STOP_ODDS), nr_kills = 0, nr_stops = 0;
	int64_t *kills = calloc(rounds, sizeof(*kills)), *stops = calloc(rounds, sizeof(*stops));

	for (long round = 0; round < rounds; round++) {
		bool stopping = round % STOP_ODDS == 1;
		pid_t agent = start_agent(self->hot->pid);
		int64_t moment, took;
		int status;

		/* Some of the moments fall in the agent's start, as it sets its probes. */
		if (round % STOP_ODDS == 3) {
			nap(chance_below(600 * MS));
		} else {
			ASSERT_TRUE(becomes_held(self->inspector, self->clean));
			nap(chance_below(one_in(4) ? 400 * MS : 40 * MS));
		}
		meter->stays_sampled = stopping;
		moment = now();
		ASSERT_EQ(0, kill(agent, stopping ? SIGSTOP : SIGKILL));
		took = time_to_recover(moment);
		ASSERT_GE(took, 0)
			TH_LOG("round %ld, %s: still slow", round, stopping ? "stopped" : "killed");
		*(stopping ? &stops[nr_stops++] : &kills[nr_kills++]) = took;

		kill(agent, SIGKILL);
		ASSERT_EQ(agent, waitpid(agent, &status, 0));
		ASSERT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
		ASSERT_EQ(self->clean, worker_call(self->inspector, job_fingerprint, 0));
	}
	EXPECT_LE(print_times("killed", kills, nr_kills), (nr_kills < MANY_KILLS ? 10 : 1) * PROMISE);
	print_times("stopped", stops, nr_stops);
	EXPECT_EQ(0, read_number("/sys/module/coz/refcnt"));
	free(kills);
	free(stops);
}

TEST_HARNESS_MAIN
