/* SPDX-License-Identifier: GPL-2.0 */
/* Weighs each window for signs that gains are false: a rate-limited load, or a spin-wait. */
#ifndef PLAN_CHECKS_H
#define PLAN_CHECKS_H

#include "plan/load.h"
#include "plan/window.h"

struct checks;

struct checks *checks_new(void);
void checks_free(struct checks *checks);

/* Points are numbered from 0, and more may come at any time. */
void checks_meet_point(struct checks *checks, uint32_t point);
unsigned int checks_nr_points(const struct checks *checks);

/* The paths in @tree know points by their names. Both are borrowed. */
void checks_watch(struct checks *checks, const struct call_tree *tree);
void checks_name_point(struct checks *checks, uint32_t point, const char *name);

/* True once: when @window shows its target to be a spin-wait. @overdue: it met its deadline. */
bool checks_weigh_target(struct checks *checks, const struct window *window,
			 const struct coz_result *result, bool overdue);

/* @can_check is as for load_note_path(). */
void checks_weigh_paths(struct checks *checks, bool can_check);
void checks_weigh_point(struct checks *checks, const struct window *window,
			const struct coz_result *result, uint32_t point);

/* As load_note_pauses() and load_has_backlog(), for all points. */
void checks_note_pauses(struct checks *checks);
bool checks_see_backlog(const struct checks *checks);

/* The verdict on @point's load, once; LOAD_UNCHECKED if there is no new one. */
enum load_verdict checks_take_verdict(struct checks *checks, uint32_t point);

bool checks_is_spin_wait(const struct checks *checks, const struct target *target);

/* A target that needs a control to be judged by, or NULL. */
const struct target *checks_suspect(const struct checks *checks);
void checks_clear_suspect(struct checks *checks);

/* The share of the time that should go to slowdown checks, and their slowdown. */
double checks_share(const struct checks *checks);
unsigned int checks_percent(const struct checks *checks);

/* Whether a point that checks could judge has no verdict yet. */
bool checks_are_open(const struct checks *checks);

/* Whether one of those seems limited, so that experiments would be wasted until that is settled. */
bool checks_are_urgent(const struct checks *checks);

/* Whether a point may yet turn out to be rate-limited within the next few checks. */
bool checks_pending(const struct checks *checks);

bool checks_all_limited(const struct checks *checks);

#endif
