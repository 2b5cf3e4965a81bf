// SPDX-License-Identifier: GPL-2.0
#include "workload.h"

#include <err.h>
#include <stdlib.h>
#include <unistd.h>

/* With OpenMP's default wait policy, a thread spins before it sleeps. */
void run_openmp(const struct workload *workload)
{
	for (;;) {
		work(workload->first);
#pragma omp parallel for num_threads(workload->threads)
		for (unsigned int i = 0; i < workload->threads; i++)
			work(workload->second);
		work_done();
	}
}

/* The library reads its policy as it is loaded. */
static void run_with_policy(const struct workload *workload, const char *policy)
{
	if (!getenv("OMP_WAIT_POLICY")) {
		setenv("OMP_WAIT_POLICY", policy, 1);
		execv("/proc/self/exe", command_line);
		err(1, "cannot start again with OMP_WAIT_POLICY=%s", policy);
	}
	run_openmp(workload);
}

void run_openmp_active(const struct workload *workload)
{
	run_with_policy(workload, "active");
}

void run_openmp_passive(const struct workload *workload)
{
	run_with_policy(workload, "passive");
}
