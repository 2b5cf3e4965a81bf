// SPDX-License-Identifier: GPL-2.0
/* Linked into each real program. $TWICE_CONTROL names the control file. */
#include "twice.h"

#include "../../workload/work.h"

#include <stdlib.h>
#include <string.h>

static struct control *control;

/* Before the constructors that TWICE() defines. */
static __attribute__((constructor(101))) void map_control(void)
{
	control = control_map(getenv("TWICE_CONTROL"));
	work_init(control);
}

const volatile unsigned int *twice_speedup(const char *name)
{
	static const unsigned int once = 50;

	if (strcmp(name, getenv("TWICE_FUNCTION") ?: ""))
		return &once;
	return (const volatile unsigned int *)&control->speedup;
}
