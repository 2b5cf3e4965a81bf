/* SPDX-License-Identifier: GPL-2.0 */
/* A CPU quota for the program. Every failure exits. */
#ifndef BENCH_QUOTA_H
#define BENCH_QUOTA_H

#include "rows.h"

#include <sys/types.h>

#define QUOTA_US	30000
#define QUOTA_PERIOD_US	100000

void quota_impose(unsigned int quota, pid_t pid);

/* Once the program has been reaped. Leaves the cgroups as they were. */
void quota_remove(void);

#endif
