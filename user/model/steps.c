// SPDX-License-Identifier: GPL-2.0
#include "model/steps.h"

#include <stdlib.h>

/* Some minutes of one CPU. Past this the older half goes, whoever needs it. */
#define MAX_STEPS 131072

static int by_id(const void *left, const void *right)
{
	uint64_t a = ((const struct path_step *)left)->link.id, b = ((const struct path_step *)right)->link.id;

	return (a > b) - (a < b);
}

void steps_sort(struct steps *steps)
{
	uint64_t least = UINT64_MAX;
	uint32_t first;

	for (uint32_t i = steps->nr_sorted; i < steps->all->len; i++)
		least = MIN(least, steps_at(steps, i)->link.id);
	first = steps_from(steps, least);
	if (first < steps->all->len)
		qsort(&g_array_index(steps->all, struct path_step, first), steps->all->len - first,
		      sizeof(struct path_step), by_id);
	steps->nr_sorted = steps->all->len;
}

uint32_t steps_from(const struct steps *steps, uint64_t id)
{
	uint32_t low = 0, high = steps->nr_sorted;

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (steps_at(steps, middle)->link.id < id)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

uint32_t steps_find(const struct steps *steps, uint64_t id)
{
	uint32_t index = steps_from(steps, id);

	return index < steps->nr_sorted && steps_at(steps, index)->link.id == id ? index : NO_STEP;
}

void steps_trim(struct steps *steps, uint64_t id)
{
	uint32_t count = steps_from(steps, id);

	if (steps->nr_sorted > MAX_STEPS)
		count = MAX(count, steps->nr_sorted - MAX_STEPS / 2);
	/* The rest have to move, so that must be worth it. */
	if (!count || count < steps->nr_sorted / 4)
		return;
	g_array_remove_range(steps->all, 0, count);
	steps->nr_sorted -= count;
}
