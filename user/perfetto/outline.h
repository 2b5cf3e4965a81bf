/* SPDX-License-Identifier: GPL-2.0 */
/* The coarse timeline that a profile alone gives: runs, experiments, rates and totals. */
#ifndef PERFETTO_OUTLINE_H
#define PERFETTO_OUTLINE_H

#include <stdio.h>

#include "profile/profile.h"

/* The runs follow one another from time 0, however far apart they were. */
void outline_write(const struct profile *profile, FILE *out);

#endif
