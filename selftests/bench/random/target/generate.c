// SPDX-License-Identifier: GPL-2.0
/* From a seed to a program. Any change here gives every seed another program. */
#include "dice.h"
#include "program.h"

#include <math.h>

#define MIN_US		50
#define MAX_US		5000
#define MAX_JITTER	0.08
#define MAX_SKEW	0.6
#define MAX_CAPACITY	4
/* Of one CPU. The estimate leaves out queueing, so this is more than the tenth that is wanted. */
#define MIN_HOT_SHARE	0.15

struct generator {
	uint64_t dice;
	bool may_spin;
	double grain_us;	/* about how long a step is */
};

/* What a stage needs for each item, in microseconds. */
struct demand {
	double elapsed, cpu, hot, lock[LOCKS];
};

static bool chance(struct generator *generator, double probability)
{
	return dice_roll(&generator->dice) < probability;
}

static unsigned int between(struct generator *generator, unsigned int least, unsigned int most)
{
	return least + dice_roll(&generator->dice) * (most - least + 1);
}

static double log_between(struct generator *generator, double least, double most)
{
	return least * pow(most / least, dice_roll(&generator->dice));
}

/* The kinds before @spinning sleep. */
static unsigned int draw_kind(struct generator *generator, unsigned int spinning)
{
	if (generator->may_spin && chance(generator, 0.6))
		return spinning;
	return between(generator, 0, spinning - 1);
}

static void draw_step(struct generator *generator, struct step *step, enum step_kind kind)
{
	step->kind = kind;
	step->us = fmin(fmax(generator->grain_us * log_between(generator, 0.4, 2.5), MIN_US), MAX_US);
	step->lock = chance(generator, 0.25);
	step->depth = between(generator, 0, MAX_DEPTH);
	step->cold_line = between(generator, 0, COLD_LINES - 1);
}

static void draw_phase(struct generator *generator, struct phase *phase, unsigned int most_steps)
{
	phase->steps = between(generator, 1, most_steps);
	draw_step(generator, &phase->step[0], WORK);
	for (unsigned int i = 1; i < phase->steps; i++)
		draw_step(generator, &phase->step[i], chance(generator, 0.7) ? LOCKED_WORK : SLEEP);
}

static void draw_stage(struct generator *generator, struct stage *stage)
{
	stage->team = stage->threads > 1 && chance(generator, 0.5);
	stage->barrier = draw_kind(generator, SPINNING_BARRIER);
	stage->queue = draw_kind(generator, LOCK_FREE_QUEUE);
	stage->capacity = between(generator, 1, MAX_CAPACITY);
	stage->phases = stage->team ? between(generator, 1, MAX_PHASES) : 1;
	stage->hot_thread = EVERY_THREAD;
	for (unsigned int i = 0; i < stage->phases; i++) {
		struct phase *phase = &stage->phase[i];

		draw_phase(generator, phase, stage->team ? MAX_STEPS - 1 : MAX_STEPS);
		phase->serial = i && chance(generator, 0.3);
		if (stage->team && chance(generator, 0.6))
			phase->skew = MAX_SKEW * dice_roll(&generator->dice);
	}
}

static void draw_background(struct generator *generator, struct stage *stage)
{
	struct phase *phase = &stage->phase[0];

	*stage = (struct stage){ .threads = 1, .phases = 1, .hot_thread = EVERY_THREAD };
	draw_phase(generator, phase, MAX_STEPS - 1);
	draw_step(generator, &phase->step[phase->steps++], SLEEP);
}

static void draw_stages(struct generator *generator, struct program *program)
{
	unsigned int threads = program->threads - program->background.threads, takers = 0;

	program->stages = between(generator, 1, threads < MAX_STAGES ? threads : MAX_STAGES);
	for (unsigned int i = 0; i < threads; i++)
		program->stage[i < program->stages ? i : between(generator, 1, program->stages) - 1]
			.threads++;
	for (unsigned int i = 0; i < program->stages; i++) {
		draw_stage(generator, &program->stage[i]);
		takers += program->stage[i].team ? 1 : program->stage[i].threads;
	}
	program->items = program->stages > 1 ? between(generator, 1, 2 * takers) : takers;
	program->stage[0].capacity = program->items;
}

static void draw_hot_step(struct generator *generator, struct program *program)
{
	struct stage *stage = &program->stage[between(generator, 1, program->stages) - 1];
	struct phase *phase;
	struct step *step;

	if (program->background.threads && chance(generator, 0.4))
		stage = &program->background;
	phase = &stage->phase[between(generator, 1, stage->phases) - 1];
	step = &phase->step[between(generator, 1, phase->steps) - 1];
	step->hot = step->kind != SLEEP;
	if (stage->team && !phase->serial && chance(generator, 0.4))
		stage->hot_thread = between(generator, 1, stage->threads) - 1;
}

static void add_step(struct demand *demand, const struct stage *stage, const struct phase *phase,
		     const struct step *step)
{
	double all_us = 0;

	for (unsigned int i = 0; step->kind != SLEEP && i < (stage->team ? stage->threads : 1); i++) {
		double us = step->us * phase_weight(stage, phase, i);

		all_us += us;
		demand->hot += step_is_hot(stage, step, i) ? us : 0;
	}
	demand->cpu += all_us;
	demand->elapsed += step->kind == LOCKED_WORK ? all_us : step->us;
	demand->lock[step->lock] += step->kind == LOCKED_WORK ? all_us : 0;
}

static void add_stage(struct demand *demand, const struct stage *stage)
{
	for (unsigned int i = 0; i < stage->phases; i++)
		for (unsigned int j = 0; j < stage->phase[i].steps; j++)
			add_step(demand, stage, &stage->phase[i], &stage->phase[i].step[j]);
}

/* The CPUs that the hot line keeps busy, if the scarcest resource sets the pace. */
static double hot_share(const struct program *program)
{
	struct demand all = {}, background = {};
	double period = 0;

	add_stage(&background, &program->background);
	if (background.hot)
		return background.hot / background.elapsed *
		       fmin(1, (double)program->cpus / program->threads);
	for (unsigned int i = 0; i < program->stages; i++) {
		const struct stage *stage = &program->stage[i];
		double before = all.elapsed;

		add_stage(&all, stage);
		period = fmax(period, (all.elapsed - before) / (stage->team ? 1 : stage->threads));
	}
	period = fmax(period, fmax(all.cpu / program->cpus, all.elapsed / program->items));
	for (unsigned int i = 0; i < LOCKS; i++)
		period = fmax(period, all.lock[i]);
	return all.hot / period;
}

static unsigned int draw_threads(struct generator *generator, unsigned int cpus)
{
	if (chance(generator, 0.06))
		return 1;
	if (chance(generator, 0.55))
		return between(generator, cpus / 2 + 1, cpus);
	return between(generator, cpus + 1, 2 * cpus + 1);
}

void program_generate(struct program *program, uint64_t seed, unsigned int cpus)
{
	struct generator generator = { .dice = seed };
	unsigned int threads = draw_threads(&generator, cpus);

	generator.may_spin = threads <= cpus && chance(&generator, 0.7);
	generator.grain_us = log_between(&generator, 1.5 * MIN_US, MAX_US / 1.5);
	do {
		*program = (struct program){ .seed = seed, .cpus = cpus, .threads = threads };
		program->jitter = log_between(&generator, MAX_JITTER / 8, MAX_JITTER);
		for (unsigned int i = 0; i < LOCKS; i++)
			program->lock[i] = draw_kind(&generator, SPINLOCK);
		if (threads > 1 && chance(&generator, 0.15))
			draw_background(&generator, &program->background);
		draw_stages(&generator, program);
		draw_hot_step(&generator, program);
	} while (hot_share(program) < MIN_HOT_SHARE);
}
