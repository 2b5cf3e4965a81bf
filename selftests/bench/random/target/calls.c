// SPDX-License-Identifier: GPL-2.0
/* Nothing here waits. The driver relies on that, and on the names, to tell a false spin-wait. */
#include "calls.h"

#include "../../workload/work.h"

DEFINE_BURNER(a)
DEFINE_BURNER(b)
DEFINE_BURNER(c)
DEFINE_BURNER(d)

static burner *const cold_lines[COLD_LINES] = { burn_a, burn_b, burn_c, burn_d };

static __attribute__((noipa)) void call_inner(const struct step *step, bool hot, double us)
{
	if (hot)
		work_hot(us + 0.5);
	else
		work_burn(cold_lines[step->cold_line], us);
}

static __attribute__((noipa)) void call_middle(const struct step *step, bool hot, double us)
{
	call_inner(step, hot, us);
}

static __attribute__((noipa)) void call_outer(const struct step *step, bool hot, double us)
{
	call_middle(step, hot, us);
}

static __attribute__((noipa)) void call_outermost(const struct step *step, bool hot, double us)
{
	call_outer(step, hot, us);
}

void call_work(const struct step *step, bool hot, double us)
{
	static typeof(call_work) *const entries[MAX_DEPTH + 1] = {
		call_inner, call_middle, call_outer, call_outermost
	};

	entries[step->depth](step, hot, us);
}
