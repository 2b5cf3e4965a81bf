/* SPDX-License-Identifier: GPL-2.0 */
/* What becomes of the sampler's ticks: each is captured, credited and sent to the agent. */
#ifndef COZ_SAMPLE_H
#define COZ_SAMPLE_H

int coz_samples_start(void);
void coz_samples_stop(void);

#endif
