// SPDX-License-Identifier: GPL-2.0
#include "work.h"

#include <time.h>
#include <unistd.h>

#ifdef WITH_COZ_MARKS
#include <coz.h>
#else
#define COZ_PROGRESS
#endif

#define CALIBRATION_US	50000

static struct control *shared;
static double ticks_per_us;

DEFINE_BURNER(hot) const char work_hot_line[] = THIS_LINE;
DEFINE_BURNER(cold)

static double now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

void work_init(struct control *control)
{
	double start_us = now_us();
	uint64_t start_ticks = __builtin_ia32_rdtsc();

	usleep(CALIBRATION_US);
	ticks_per_us = (__builtin_ia32_rdtsc() - start_ticks) / (now_us() - start_us);
	shared = control;
}

double work_hot_share(void)
{
	return (100.0 - shared->speedup) / 100;
}

void work_burn(burner *burn, double us)
{
	burn(us * ticks_per_us, LONGEST_STEP_NS * ticks_per_us / 1000);
}

void work_hot(unsigned int us)
{
	work_burn(burn_hot, us * work_hot_share());
}

void work_cold(unsigned int us)
{
	work_burn(burn_cold, us);
}

void work(struct cost cost)
{
	work_hot(cost.hot_us);
	work_cold(cost.cold_us);
}

/* The kernel emulates a one-byte nop, which makes a uprobe on it ten times cheaper. */
static __attribute__((noipa)) void progress(void)
{
	asm volatile("nop");
}

void work_done(void)
{
	control_count_visit(shared);
	progress();
	COZ_PROGRESS;
}
