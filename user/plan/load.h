/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tells whether the program sets a point's rate of visits, or its load does. A slowdown check
 * really slows all code down. If speeding lines up would gain what the experiments claim, then
 * slowing them down must lose at least as much; a rate that doesn't move refutes the claims.
 *
 * The members' busy time only caps the loss that is expected. Alone it would imply too much, since
 * it counts parallel threads, and threads that no visit waits for.
 */
#ifndef PLAN_LOAD_H
#define PLAN_LOAD_H

#include <stdbool.h>
#include <stdint.h>

#include "plan/choice.h"

#define LOAD_CHECK_PERCENT	25
/* The checks' share of the time at first, and while a finding may be near. */
#define LOAD_EAGER_SHARE	0.3

/* The evidence on one point. */
struct load;

struct load *load_new(void);
void load_free(struct load *load);

/* Periods are virtual time per visit. @busy is the CPUs' worth of time that the members used. */
void load_note_baseline(struct load *load, double period, double busy);
void load_note_experiment(struct load *load, const struct choice *choice, double period);

/* A check that directly followed the last baseline. True once: when it shows a limited rate. */
bool load_note_check(struct load *load, double period);

/* What @target claimed is known to be false for another reason. */
void load_forget_target(struct load *load, const struct target *target);

/* The share of the run's time that checks should have from now on. */
double load_check_share(const struct load *load);

#endif
