/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A deterministic model of a scheduler, which calls the module's clock rules where the module's
 * hooks do. It has one first-come run queue, time slices, late wakes and late timers.
 */
#ifndef SIMULATION_MACHINE_H
#define SIMULATION_MACHINE_H

#include "simulation/program.h"

struct window {
	double virtual_ns;
	double real_ns;
	double visits;
};

/* The hot work of @program really takes @hot_scale of its time. */
struct machine *machine_new(const struct program *program, double hot_scale, uint32_t seed);
void machine_free(struct machine *machine);

/* Runs one experiment, from visit to visit as the module does, and adds it to @sum. */
void machine_experiment(struct machine *machine, double speedup, uint64_t warmup_ns,
			uint64_t length_ns, struct window *sum);

#endif
