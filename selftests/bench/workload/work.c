// SPDX-License-Identifier: GPL-2.0
#include "work.h"

#ifdef WITH_COZ_MARKS
#include <coz.h>
#else
#define COZ_PROGRESS
#endif

static struct control *shared;

DEFINE_BURNER(hot) const char work_hot_line[] = THIS_LINE;
DEFINE_BURNER(cold)

void work_init(struct control *control)
{
	shared = control;
}

double work_hot_share(void)
{
	return (100.0 - shared->speedup) / 100;
}

void work_burn(burner *burn, double us)
{
	burn(1000 * us * shared->turns_per_ns);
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
