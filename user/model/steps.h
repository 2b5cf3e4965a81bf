/* SPDX-License-Identifier: GPL-2.0 */
/* The latest samples of every type, in the order of their ids, with the links between them. */
#ifndef MODEL_STEPS_H
#define MODEL_STEPS_H

#include <glib.h>
#include <stdint.h>

#include "model/wait.h"

#define NO_STEP	UINT32_MAX

struct path_step {
	struct coz_link link;
	uint64_t time;
	uint32_t weight_ns;
	uint32_t node;		/* its stack; for a wait, only its process */
	uint16_t flags;
	uint8_t quota;
	bool is_spinning;	/* and what for is not known */
	int32_t pid;
	int32_t tid;
};

/* Those from @nr_sorted on have come since the last steps_sort(). */
struct steps {
	GArray *all;
	uint32_t nr_sorted;
};

void steps_sort(struct steps *steps);

/* The first whose id is at least @id, or else their number. */
uint32_t steps_from(const struct steps *steps, uint64_t id);

/* NO_STEP if it is gone, or was lost. */
uint32_t steps_find(const struct steps *steps, uint64_t id);

/* Those before @id may go. */
void steps_trim(struct steps *steps, uint64_t id);

static inline const struct path_step *steps_at(const struct steps *steps, uint32_t index)
{
	return &g_array_index(steps->all, struct path_step, index);
}

static inline uint64_t steps_id_at(uint64_t time)
{
	return time >> COZ_ID_TIME_SHIFT << COZ_ID_CPU_BITS;
}

static inline uint64_t step_length(const struct path_step *step)
{
	return step->link.began && step->link.began < step->time ? step->time - step->link.began : 0;
}

/* The time that a sample on a CPU, or a wait, stands for. */
static inline uint64_t step_ns(const struct path_step *step)
{
	return MAX(step->weight_ns, step_length(step));
}

#endif
