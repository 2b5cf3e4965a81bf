// SPDX-License-Identifier: GPL-2.0
/* Code whose time is spent in what it calls. */
#include "cases.h"

#include <stdlib.h>
#include <string.h>

#define ARRAYS		8
#define KEYS		200
#define SORT_SHARE	0.7
#define DEPTH		200
#define TOO_DEEP	1100

static int shuffled[ARRAYS][KEYS], arrays[ARRAYS][KEYS];
static double beside_sort_us;

static int compare_keys(const void *a, const void *b)
{
	return *(const int *)a % 1009 - *(const int *)b % 1009;
}

static DISTINCT void sort_arrays(int count)
{
	memcpy(arrays, shuffled, sizeof(arrays));
	for (int i = 0; i < count; i++)
		NAMED_LINE(sort_line, qsort(arrays[i], KEYS, sizeof(int), compare_keys));
}

void set_up_sort(void)
{
	int64_t began;
	int rounds = 0;

	/* Equal arrays take equal time, so half of them take half. */
	for (int key = 0; key < KEYS; key++)
		shuffled[0][key] = random();
	for (int i = 1; i < ARRAYS; i++)
		memcpy(shuffled[i], shuffled[0], sizeof(*shuffled));
	for (began = thread_cpu_ns(); thread_cpu_ns() - began < CALIBRATION_NS; rounds++)
		sort_arrays(ARRAYS);
	beside_sort_us = (thread_cpu_ns() - began) / 1e3 / rounds * (1 / SORT_SHARE - 1);
}

void step_sort(void)
{
	sort_arrays(ARRAYS * work_hot_share());
	BURN(cold_turns(beside_sort_us));
}

static DISTINCT void inner(void)
{
	BURN(hot_turns(1250));
}

static DISTINCT void outer(void)
{
	NAMED_LINE(outer_self_line, BURN(hot_turns(1750)));
	inner();
	KEEP_FRAME();
}

static DISTINCT void other(void)
{
	BURN(cold_turns(2000));
}

void step_outer(void)
{
	NAMED_LINE(outer_line, outer());
	other();
	KEEP_FRAME();
}

static DISTINCT void descend(int frames)
{
	if (frames > 1)
		descend(frames - 1);
	else
		BURN(hot_turns(2000));
	KEEP_FRAME();
}

void step_recursion(void)
{
	NAMED_LINE(recursion_line, descend(DEPTH));
	BURN(cold_turns(3000));
}

void step_too_deep(void)
{
	NAMED_LINE(too_deep_line, descend(TOO_DEEP));
	BURN(cold_turns(3000));
}

static DISTINCT void checksum(int64_t turns)
{
	BURN(turns);
}

static DISTINCT void store(void)
{
	BURN(cold_turns(500));
	checksum(hot_turns(3000));
	KEEP_FRAME();
}

static DISTINCT void load(void)
{
	checksum(cold_turns(1500));
	KEEP_FRAME();
}

void step_shared_callee(void)
{
	store();
	load();
	KEEP_FRAME();
}
