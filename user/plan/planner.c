// SPDX-License-Identifier: GPL-2.0
#include "plan/planner.h"

#include <glib.h>

#include "plan/live_ranking.h"
#include "plan/pace.h"

#define SPEEDUP_STEP		5
#define FIXED_LINE_STEPS	2	/* in a block, beside the baseline */

/* Large speedups show most against the noise, but near 100% pauses can run away. */
#define PROBES_PER_BLOCK	3
#define MIN_PROBE		60
#define MAX_PROBE		90

/* The chance that a probe goes to a line drawn from the samples, and else to the leader. */
#define EXPLORE_CHANCE		0.08
#define SETTLED_EXPLORE_CHANCE	0.5
#define LEADER_CHANCE		0.2
/* The chance that a small speedup fills in the leader's curve, not the runner-up's. */
#define LEADER_CURVE_CHANCE	0.7

/* A line's windows are the shortest up to the first count of trials, and mature from the second. */
#define SCREENING_TRIALS	3
#define MATURE_TRIALS		12
#define SETTLING_TRIALS		16

/* With pauses under this share of the time, the bounds leave baselines nothing to add. */
#define SLIGHT_PAUSES		0.01
/* The weight of the latest trial in a moving average. */
#define LATEST_WEIGHT		0.25

/* Speedups that are dealt in random order, each once. */
struct deck {
	unsigned int cards[PLANNER_MAX_SPEEDUP + 1];
	unsigned int count;
};

struct planner {
	GRand *line_random;	/* apart, so that the speedups depend on the seed alone */
	GRand *speedup_random;
	struct deck listed;	/* a whole block, or empty */
	struct deck steps;	/* the default speedups not yet dealt in this round */
	struct deck block;	/* what is left of this block */
	uint64_t nr_blocks;
	const struct target *last_line;
	const struct target *fixed_line;
	const struct target *recent[LIVE_RANKING_RECENT]; /* NULL where a line has been withdrawn */
	unsigned int nr_recent;		/* that are not */
	uint64_t nr_samples;
	struct live_ranking *ranking;
	double usual_maturity;	/* moving averages over trials above 0% */
	double usual_pauses;
	bool has_latency;	/* which has no bounds, and so always needs its baselines */
};

static void deck_add(struct deck *deck, unsigned int speedup)
{
	for (unsigned int i = 0; i < deck->count; i++)
		if (deck->cards[i] == speedup)
			return;
	deck->cards[deck->count++] = speedup;
}

static void deck_add_steps(struct deck *deck)
{
	for (unsigned int step = SPEEDUP_STEP; step <= PLANNER_MAX_SPEEDUP; step += SPEEDUP_STEP)
		deck_add(deck, step);
}

static unsigned int deck_deal(struct deck *deck, GRand *random)
{
	int index = g_rand_int_range(random, 0, (int)deck->count);
	unsigned int speedup = deck->cards[index];

	deck->cards[index] = deck->cards[--deck->count];
	return speedup;
}

struct planner *planner_new(uint32_t seed, const unsigned int *speedups, size_t nr_speedups)
{
	struct planner *planner = g_new0(struct planner, 1);

	planner->ranking = live_ranking_new();
	planner->speedup_random = g_rand_new_with_seed(seed);
	planner->line_random = g_rand_new_with_seed(g_rand_int(planner->speedup_random));
	for (size_t i = 0; i < nr_speedups; i++)
		deck_add(&planner->listed, MIN(speedups[i], PLANNER_MAX_SPEEDUP));
	return planner;
}

void planner_free(struct planner *planner)
{
	g_rand_free(planner->line_random);
	g_rand_free(planner->speedup_random);
	live_ranking_free(planner->ranking);
	g_free(planner);
}

void planner_note_sample(struct planner *planner, const struct target *line)
{
	const struct target **slot = &planner->recent[planner->nr_samples++ % LIVE_RANKING_RECENT];

	planner->nr_recent += !*slot;
	*slot = line;
	live_ranking_note_sample(planner->ranking, line);
}

void planner_withdraw_line(struct planner *planner, const struct target *line)
{
	if (!live_ranking_withdraw(planner->ranking, line))
		return;
	for (size_t i = 0; i < LIVE_RANKING_RECENT; i++) {
		if (planner->recent[i] != line)
			continue;
		planner->recent[i] = NULL;
		planner->nr_recent--;
	}
}

bool planner_forget_line(struct planner *planner, const struct target *line)
{
	planner_withdraw_line(planner, line);
	return line != planner->fixed_line && live_ranking_forget(planner->ranking, line);
}

void planner_fix_line(struct planner *planner, const struct target *line)
{
	planner->fixed_line = line;
}

void planner_drop_line(struct planner *planner, const struct target *line)
{
	if (line != planner->fixed_line)
		live_ranking_drop(planner->ranking, line);
}

static void add_step(struct planner *planner)
{
	if (!planner->steps.count)
		deck_add_steps(&planner->steps);
	deck_add(&planner->block, deck_deal(&planner->steps, planner->speedup_random));
}

static void add_probes(struct planner *planner)
{
	unsigned int full = planner->block.count + PROBES_PER_BLOCK;

	while (planner->block.count < full) {
		int step = g_rand_int_range(planner->speedup_random, MIN_PROBE / SPEEDUP_STEP,
					    MAX_PROBE / SPEEDUP_STEP + 1);

		deck_add(&planner->block, step * SPEEDUP_STEP);
	}
}

static void start_block(struct planner *planner)
{
	planner->nr_blocks++;
	if (planner->listed.count) {
		planner->block = planner->listed;
		planner->last_line = NULL;
	} else if (planner->fixed_line) {
		for (int i = 0; i < FIXED_LINE_STEPS; i++)
			add_step(planner);
	} else {
		add_step(planner);
		add_probes(planner);
	}
	deck_add(&planner->block, 0);
}

static bool by_chance(struct planner *planner, double chance)
{
	return g_rand_double(planner->line_random) < chance;
}

static const struct target *sampled_line(struct planner *planner)
{
	int skipped = g_rand_int_range(planner->line_random, 0, (int)planner->nr_recent);
	const struct target **slot = planner->recent;

	while (!*slot || skipped--)
		slot++;
	return *slot;
}

/* NULL leaves the choice to the samples. */
static const struct target *line_to_probe(struct planner *planner)
{
	const struct target *leader = live_ranking_leader(planner->ranking);
	const struct target *challenger = live_ranking_challenger(planner->ranking);

	if (by_chance(planner, planner_settled(planner) ? SETTLED_EXPLORE_CHANCE : EXPLORE_CHANCE))
		return NULL;
	if (leader && by_chance(planner, LEADER_CHANCE))
		return leader;
	/* Two lines are told apart soonest by trying the one that is less known. */
	if (leader && live_ranking_trials(planner->ranking, challenger) >
		      live_ranking_trials(planner->ranking, leader))
		return leader;
	return challenger;
}

static const struct target *line_to_refine(struct planner *planner)
{
	const struct target *leader = live_ranking_leader(planner->ranking);

	if (leader && by_chance(planner, LEADER_CURVE_CHANCE))
		return leader;
	return live_ranking_runner_up(planner->ranking);
}

static const struct target *choose_line(struct planner *planner, unsigned int speedup)
{
	bool listed = planner->listed.count;
	const struct target *line;

	if (planner->fixed_line)
		return planner->fixed_line;
	if ((listed || !speedup) && live_ranking_is_recent(planner->ranking, planner->last_line))
		return planner->last_line;
	if (listed || (speedup >= MIN_PROBE && speedup <= MAX_PROBE))
		line = line_to_probe(planner);
	else
		line = line_to_refine(planner);
	return line ? line : sampled_line(planner);
}

static double choose_maturity(const struct planner *planner, const struct choice *choice)
{
	double trials = live_ranking_trials(planner->ranking, choice->target);

	if (planner->fixed_line)
		return planner->nr_blocks > 1 ? PACE_MATURE : 0;
	if (!choice->speedup && planner->has_latency)
		return planner->usual_maturity;
	if (!choice->speedup)
		return planner->usual_pauses < SLIGHT_PAUSES ? 0 : planner->usual_maturity;
	return PACE_MATURE *
	       CLAMP((trials - SCREENING_TRIALS) / (MATURE_TRIALS - SCREENING_TRIALS), 0, 1);
}

bool planner_next(struct planner *planner, struct choice *choice)
{
	if (!planner->fixed_line && !planner->nr_recent)
		return false;
	if (!planner->block.count)
		start_block(planner);
	choice->speedup = deck_deal(&planner->block, planner->speedup_random);
	choice->target = choose_line(planner, choice->speedup);
	choice->maturity = choose_maturity(planner, choice);
	planner->last_line = choice->target;
	live_ranking_note_start(planner->ranking, choice);
	return true;
}

void planner_note_result(struct planner *planner, const struct choice *choice,
			 const struct outcome *outcome)
{
	double pauses = (double)outcome->paused_ns / (double)MAX(outcome->real_ns, 1);

	live_ranking_note_result(planner->ranking, choice, outcome);
	planner->has_latency = planner->has_latency || outcome->latency;
	if (!choice->speedup)
		return;
	planner->usual_maturity += LATEST_WEIGHT * (choice->maturity - planner->usual_maturity);
	planner->usual_pauses += LATEST_WEIGHT * (pauses - planner->usual_pauses);
}

bool planner_settled(const struct planner *planner)
{
	if (planner->fixed_line)
		return live_ranking_precise(planner->ranking, SETTLING_TRIALS);
	return live_ranking_decided(planner->ranking, SETTLING_TRIALS);
}
