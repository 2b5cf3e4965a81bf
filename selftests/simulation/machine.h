/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A deterministic model of a scheduler, which calls the rules of clocks and paths where the module's
 * hooks do. It has one first-come run queue, time slices, late wakes, late timers and quotas.
 */
#ifndef SIMULATION_MACHINE_H
#define SIMULATION_MACHINE_H

#include <coz_abi.h>

#include "simulation/program.h"

struct window {
	double virtual_ns;
	double real_ns;
	double visits;
};

/* The hot work of @program really takes @hot_scale of its time. */
struct machine *machine_new(const struct program *program, double hot_scale, uint32_t seed);
void machine_free(struct machine *machine);

/* From now on its experiments speed up no line, and stand for more CPUs. */
void machine_select_cpus(struct machine *machine);

/* For its next experiments, as in struct coz_experiment. */
void machine_set_critical_quotas(struct machine *machine, uint64_t mask);

/* @watcher is given each sample that the module would write, and whether it is in the hot line. */
typedef void machine_watcher(const struct coz_sample *sample, bool is_hot, void *data);
void machine_watch(struct machine *machine, machine_watcher *watcher, void *data);

uint64_t machine_now(const struct machine *machine);

/* Runs one experiment, from visit to visit as the module does, and adds it to @sum. */
void machine_experiment(struct machine *machine, double speedup, uint64_t warmup_ns,
			uint64_t length_ns, struct window *sum);

#endif
