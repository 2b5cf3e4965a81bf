// SPDX-License-Identifier: GPL-2.0
/* With OpenMP's default wait policy, under which a thread spins before it sleeps. */
#include "workload.h"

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
