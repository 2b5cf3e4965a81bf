/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tells whether the program sets a point's rate of visits, or its load does.
 *
 * A critical path that never waits for a timer or an outsider rules a limit out. Any other path
 * needs slowdown checks, which really slow all code down. A program that sets its own rate then
 * loses as much as its path spends on a CPU, and as much as experiments claim that it could gain. A
 * rate that doesn't move refutes those claims.
 *
 * The members' busy time only caps the loss that is expected. Alone it would imply too much, since
 * it counts parallel threads, and threads that no visit waits for.
 */
#ifndef PLAN_LOAD_H
#define PLAN_LOAD_H

#include <stdbool.h>
#include <stdint.h>

#include "plan/choice.h"
#include "plan/path_clues.h"

/* The usual slowdown. */
#define LOAD_CHECK_PERCENT	25
/* The checks' share of the time at first, and while a finding may be near. */
#define LOAD_EAGER_SHARE	0.3

/* It only ever moves down this list. */
enum load_verdict {
	LOAD_UNCHECKED,
	LOAD_NOT_LIMITED,
	LOAD_LIMITED,
};

/* What one window shows of one point. */
struct load_window {
	double period;		/* virtual time per visit; 0 if it had too few */
	double busy;		/* the CPUs' worth of time that the members used */
	double length_ns;
	double grain;		/* the least relative error that the period has */
	bool was_throttled;
};

/* The evidence on one point. */
struct load;

struct load *load_new(void);
void load_free(struct load *load);

/* @can_check: a check would cost little, so the path's word need not be taken alone. */
void load_note_path(struct load *load, struct path_makeup path, bool can_check);

void load_note_baseline(struct load *load, const struct load_window *window);
void load_note_experiment(struct load *load, const struct choice *choice, double period);

/* Pauses leave an open loop with a backlog. Until it has caught up, a baseline is no control. */
void load_note_pauses(struct load *load);
bool load_has_backlog(const struct load *load);

/* A check that directly followed the last baseline. */
void load_note_check(struct load *load, const struct load_window *window, unsigned int percent);

/* What @target claimed is known to be false for another reason. */
void load_forget_target(struct load *load, const struct target *target);

enum load_verdict load_verdict(const struct load *load);

/* Whether the last check clearly spoke for a limit, and more are needed to find one. */
bool load_is_suspect(const struct load *load);

/* The share of the run's time that checks should have from now on, and their slowdown. */
double load_check_share(const struct load *load);
unsigned int load_check_percent(const struct load *load);

#endif
