// SPDX-License-Identifier: GPL-2.0
/*
 * A search indexer in outline: one thread parses documents, and passes them through a bounded queue
 * to another that stores them. Each has ten hot lines. Parsing takes 2 ms and storing 1.5 ms, so
 * the hottest line of all, which compresses, holds nothing up. It runs until killed.
 */
#include "../../overhead/cpus.h"
#include "../../workload/work.h"

#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#define QUEUE_LENGTH	4
#define STEPS		10

struct step {
	int line;
	unsigned int us;
	burner *burn;
};

#define DEFINE_STEP(name, cost_us) \
	DEFINE_BURNER(name) static const struct step name = { __LINE__, cost_us, burn_##name }

DEFINE_STEP(inflate, 260);
DEFINE_STEP(validate, 110);
DEFINE_STEP(transcode, 160);
DEFINE_STEP(strip_tags, 220);
DEFINE_STEP(tokenise, 500);
DEFINE_STEP(fold_case, 130);
DEFINE_STEP(drop_common, 100);
DEFINE_STEP(stem, 200);
DEFINE_STEP(hash_terms, 140);
DEFINE_STEP(count_terms, 180);

DEFINE_STEP(look_up, 150);
DEFINE_STEP(score, 105);
DEFINE_STEP(sort, 170);
DEFINE_STEP(merge, 120);
DEFINE_STEP(encode, 90);
DEFINE_STEP(compress, 620);
DEFINE_STEP(checksum, 80);
DEFINE_STEP(mark_filter, 55);
DEFINE_STEP(journal, 65);
DEFINE_STEP(account, 45);

static const struct step *const parsing[STEPS] = {
	&inflate, &validate, &transcode, &strip_tags, &tokenise,
	&fold_case, &drop_common, &stem, &hash_terms, &count_terms,
};

static const struct step *const storing[STEPS] = {
	&look_up, &score, &sort, &merge, &encode,
	&compress, &checksum, &mark_filter, &journal, &account,
};

static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t queue_changed = PTHREAD_COND_INITIALIZER;
static int queued;

static int faster_line;

static void run_steps(const struct step *const *steps)
{
	for (int i = 0; i < STEPS; i++) {
		double kept = steps[i]->line == faster_line ? work_hot_share() : 1;

		work_burn(steps[i]->burn, steps[i]->us * kept);
	}
}

static void change_queue(int change)
{
	pthread_mutex_lock(&queue_lock);
	while (queued + change < 0 || queued + change > QUEUE_LENGTH)
		pthread_cond_wait(&queue_changed, &queue_lock);
	queued += change;
	pthread_cond_signal(&queue_changed);
	pthread_mutex_unlock(&queue_lock);
}

static void *store(void *unused)
{
	for (;;) {
		change_queue(-1);
		run_steps(storing);
		work_done();
	}
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc == 2 && !strcmp(argv[1], "--contenders")) {
		/* The best by design, the next best, and the hottest. */
		printf("%d %d %d\n", tokenise.line, inflate.line, compress.line);
		return 0;
	}
	if (argc < 2 || argc > 3 || argv[1][0] == '-')
		errx(2, "give CONTROL_FILE [LINE_TO_SPEED_UP], or --contenders");

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	cpus_init();
	faster_line = argc == 3 ? atoi(argv[2]) : 0;
	work_init(control_map(argv[1]));
	if (pthread_create(&thread, NULL, store, NULL))
		errx(1, "cannot start a thread");
	for (;;) {
		run_steps(parsing);
		change_queue(1);
	}
}
