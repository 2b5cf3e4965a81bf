/* SPDX-License-Identifier: GPL-2.0 */
/* What each candidate could still be worth, and so which of them most needs the next trial. */
#ifndef PLAN_RIVALS_H
#define PLAN_RIVALS_H

#include "plan/live_ranking.h"

/* Each of these gives a recent candidate, or NULL. The leader is the one ranked first. */
struct candidate *rivals_leader(const struct live_ranking *ranking);

/*
 * The other one that could be worth most, tried or not. Its share of the critical path is taken for
 * a bound, for as long as that leaves the leader with a rival.
 */
struct candidate *rivals_challenger(const struct live_ranking *ranking);

/* The one that the critical path points to: until its gain is sure, and a close rival has a row. */
struct candidate *rivals_favourite(const struct live_ranking *ranking);

/* One that may lead, drawn by its share of the critical path. */
struct candidate *rivals_draw(const struct live_ranking *ranking, GRand *random);

/* The other one that seems to be worth most. */
struct candidate *rivals_runner_up(const struct live_ranking *ranking);

/* One whose row lacks experiments: a line or a wrapper of the leader, or else the hottest. */
struct candidate *rivals_neglected(const struct live_ranking *ranking);

/* Of those that lack a row, the one with the most of the critical path, if that is much. */
struct candidate *rivals_unranked_on_path(const struct live_ranking *ranking);

/* The leading or large row that most needs a mature trial at the shown, or the far, @speedup. */
struct candidate *rivals_roughest(const struct live_ranking *ranking, unsigned int speedup);

/* Whether the leader has a row, and surely a gain. */
bool rivals_has_answer(const struct live_ranking *ranking);

/* Whether @rival, which may be NULL, could be better than the leader by enough to matter. */
bool rivals_threatens(const struct live_ranking *ranking, const struct candidate *rival);

/*
 * Whether the leader has had @min_trials, its lines have rows, and nothing can be better by enough
 * to matter.
 */
bool rivals_decided(const struct live_ranking *ranking, unsigned int min_trials);

/* Whether @candidate has had @min_trials, and its worth is known closely. */
bool rivals_is_precise(const struct candidate *candidate, unsigned int min_trials);

#endif
