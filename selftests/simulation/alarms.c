// SPDX-License-Identifier: GPL-2.0
#include "simulation/alarms.h"

#include <stdbool.h>

static struct alarm *alarm_at(const GPtrArray *heap, unsigned int place)
{
	return heap->pdata[place - 1];
}

static void put(GPtrArray *heap, struct alarm *alarm, unsigned int place)
{
	heap->pdata[place - 1] = alarm;
	alarm->place = place;
}

static bool is_before(const struct alarm *first, const struct alarm *second)
{
	return first->at != second->at ? first->at < second->at : first->order < second->order;
}

/* Moves @hole up or down to where @alarm belongs. */
static void sift(GPtrArray *heap, struct alarm *alarm, unsigned int hole)
{
	for (; hole > 1 && is_before(alarm, alarm_at(heap, hole / 2)); hole /= 2)
		put(heap, alarm_at(heap, hole / 2), hole);
	for (unsigned int child; (child = 2 * hole) <= heap->len; hole = child) {
		if (child < heap->len && is_before(alarm_at(heap, child + 1), alarm_at(heap, child)))
			child++;
		if (!is_before(alarm_at(heap, child), alarm))
			break;
		put(heap, alarm_at(heap, child), hole);
	}
	put(heap, alarm, hole);
}

void alarms_add(GPtrArray *heap, struct alarm *alarm)
{
	g_assert_false(alarm->place);
	g_ptr_array_add(heap, alarm);
	sift(heap, alarm, heap->len);
}

void alarms_remove(GPtrArray *heap, struct alarm *alarm)
{
	struct alarm *last;

	if (!alarm->place)
		return;
	last = g_ptr_array_steal_index(heap, heap->len - 1);
	if (last != alarm)
		sift(heap, last, alarm->place);
	alarm->place = 0;
}

struct alarm *alarms_first(const GPtrArray *heap)
{
	return alarm_at(heap, 1);
}
