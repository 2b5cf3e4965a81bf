/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How the lines stand so far. The results go through the report's own analysis, so the planner
 * works on the very ranking that the user will see.
 */
#ifndef PLAN_STANDINGS_H
#define PLAN_STANDINGS_H

#include "plan/trial.h"

/* A line is tried only while it has one of this many latest samples. */
#define STANDINGS_RECENT	512

struct standings;

struct standings *standings_new(void);
void standings_free(struct standings *standings);

void standings_note_sample(struct standings *standings, void *line);
void standings_drop(struct standings *standings, void *line);

/* @line is no longer recent. False if it has had no sample since it last was withdrawn. */
bool standings_withdraw(struct standings *standings, void *line);

/* False, and nothing changes, if @line has ever started a trial. */
bool standings_forget(struct standings *standings, void *line);

void standings_note_start(struct standings *standings, const struct trial *trial);
void standings_note_result(struct standings *standings, const struct trial *trial,
			   const struct outcome *outcome);

bool standings_is_recent(const struct standings *standings, void *line);

/* Results so far of @line above 0% speedup. */
unsigned int standings_trials(const struct standings *standings, void *line);

/* Each of these gives a recent line, or NULL. The leader is the one ranked first. */
void *standings_leader(const struct standings *standings);
/* The other line that could be worth most, tried or not. */
void *standings_challenger(const struct standings *standings);
/* The other line that seems to be worth most. */
void *standings_runner_up(const struct standings *standings);

/* Whether the leader has had @min_trials, and no line can be better by enough to matter. */
bool standings_decided(const struct standings *standings, unsigned int min_trials);

/* Whether the leader has had @min_trials, and its own worth is known closely. */
bool standings_precise(const struct standings *standings, unsigned int min_trials);

#endif
