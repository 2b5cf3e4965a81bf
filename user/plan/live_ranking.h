/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How the lines stand so far. The results go through the report's own analysis, so the planner
 * works on the very ranking that the user will see.
 */
#ifndef PLAN_LIVE_RANKING_H
#define PLAN_LIVE_RANKING_H

#include "plan/choice.h"

/* A line is tried only while it has one of this many latest samples. */
#define LIVE_RANKING_RECENT	512

struct live_ranking;

struct live_ranking *live_ranking_new(void);
void live_ranking_free(struct live_ranking *ranking);

void live_ranking_note_sample(struct live_ranking *ranking, const struct target *line);
void live_ranking_drop(struct live_ranking *ranking, const struct target *line);

/* @line is no longer recent. False if it has had no sample since it last was withdrawn. */
bool live_ranking_withdraw(struct live_ranking *ranking, const struct target *line);

/* False, and nothing changes, if @line has ever started a trial. */
bool live_ranking_forget(struct live_ranking *ranking, const struct target *line);

void live_ranking_note_start(struct live_ranking *ranking, const struct choice *choice);
void live_ranking_note_result(struct live_ranking *ranking, const struct choice *choice,
			      const struct outcome *outcome);

bool live_ranking_is_recent(const struct live_ranking *ranking, const struct target *line);

/* Results so far of @line above 0% speedup. */
unsigned int live_ranking_trials(const struct live_ranking *ranking, const struct target *line);

/* Each of these gives a recent line, or NULL. The leader is the one ranked first. */
const struct target *live_ranking_leader(const struct live_ranking *ranking);
/* The other line that could be worth most, tried or not. */
const struct target *live_ranking_challenger(const struct live_ranking *ranking);
/* The other line that seems to be worth most. */
const struct target *live_ranking_runner_up(const struct live_ranking *ranking);

/* Whether the leader has had @min_trials, and no line can be better by enough to matter. */
bool live_ranking_decided(const struct live_ranking *ranking, unsigned int min_trials);

/* Whether the leader has had @min_trials, and its own worth is known closely. */
bool live_ranking_precise(const struct live_ranking *ranking, unsigned int min_trials);

#endif
