// SPDX-License-Identifier: GPL-2.0
/* The threads of a program. */
#include "../../workload/work.h"
#include "calls.h"
#include "dice.h"
#include "sync.h"

#include <err.h>
#include <errno.h>
#include <unistd.h>

struct thread {
	const struct program *program;
	const struct stage *stage;
	unsigned int index;		/* within its stage */
	struct queue *input, *output;	/* NULL unless it passes items on */
	struct barrier *barrier;	/* NULL in a pool */
	bool visits;
	uint64_t dice;
};

static struct lock locks[LOCKS];
static struct queue queues[MAX_STAGES];
static struct barrier barriers[MAX_STAGES];

static void run_step(struct thread *thread, const struct step *step, double weight)
{
	double jitter = thread->program->jitter * (2 * dice_roll(&thread->dice) - 1);
	bool hot = step_is_hot(thread->stage, step, thread->index);
	double us = step->us * weight * (1 + jitter);

	if (step->kind == SLEEP) {
		usleep(us);
	} else if (step->kind == WORK) {
		call_work(step, hot, us);
	} else {
		lock_acquire(&locks[step->lock]);
		call_work(step, hot, us);
		lock_release(&locks[step->lock]);
	}
}

static void run_phase(struct thread *thread, const struct phase *phase)
{
	double weight = phase_weight(thread->stage, phase, thread->index);

	for (unsigned int i = 0; weight && i < phase->steps; i++)
		run_step(thread, &phase->step[i], weight);
	if (thread->barrier)
		barrier_wait(thread->barrier);
}

static void *run_thread(void *data)
{
	struct thread *thread = data;

	for (;;) {
		if (thread->input)
			queue_take(thread->input);
		if (thread->barrier && thread->program->stages > 1)
			barrier_wait(thread->barrier);
		for (unsigned int i = 0; i < thread->stage->phases; i++)
			run_phase(thread, &thread->stage->phase[i]);
		if (thread->visits)
			work_done();
		if (thread->output)
			queue_put(thread->output);
	}
	return NULL;
}

/* A team's first thread handles its items. */
static struct thread stage_thread(const struct program *program, unsigned int number,
				  unsigned int index)
{
	const struct stage *stage = &program->stage[number];
	struct thread thread = { .program = program, .stage = stage, .index = index };

	if (stage->team)
		thread.barrier = &barriers[number];
	if (stage->team && index)
		return thread;
	thread.visits = number == program->stages - 1;
	if (program->stages > 1) {
		thread.input = &queues[number];
		thread.output = &queues[(number + 1) % program->stages];
	}
	return thread;
}

void program_run(const struct program *program)
{
	struct thread threads[program->threads];
	unsigned int count = 0;
	pthread_t id;

	for (unsigned int i = 0; i < LOCKS; i++)
		lock_init(&locks[i], program->lock[i]);
	for (unsigned int i = 0; i < program->stages; i++) {
		const struct stage *stage = &program->stage[i];

		queue_init(&queues[i], stage->queue, stage->capacity, i ? 0 : program->items);
		barrier_init(&barriers[i], stage->barrier, stage->threads);
		for (unsigned int j = 0; j < stage->threads; j++)
			threads[count++] = stage_thread(program, i, j);
	}
	if (program->background.threads)
		threads[count++] = (struct thread){ .program = program, .stage = &program->background };
	for (unsigned int i = 0; i < count; i++) {
		threads[i].dice = program->seed << 32 | i;
		errno = i ? pthread_create(&id, NULL, run_thread, &threads[i]) : 0;
		if (errno)
			err(1, "cannot start a thread");
	}
	run_thread(&threads[0]);
}
