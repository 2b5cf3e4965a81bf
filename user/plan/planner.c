// SPDX-License-Identifier: GPL-2.0
#include "plan/planner.h"

#include <glib.h>

#include "plan/live_ranking.h"
#include "plan/pace.h"
#include "plan/rivals.h"

#define SPEEDUP_STEP		5

/* Trials at the shown speedup in a block, beside its baseline and its one trial for a curve. */
#define PROBES_PER_BLOCK	3
#define NAMED_PROBES		1

/* Those for a curve take these turns. 0 stands for the next of the steps. */
static const unsigned int curve_turns[] = { CHOICE_FAR_SPEEDUP, CHOICE_FAR_SPEEDUP, 0 };
static const unsigned int named_turns[] = { CHOICE_SHOWN_SPEEDUP, CHOICE_FAR_SPEEDUP, 0 };

/* The far speedup shows most against the noise, so a run's first probes screen with it. */
#define SCREENING_BLOCKS	6
#define SCREENING_NS		(1600 * NS_PER_MS)
#define MAX_SCREENING_NS	(4000 * NS_PER_MS)	/* while there is no answer */
/* Until windows have taken this long, the first answer comes before any figure. */
#define ANSWERING_NS		(2500 * NS_PER_MS)

/* The chance that a trial goes where the critical path points, while it points anywhere. */
#define FAVOURITE_CHANCE	0.85

/* The chance that a probe goes to a line drawn from the samples, and else to the leader. */
#define EXPLORE_CHANCE		0.08
#define SETTLED_EXPLORE_CHANCE	0.2
#define LEADER_CHANCE		0.2
/* The chance that such a line is drawn by its CPU time, and not by its share of the path. */
#define OFF_PATH_CHANCE		0.3
/* The chance that it goes to another row of the report: while the lead is contested, and else. */
#define CONTESTED_ROW_CHANCE	0.3
#define ROW_CHANCE		0.6

/* While the lead is contested, rows are sharpened for this share of the time, and this long at most. */
#define SHARPENING_SHARE	0.5
#define MAX_SHARPENING_NS	(10.0 * NS_PER_SECOND)

/* The chance that a step fills in the leader's curve, not the runner-up's. */
#define LEADER_CURVE_CHANCE	0.7

/*
 * A target's windows are the shortest up to the first count of trials, and mature from the second.
 */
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
	GRand *target_random;	/* apart, so that the speedups depend on the seed alone */
	GRand *speedup_random;
	struct deck listed;	/* a whole block, or empty */
	struct deck steps;	/* the default speedups not yet dealt in this round */
	struct deck block;	/* what is left of this block */
	uint64_t nr_blocks;
	double spent_ns;	/* in windows */
	double sharpening_ns;	/* part of that */
	struct candidate *last;
	bool sharpens;		/* that was chosen for its figures, and not for its rank */
	GPtrArray *named;	/* struct candidate */
	uint32_t first_named;	/* random, for runs that have time for only one */
	struct candidates *candidates;
	struct live_ranking *ranking;
	double usual_maturity;	/* moving averages over trials above 0% */
	double usual_pauses;
	bool has_surveyed;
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
		if (step != CHOICE_SHOWN_SPEEDUP && step != CHOICE_FAR_SPEEDUP)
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

	planner->named = g_ptr_array_new();
	planner->candidates = candidates_new();
	planner->ranking = live_ranking_new(planner->candidates);
	planner->speedup_random = g_rand_new_with_seed(seed);
	planner->target_random = g_rand_new_with_seed(g_rand_int(planner->speedup_random));
	for (size_t i = 0; i < nr_speedups; i++)
		deck_add(&planner->listed, MIN(speedups[i], PLANNER_MAX_SPEEDUP));
	return planner;
}

void planner_free(struct planner *planner)
{
	g_rand_free(planner->target_random);
	g_rand_free(planner->speedup_random);
	live_ranking_free(planner->ranking);
	candidates_free(planner->candidates);
	g_ptr_array_unref(planner->named);
	g_free(planner);
}

void planner_watch(struct planner *planner, const struct call_tree *tree)
{
	candidates_watch(planner->candidates, tree);
}

void planner_note_sample(struct planner *planner, uint32_t node)
{
	if (!planner->named->len)
		live_ranking_note_sample(planner->ranking, node);
}

void planner_note_wait(struct planner *planner, uint32_t node, uint64_t samples)
{
	if (!planner->named->len)
		live_ranking_note_wait(planner->ranking, node, samples);
}

void planner_note_path(struct planner *planner, uint32_t node, enum path_kind kind, uint64_t ns)
{
	if (!planner->named->len)
		candidates_note_path(planner->candidates, node, kind, (double)ns);
}

void planner_name_target(struct planner *planner, const struct target *target)
{
	struct candidate *candidate = candidates_get(planner->candidates, target);

	candidate->is_chosen = true;
	planner->first_named = g_rand_int(planner->target_random);
	if (!g_ptr_array_find(planner->named, candidate, NULL))
		g_ptr_array_add(planner->named, candidate);
}

void planner_drop_target(struct planner *planner, const struct target *target)
{
	candidates_get(planner->candidates, target)->is_dropped = true;
}

static unsigned int next_step(struct planner *planner)
{
	if (!planner->steps.count)
		deck_add_steps(&planner->steps);
	return deck_deal(&planner->steps, planner->speedup_random);
}

static void fill_block(struct planner *planner, unsigned int turn, unsigned int probes)
{
	struct deck *block = &planner->block;

	block->cards[block->count++] = turn ?: next_step(planner);
	while (probes--)
		block->cards[block->count++] = CHOICE_SHOWN_SPEEDUP;
}

static void start_block(struct planner *planner)
{
	planner->nr_blocks++;
	if (planner->listed.count) {
		planner->block = planner->listed;
		planner->last = NULL;
	} else if (planner->named->len) {
		uint64_t round = (planner->nr_blocks - 1) / planner->named->len;

		fill_block(planner, named_turns[round % G_N_ELEMENTS(named_turns)], NAMED_PROBES);
	} else {
		fill_block(planner, curve_turns[planner->nr_blocks % G_N_ELEMENTS(curve_turns)],
			   PROBES_PER_BLOCK);
	}
	deck_add(&planner->block, 0);
}

/* Not from the first trial on: that is the only one of an end-to-end run. */
static bool is_screening(const struct planner *planner)
{
	if (planner->named->len || planner->listed.count || planner->spent_ns <= 0)
		return false;
	if (planner->nr_blocks <= SCREENING_BLOCKS && planner->spent_ns < SCREENING_NS)
		return true;
	return planner->spent_ns < MAX_SCREENING_NS && !rivals_has_answer(planner->ranking);
}

static bool by_chance(struct planner *planner, double chance)
{
	return g_rand_double(planner->target_random) < chance;
}

static struct candidate *explore(struct planner *planner)
{
	struct candidate *critical = by_chance(planner, OFF_PATH_CHANCE) ? NULL :
				     rivals_draw(planner->ranking, planner->target_random);

	return critical ?: candidates_draw(planner->candidates, planner->target_random);
}

static struct candidate *to_sharpen(struct planner *planner, unsigned int speedup)
{
	struct candidate *row = rivals_roughest(planner->ranking, speedup);

	planner->sharpens = row;
	return row;
}

static bool may_sharpen(const struct planner *planner)
{
	double allowed_ns = SHARPENING_SHARE * (planner->spent_ns - ANSWERING_NS);

	return !rivals_threatens(planner->ranking, rivals_challenger(planner->ranking)) ||
	       planner->sharpening_ns < MIN(allowed_ns, MAX_SHARPENING_NS);
}

static struct candidate *to_probe(struct planner *planner, unsigned int speedup)
{
	struct candidate *leader = rivals_leader(planner->ranking);
	struct candidate *neglected = rivals_neglected(planner->ranking);
	struct candidate *other = rivals_challenger(planner->ranking);
	bool is_contested = rivals_threatens(planner->ranking, other);
	struct candidate *row;

	if (leader && neglected &&
	    by_chance(planner, is_contested ? CONTESTED_ROW_CHANCE : ROW_CHANCE))
		return neglected;
	if (by_chance(planner, planner_settled(planner) ? SETTLED_EXPLORE_CHANCE : EXPLORE_CHANCE))
		return explore(planner);
	row = !is_screening(planner) && may_sharpen(planner) ? to_sharpen(planner, speedup) : NULL;
	if (row)
		return row;
	if (leader && by_chance(planner, LEADER_CHANCE))
		return leader;
	/* Two targets are told apart soonest by trying the one that is less known. */
	return leader && (!other || other->trials > leader->trials) ? leader : other;
}

static struct candidate *for_curve(struct planner *planner)
{
	struct candidate *leader = rivals_leader(planner->ranking);

	if (leader && by_chance(planner, LEADER_CURVE_CHANCE))
		return leader;
	return rivals_runner_up(planner->ranking);
}

/* NULL only if no candidate is recent. */
static struct candidate *any_candidate(struct planner *planner)
{
	return explore(planner) ?: rivals_leader(planner->ranking) ?:
	       rivals_challenger(planner->ranking);
}

/* Once there is an answer, each large part of the path gets its row before any gets its curve. */
static struct candidate *unranked_bottleneck(const struct planner *planner)
{
	if (planner->named->len || planner->listed.count || planner->spent_ns < ANSWERING_NS ||
	    !rivals_has_answer(planner->ranking))
		return NULL;
	return rivals_unranked_on_path(planner->ranking);
}

static struct candidate *choose_candidate(struct planner *planner, unsigned int speedup)
{
	const GPtrArray *named = planner->named;
	bool listed = planner->listed.count;
	struct candidate *candidate;

	planner->sharpens = false;
	if (named->len)
		return named->pdata[(planner->first_named + planner->nr_blocks) % named->len];
	if ((listed || !speedup) && planner->last && !planner->last->is_dropped &&
	    candidates_is_recent(planner->candidates, planner->last))
		return planner->last;
	candidate = speedup ? unranked_bottleneck(planner) : NULL;
	if (candidate)
		return candidate;
	/* These are too few to share. */
	if (!listed && speedup == CHOICE_FAR_SPEEDUP && planner->spent_ns >= ANSWERING_NS &&
	    rivals_has_answer(planner->ranking))
		return to_sharpen(planner, speedup) ?: any_candidate(planner);
	candidate = rivals_favourite(planner->ranking);
	if (candidate && by_chance(planner, FAVOURITE_CHANCE))
		return candidate;
	if (listed || speedup == CHOICE_SHOWN_SPEEDUP || speedup == CHOICE_FAR_SPEEDUP)
		candidate = to_probe(planner, speedup);
	else
		candidate = for_curve(planner);
	return candidate ?: any_candidate(planner);
}

static double choose_maturity(const struct planner *planner, unsigned int speedup)
{
	double trials = planner->last->trials;

	if (planner->named->len)
		return planner->nr_blocks > planner->named->len ? PACE_MATURE : 0;
	if (!speedup && planner->has_latency)
		return planner->usual_maturity;
	if (!speedup)
		return planner->usual_pauses < SLIGHT_PAUSES ? 0 : planner->usual_maturity;
	/* Beside a mature window, a short one would count for nothing. */
	if (planner->sharpens || planner->last->mature_trials)
		return PACE_MATURE;
	return PACE_MATURE *
	       CLAMP((trials - SCREENING_TRIALS) / (MATURE_TRIALS - SCREENING_TRIALS), 0, 1);
}

static bool choose_target(struct planner *planner, struct choice *choice, bool surveys)
{
	planner->last = choose_candidate(planner, choice->speedup);
	if (!planner->last)
		return false;
	choice->target = planner->last->target;
	choice->is_leaf = planner->last->is_leaf;
	/* Between windows the agent works, and may take a CPU that the path needs. */
	if (surveys)
		choice->maturity = planner->has_surveyed ? 0 : PACE_MATURE;
	else
		choice->maturity = choose_maturity(planner, choice->speedup);
	planner->has_surveyed |= surveys;
	live_ranking_note_start(planner->ranking, choice);
	return true;
}

/* The first from @speedup on that multiplies CPUs by a whole number. Others only interpolate. */
static unsigned int to_whole_cpus(unsigned int speedup)
{
	speedup = MIN(speedup, PLANNER_MAX_SPEEDUP - PLANNER_MAX_SPEEDUP / COZ_MAX_CPU_FACTOR);
	while (PLANNER_MAX_SPEEDUP % (PLANNER_MAX_SPEEDUP - speedup))
		speedup += SPEEDUP_STEP;
	return speedup;
}

bool planner_next(struct planner *planner, struct choice *choice)
{
	candidates_update(planner->candidates);
	if (!planner->named->len && !any_candidate(planner))
		return false;
	if (!planner->block.count)
		start_block(planner);
	choice->speedup = deck_deal(&planner->block, planner->speedup_random);
	if (choice->speedup && unranked_bottleneck(planner))
		choice->speedup = CHOICE_SHOWN_SPEEDUP;
	if (choice->speedup && is_screening(planner))
		choice->speedup = CHOICE_FAR_SPEEDUP;
	if (!choose_target(planner, choice, false))
		return false;
	if (!planner->listed.count && choice_is_more_cpus(choice))
		choice->speedup = to_whole_cpus(choice->speedup);
	return true;
}

bool planner_survey(struct planner *planner, struct choice *choice)
{
	if (planner->named->len || planner->listed.count)
		return planner_next(planner, choice);
	candidates_update(planner->candidates);
	choice->speedup = 0;
	return choose_target(planner, choice, true);
}

bool planner_choose_again(struct planner *planner, struct choice *choice)
{
	candidates_withdraw(planner->candidates,
			    candidates_get(planner->candidates, choice->target));
	return choose_target(planner, choice, false);
}

void planner_note_result(struct planner *planner, const struct choice *choice,
			 const struct outcome *outcome)
{
	double pauses = (double)outcome->paused_ns / (double)MAX(outcome->real_ns, 1);

	live_ranking_note_result(planner->ranking, choice, outcome);
	planner->has_latency = planner->has_latency || outcome->latency;
	planner->spent_ns += (double)outcome->real_ns;
	planner->sharpening_ns += planner->sharpens ? (double)outcome->real_ns : 0;
	if (!choice->speedup)
		return;
	planner->usual_maturity += LATEST_WEIGHT * (choice->maturity - planner->usual_maturity);
	planner->usual_pauses += LATEST_WEIGHT * (pauses - planner->usual_pauses);
}

bool planner_settled(const struct planner *planner)
{
	for (unsigned int i = 0; i < planner->named->len; i++)
		if (!rivals_is_precise(planner->named->pdata[i], SETTLING_TRIALS))
			return false;
	return planner->named->len || rivals_decided(planner->ranking, SETTLING_TRIALS);
}
