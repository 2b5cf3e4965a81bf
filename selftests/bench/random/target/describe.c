// SPDX-License-Identifier: GPL-2.0
/* A program in one line. Times are in microseconds, and a slash stands for a barrier. */
#include "program.h"

#include <stdio.h>

static const char *const lock_names[] = { "mutex", "adaptive", "spinlock" };
static const char *const queue_names[] = { "condvar", "semaphore", "lock-free" };
static const char *const barrier_names[] = { "blocking", "spinning" };

static void describe_step(const struct program *program, const struct stage *stage,
			  const struct step *step)
{
	printf("%s%u", step->kind == SLEEP ? "sleep " : step->hot ? "HOT " : "", step->us);
	if (step->hot && stage->hot_thread != EVERY_THREAD)
		printf(" on thread %d", stage->hot_thread);
	if (step->kind == LOCKED_WORK)
		printf(" in %s %c", lock_names[program->lock[step->lock]], 'A' + step->lock);
}

static void describe_phases(const struct program *program, const struct stage *stage)
{
	for (unsigned int i = 0; i < stage->phases; i++) {
		const struct phase *phase = &stage->phase[i];

		fputs(i ? " / " : " (", stdout);
		if (phase->serial)
			fputs("serial: ", stdout);
		else if (phase->skew)
			printf("skew %.0f%%: ", 100 * phase->skew);
		for (unsigned int j = 0; j < phase->steps; j++) {
			fputs(j ? ", " : "", stdout);
			describe_step(program, stage, &phase->step[j]);
		}
	}
	putchar(')');
}

void program_describe(const struct program *program)
{
	for (unsigned int i = 0; i < program->stages; i++) {
		const struct stage *stage = &program->stage[i];

		if (program->stages > 1)
			printf("%s%s queue of %u → ", i ? " → " : "", queue_names[stage->queue],
			       stage->capacity);
		if (stage->team)
			printf("%s team of %u", barrier_names[stage->barrier], stage->threads);
		else
			printf("pool of %u", stage->threads);
		describe_phases(program, stage);
	}
	if (program->background.threads) {
		fputs("; background", stdout);
		describe_phases(program, &program->background);
	}
	printf("; jitter %.0f%%\n", 100 * program->jitter);
}
