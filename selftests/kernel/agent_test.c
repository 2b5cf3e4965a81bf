// SPDX-License-Identifier: GPL-2.0
/* The real agent is killed or stopped at random moments. The target must come away untouched. */
#define _SDT_HAS_SEMAPHORES 1

#include <fcntl.h>
#include <kselftest_harness.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/sdt.h>

#include "chance.h"
#include "code.h"
#include "session.h"
#include "support.h"

#define PROMISE		(100 * MS)
#define FREE_ROUNDS	150	/* of 1 ms, with no pause among them */
#define FULL_SPEED	90	/* percent */
#define STOP_ODDS	5

[[gnu::section(".probes")]] volatile unsigned short coz_test_round_semaphore;

/* What the thread that the experiments hold back says of itself. */
static struct speedometer {
	atomic_long rounds;
	atomic_long pauses;
	atomic_llong paused_at;
	atomic_long paused_round;
} *meter;

[[gnu::noipa]] void finish_round(void)
{
	if (coz_test_round_semaphore)
		STAP_PROBE(coz_test, round);
}

/* It has no other reason to sleep, so this tells a pause from a stall on any clock. */
static long job_spin_and_report(long unused)
{
	struct rusage usage;

	(void)unused;
	for (;; meter->rounds++) {
		burn_cold(MS);
		finish_round();
		getrusage(RUSAGE_THREAD, &usage);
		if (usage.ru_nvcsw == meter->pauses)
			continue;
		meter->paused_round = meter->rounds;
		meter->paused_at = now();
		meter->pauses = usage.ru_nvcsw;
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
	int64_t give_up_at = now() + 6 * PATIENCE;
	/* From now: seconds later the agent may go into lockstep, whose pauses don't sleep. */
	long pauses = meter->pauses;

	while (worker_call(inspector, job_fingerprint, 0) == clean && now() < give_up_at)
		nap(50 * MS);
	while (meter->pauses < pauses + 5 && now() < give_up_at)
		nap(5 * MS);
	return now() < give_up_at;
}

/* How long after @moment the last pause ended, or -1 if they go on. */
static int64_t time_to_recover(int64_t moment)
{
	long first = meter->rounds;

	while (meter->rounds < MAX(first, meter->paused_round) + FREE_ROUNDS) {
		if (now() > moment + 4 * PATIENCE)
			return -1;
		nap(2 * MS);
	}
	return MAX(meter->paused_at - moment, 0);
}

static long speed_in_percent(void)
{
	long before = meter->rounds;

	nap(100 * MS);
	return meter->rounds - before;
}

static int ascending(const void *a, const void *b)
{
	return (*(const int64_t *)a > *(const int64_t *)b) -
	       (*(const int64_t *)a < *(const int64_t *)b);
}

/* Sorts them. */
static void print_times(const char *what, int64_t *times, long count)
{
	long late = 0, held = 0;

	qsort(times, count, sizeof(*times), ascending);
	for (long i = 0; i < count; i++) {
		late += times[i] > PROMISE;
		held += times[i] > 0;
	}
	printf("# %s %ld times: last pause after %lld ms (median), %lld (99%%), %lld (worst); ",
	       what, count, times[count / 2] / MS, times[count * 99 / 100] / MS,
	       times[count - 1] / MS);
	printf("%ld found it held back, %ld over %lld ms\n", held, late, PROMISE / MS);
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
	worker_start(held, job_spin_and_report, 0);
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
		moment = now();
		ASSERT_EQ(0, kill(agent, stopping ? SIGSTOP : SIGKILL));
		took = time_to_recover(moment);
		ASSERT_GE(took, 0)
			TH_LOG("round %ld, %s: still paused", round, stopping ? "stopped" : "killed");
		/* A stopped agent's samples and probes rightly stay. */
		if (clock_is_counted() && !stopping)
			ASSERT_GE(speed_in_percent(), FULL_SPEED);
		*(stopping ? &stops[nr_stops++] : &kills[nr_kills++]) = took;

		kill(agent, SIGKILL);
		ASSERT_EQ(agent, waitpid(agent, &status, 0));
		ASSERT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
		ASSERT_EQ(self->clean, worker_call(self->inspector, job_fingerprint, 0));
	}
	if (clock_is_counted()) {
		print_times("killed", kills, nr_kills);
		print_times("stopped", stops, nr_stops);
		EXPECT_LE(kills[nr_kills - 1], PROMISE);
	} else {
		printf("# killed %ld times, and stopped %ld\n", nr_kills, nr_stops);
	}
	EXPECT_EQ(0, read_number("/sys/module/coz/refcnt"));
	free(kills);
	free(stops);
}

TEST_HARNESS_MAIN
