// SPDX-License-Identifier: GPL-2.0
/*
 * The indexer's shape with 1,000 hot lines: one thread parses pages for 2 ms, and passes them to
 * another that stores them in 1.8 ms. The best line is 8% of the parsing, and the next 4%. Eight
 * lines of the storing are hotter, and hold nothing up. The other 990 are a tail, one to each line
 * of the generated crawler_tail.h. It runs until killed.
 */
#include "../../overhead/cpus.h"
#include "../../workload/work.h"

#include <err.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#define QUEUE_LENGTH		4
#define HOT_LINES		1000
#define PARSING_TAIL		690
#define PARSING_TAIL_US		1760
#define STORING_TAIL_US		300

/* The nth line of a tail costs in proportion to 1 / (n + this). The first is half the runner-up. */
#define TAIL_OFFSET		10

#define COUNT(array) ((int)(sizeof(array) / sizeof(*(array))))

struct step {
	burner *burn;
	double us;
	int line;
};

/* What a thread does for each page. In turns, since most steps are too short for arithmetic. */
struct stage {
	int count;
	burner *burn[HOT_LINES];
	int64_t turns[HOT_LINES];
};

#define DEFINE_STEP(name, cost_us) \
	DEFINE_BURNER(name) static const struct step name = { burn_##name, cost_us, __LINE__ }

DEFINE_STEP(find_links, 160);
DEFINE_STEP(decode_entities, 80);

DEFINE_STEP(compress, 205);
DEFINE_STEP(encipher, 200);
DEFINE_STEP(fingerprint, 195);
DEFINE_STEP(deduplicate, 190);
DEFINE_STEP(serialise, 185);
DEFINE_STEP(replicate, 180);
DEFINE_STEP(compact, 175);
DEFINE_STEP(verify, 170);

static const struct step *const parsing_steps[] = { &find_links, &decode_entities };
static const struct step *const storing_steps[] = {
	&compress, &encipher, &fingerprint, &deduplicate, &serialise, &replicate, &compact, &verify,
};

#define TAIL(number) DEFINE_BURNER(tail_##number)
#include "crawler_tail.h"
#undef TAIL

#define TAIL(number) burn_tail_##number,
static burner *const tail[] = {
#include "crawler_tail.h"
};

_Static_assert(COUNT(parsing_steps) + COUNT(storing_steps) + COUNT(tail) == HOT_LINES,
	       "crawler_tail.h has the wrong length");

static struct stage parsing, storing;
static sem_t pages, room;
static double turns_per_us;

/* The step that the control block speeds up, if any. */
static int faster_line;
static int64_t *faster_turns;

static void add_step(struct stage *stage, struct step step)
{
	if (step.line && step.line == faster_line)
		faster_turns = &stage->turns[stage->count];
	stage->burn[stage->count] = step.burn;
	stage->turns[stage->count++] = step.us * turns_per_us + 0.5;
}

static void add_tail(struct stage *stage, int first, int count, double total_us)
{
	double weights = 0;

	for (int i = 0; i < count; i++)
		weights += 1.0 / (i + TAIL_OFFSET);
	for (int i = 0; i < count; i++)
		add_step(stage, (struct step){ tail[first + i],
					       total_us / weights / (i + TAIL_OFFSET), 0 });
}

static void plan_stages(void)
{
	for (int i = 0; i < COUNT(parsing_steps); i++)
		add_step(&parsing, *parsing_steps[i]);
	add_tail(&parsing, 0, PARSING_TAIL, PARSING_TAIL_US);
	for (int i = 0; i < COUNT(storing_steps); i++)
		add_step(&storing, *storing_steps[i]);
	add_tail(&storing, PARSING_TAIL, COUNT(tail) - PARSING_TAIL, STORING_TAIL_US);
}

static void run_stage(const struct stage *stage)
{
	const int64_t *turns = stage->turns;

	for (int i = 0; i < stage->count; i++, turns++)
		stage->burn[i](turns == faster_turns ? (int64_t)(*turns * work_hot_share()) : *turns);
}

static void take(sem_t *semaphore)
{
	while (sem_wait(semaphore))
		;
}

static void *store(void *unused)
{
	for (;;) {
		take(&pages);
		sem_post(&room);
		run_stage(&storing);
		work_done();
	}
	return unused;
}

static void crawl(struct control *control)
{
	pthread_t thread;

	work_init(control);
	turns_per_us = 1000 * control->turns_per_ns;
	plan_stages();
	sem_init(&pages, 0, 0);
	sem_init(&room, 0, QUEUE_LENGTH);
	if (pthread_create(&thread, NULL, store, NULL))
		errx(1, "cannot start a thread");
	for (;;) {
		run_stage(&parsing);
		take(&room);
		sem_post(&pages);
	}
}

int main(int argc, char **argv)
{
	if (argc < 2 || argc > 3)
		errx(2, "give CONTROL_FILE [LINE_TO_SPEED_UP], or --contenders");
	if (!strcmp(argv[1], "--contenders")) {
		/* The best by design, the next best, and the hottest. */
		printf("%d %d %d\n", find_links.line, decode_entities.line, compress.line);
		return 0;
	}
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	cpus_init();
	faster_line = argv[2] ? atoi(argv[2]) : 0;
	crawl(control_map(argv[1]));
}
