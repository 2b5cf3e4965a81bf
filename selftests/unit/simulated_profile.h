/* SPDX-License-Identifier: GPL-2.0 */
/* Simulated profiles, whose true slopes are known. */
#ifndef UNIT_SIMULATED_PROFILE_H
#define UNIT_SIMULATED_PROFILE_H

#include "analysis/analysis.h"

#define VISITS		100
#define SAMPLES		50

extern struct profile *profile;
extern struct analysis *analysis;
extern GRand *generator;
extern double period_ns, noise, drift;

void reset(void);

void begin(void);

double gaussian(void);

uint32_t number_of(unsigned int line);

/* Pauses stretch the real time by the speedup. */
void try(unsigned int line, double speedup, double gain);

void try_pairs(unsigned int line, int pairs, double slope);

const struct result *result_for(unsigned int line);

const struct curve_point *curve_at(unsigned int line, size_t index);

void try_at_half(unsigned int line, int pairs, double gain);

#endif
