/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How the candidates stand so far. The results go through the report's own analysis, so the planner
 * works on the very ranking that the user will see.
 */
#ifndef PLAN_LIVE_RANKING_H
#define PLAN_LIVE_RANKING_H

#include "plan/candidates.h"
#include "plan/choice.h"

struct live_ranking;

/* It keeps the results in @candidates, which must outlive it. */
struct live_ranking *live_ranking_new(struct candidates *candidates);
void live_ranking_free(struct live_ranking *ranking);

void live_ranking_note_sample(struct live_ranking *ranking, uint32_t node);
void live_ranking_note_wait(struct live_ranking *ranking, uint32_t node, uint64_t samples);
void live_ranking_note_start(struct live_ranking *ranking, const struct choice *choice);
void live_ranking_note_result(struct live_ranking *ranking, const struct choice *choice,
			      const struct outcome *outcome);

/* Each of these gives a recent candidate, or NULL. The leader is the one ranked first. */
struct candidate *live_ranking_leader(const struct live_ranking *ranking);

/*
 * The other one that could be worth most, tried or not. Its share of the critical path is taken for
 * a bound, for as long as that leaves the leader with a rival.
 */
struct candidate *live_ranking_challenger(const struct live_ranking *ranking);

/* The one that the critical path points to: until its gain is sure, and a close rival has a row. */
struct candidate *live_ranking_favourite(const struct live_ranking *ranking);

/* One that may lead, drawn by its share of the critical path. */
struct candidate *live_ranking_draw(const struct live_ranking *ranking, GRand *random);

/* The other one that seems to be worth most. */
struct candidate *live_ranking_runner_up(const struct live_ranking *ranking);

/* One whose row lacks experiments: a line or a wrapper of the leader, or else the hottest. */
struct candidate *live_ranking_neglected(const struct live_ranking *ranking);

/* Of those that lack a row, the one with the most of the critical path, if that is much. */
struct candidate *live_ranking_unranked_on_path(const struct live_ranking *ranking);

/* The leading or large row that most needs a mature trial at the shown, or the far, @speedup. */
struct candidate *live_ranking_roughest(const struct live_ranking *ranking, unsigned int speedup);

/* Whether the leader has a row, and surely a gain. */
bool live_ranking_has_answer(const struct live_ranking *ranking);

/* Whether @rival, which may be NULL, could be better than the leader by enough to matter. */
bool live_ranking_threatens(const struct live_ranking *ranking, const struct candidate *rival);

/*
 * Whether the leader has had @min_trials, its lines have rows, and nothing can be better by enough
 * to matter.
 */
bool live_ranking_decided(const struct live_ranking *ranking, unsigned int min_trials);

/* Whether @candidate has had @min_trials, and its worth is known closely. */
bool live_ranking_is_precise(const struct candidate *candidate, unsigned int min_trials);

#endif
