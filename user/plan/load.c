// SPDX-License-Identifier: GPL-2.0
#include "plan/load.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "plan/claims.h"

#define KEPT_PAIRS	32
#define MIN_CLAIM	0.04	/* a smaller sum of slopes is too little to refute */
#define UNMOVED		0.3	/* of the loss that was implied */

/* A smaller share of the path, or of a CPU, is as good as none. */
#define NEGLIGIBLE	0.02
/* A run that has claimed nothing by then has nothing to refute. */
#define IDLE_PAIRS	4
#define IDLE_EXPERIMENTS 16

#define BUSY_MEMORY_NS	(2.0 * NS_PER_SECOND)
/* The CPU time that a few samples may miss by chance. */
#define SAMPLE_SLACK_NS	(4.0 * NS_PER_MS)

/* A baseline that is this much quicker than the last may be catching up, but not for ever. */
#define HURRY		0.03
#define HURRY_ERRORS	2
#define MAX_HURRY_NS	(2.0 * NS_PER_SECOND)
/*
 * A load that races after pauses, and then returns to its rate, had work waiting. That counts as a
 * small claim: the path of such a load may show nothing but its timer.
 */
#define RACING		0.25
#define RETURNED	0.1
#define BACKLOG_CLAIM	0.1

/* Steps from one baseline to the next tell the noise. */
#define KEPT_STEPS	16
#define FEW_STEPS	6	/* fewer may all be small by chance */
#define UPPER_QUARTILE	1.15	/* of the sizes of normal errors */
#define MIN_NOISE	0.0005

/*
 * A pair's score is how far its loss is above the unmoved, in standard errors. It is capped, so that
 * a stalled machine can't sway the sum. One pair can rule a limit out, but only by losing about what
 * was implied. It takes six to find one.
 */
#define SCORE_AS_IMPLIED 3.5
#define SCORE_MOVED	2.5
#define SCORE_UNMOVED	(-2.0)
#define SUM_NOT_LIMITED	3.0
#define SUM_LIMITED	(-4.5)

/* Of a slowdown. A loop that waits by spinning does less of it, and so takes the slowdown up. */
#define ABSORBED	0.35

/* A check costs a program that is mostly idle about this much of its time, in percent. */
#define IDLE_COST	15
/* It must leave an open loop some of its slack, or that would slow down too. */
#define USED_SLACK	0.8
#define NOISY_PERCENT	50
#define MIN_PERCENT	10

#define SHARE_UNDECIDED	0.08
#define SHARE_SELDOM	0.02

struct pair {
	struct load_window control;
	struct load_window check;
	double slowdown;
};

struct load {
	struct claims claims;
	struct path_makeup path;
	struct load_window baseline;	/* the last; zeros before the first */
	bool was_paused;		/* since */
	double hurried_ns;		/* in later ones, since the last pauses */
	double period;			/* of the last of either kind */
	bool is_racing;
	bool has_caught_up;
	double busy;			/* over the latest: one may have only a few samples */
	double busy_ns;			/* their length */
	double steps[KEPT_STEPS];	/* as for windows of 1 ns */
	uint64_t nr_steps;
	struct pair pairs[KEPT_PAIRS];
	uint64_t nr_pairs;
	uint64_t nr_void;
	unsigned int max_percent;	/* that a quota has room for */
	enum load_verdict verdict;
};

struct load *load_new(void)
{
	struct load *load = g_new0(struct load, 1);

	load->max_percent = 100;
	claims_init(&load->claims);
	return load;
}

void load_free(struct load *load)
{
	claims_clear(&load->claims);
	g_free(load);
}

static bool is_self_paced(const struct load *load)
{
	return load->path.is_known && load->path.paced < NEGLIGIBLE;
}

/* How the noise of the ratio of two windows' periods goes with their lengths. */
static double spread_of(const struct load_window *a, const struct load_window *b)
{
	return sqrt(1 / a->length_ns + 1 / b->length_ns);
}

static int compare_steps(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

static double noise_of(const struct load *load)
{
	size_t count = MIN(load->nr_steps, KEPT_STEPS);
	double steps[KEPT_STEPS];

	if (!count)
		return INFINITY;
	memcpy(steps, load->steps, sizeof(steps));
	qsort(steps, count, sizeof(*steps), compare_steps);
	if (count < FEW_STEPS)
		return steps[count - 1] * FEW_STEPS / (double)count;
	return steps[count * 3 / 4] / UPPER_QUARTILE;
}

/* The loss per unit of slowdown, if the program sets the rate. */
static double implied_loss(const struct load *load)
{
	double claimed = fmax(load->claims.sure, load->has_caught_up ? BACKLOG_CLAIM : 0);

	return fmin(fmin(fmax(claimed, load->path.cpu), load->busy), 1);
}

static bool was_absorbed(const struct pair *pair)
{
	double kept = pair->check.busy * pair->check.period /
		      (pair->control.busy * pair->control.period);

	return 1 - kept > ABSORBED * pair->slowdown / (1 + pair->slowdown);
}

static double score_of(const struct load *load, const struct pair *pair, double noise)
{
	double loss = pair->check.period / pair->control.period - 1;
	double implied = implied_loss(load) * pair->slowdown;
	double error = fmax(noise * spread_of(&pair->control, &pair->check),
			    fmax(pair->control.grain + pair->check.grain, MIN_NOISE));
	double score = (loss - UNMOVED * fmax(implied, MIN_CLAIM * pair->slowdown)) / error;
	bool is_telling = implied_loss(load) >= MIN_CLAIM;
	bool as_implied = is_telling && loss > implied / 2 && loss < 2 * implied;

	/*
	 * Only a spin could hide a limit in such a path. Without one, a rate that stays means that the
	 * pauses fell beside the path, as they do between threads that take very short turns.
	 */
	if (is_self_paced(load) && (as_implied || (loss < implied && !was_absorbed(pair))))
		return SCORE_AS_IMPLIED;
	/* Pauses can break up a lock's convoy, and so cost little or even gain. A fixed rate stays. */
	if (is_self_paced(load) && fabs(loss) > fmax(HURRY, SCORE_MOVED * error))
		return loss < 0 ? SCORE_AS_IMPLIED : CLAMP(score, 0, SCORE_MOVED);
	/* Under a quota, pauses may only take the place of throttling. */
	if (score < SCORE_MOVED && (pair->control.was_throttled || pair->check.was_throttled))
		return 0;
	if (score < 0 && !is_telling)
		return 0;
	return CLAMP(score, SCORE_UNMOVED, as_implied ? SCORE_AS_IMPLIED : SCORE_MOVED);
}

/* In standard errors too. */
static double sum_of_scores(const struct load *load)
{
	size_t count = MIN(load->nr_pairs, KEPT_PAIRS);
	double noise = noise_of(load), sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += score_of(load, &load->pairs[i], noise);
	return count ? sum / sqrt((double)count) : 0;
}

/* Checks slow no wait, so they can't speak for the calls of a loop that may run by a timetable. */
static bool has_nothing_to_refute(const struct load *load)
{
	const struct path_makeup *path = &load->path;

	if (load->baseline.period <= 0 || (path->timed >= NEGLIGIBLE && path->calls >= NEGLIGIBLE))
		return false;
	if (path->is_known && load->busy + SAMPLE_SLACK_NS / load->busy_ns < NEGLIGIBLE)
		return true;
	return implied_loss(load) < MIN_CLAIM && load->claims.largest < 2 * MIN_CLAIM &&
	       load->nr_pairs >= IDLE_PAIRS && load->claims.nr_experiments >= IDLE_EXPERIMENTS;
}

static void rule_out(struct load *load)
{
	load->verdict = MAX(load->verdict, LOAD_NOT_LIMITED);
}

static void judge(struct load *load)
{
	double sum = sum_of_scores(load);

	if (sum <= SUM_LIMITED)
		load->verdict = LOAD_LIMITED;
	else if (sum >= SUM_NOT_LIMITED || has_nothing_to_refute(load))
		rule_out(load);
}

void load_note_path(struct load *load, struct path_makeup path, bool can_check)
{
	bool is_too_rare = load->baseline.length_ns > 0 && load->baseline.period <= 0;

	if (!path.is_known)
		return;
	load->path = path;
	judge(load);
	/* A path that a quota holds up has more work than it can do. */
	if ((is_self_paced(load) && (!can_check || is_too_rare)) ||
	    path.throttled > fmax(path.paced, NEGLIGIBLE))
		rule_out(load);
}

static bool is_hurried(const struct load *load, const struct load_window *window)
{
	double hurry = HURRY + window->grain + load->baseline.grain;

	if (!load->was_paused || is_self_paced(load) || window->period <= 0 ||
	    load->hurried_ns + window->length_ns > MAX_HURRY_NS)
		return false;
	if (load->nr_steps >= FEW_STEPS)
		hurry = fmax(hurry, HURRY_ERRORS * noise_of(load) * spread_of(window, &load->baseline));
	return window->period < (1 - hurry) * load->baseline.period;
}

void load_note_pauses(struct load *load)
{
	load->was_paused = true;
	load->hurried_ns = 0;
}

bool load_has_backlog(const struct load *load)
{
	return load->hurried_ns > 0 && load->verdict != LOAD_LIMITED;
}

/* A quota that doesn't hold up the path throttles only now and then, which is not noise. */
static bool is_disturbed(const struct load *load, const struct load_window *window)
{
	return window->was_throttled && load->path.throttled < NEGLIGIBLE;
}

static void note_step(struct load *load, const struct load_window *window)
{
	double step = fabs(log(window->period / load->baseline.period));

	load->has_caught_up |= load->is_racing && step < RETURNED;
	if (!is_disturbed(load, window) && !is_disturbed(load, &load->baseline))
		load->steps[load->nr_steps++ % KEPT_STEPS] = step / spread_of(window, &load->baseline);
}

void load_note_baseline(struct load *load, const struct load_window *window)
{
	load->period = window->period;
	if (is_hurried(load, window)) {
		load->hurried_ns += window->length_ns;
		load->is_racing |= window->period < (1 - RACING) * load->baseline.period;
		return;
	}
	if (window->period > 0 && load->baseline.period > 0)
		note_step(load, window);
	load->hurried_ns = 0;
	load->was_paused = false;
	load->is_racing = false;
	load->baseline = *window;
	load->busy_ns = fmin(load->busy_ns, BUSY_MEMORY_NS) + window->length_ns;
	load->busy += (window->busy - load->busy) * window->length_ns / load->busy_ns;
	judge(load);
}

void load_note_experiment(struct load *load, const struct choice *choice, double period)
{
	if (load->period <= 0)
		return;
	claims_add(&load->claims, choice, 1 - period / load->period);
	judge(load);
}

void load_forget_target(struct load *load, const struct target *target)
{
	claims_forget(&load->claims, target);
}

void load_note_check(struct load *load, const struct load_window *window, unsigned int percent)
{
	if (load->baseline.period <= 0 || window->period <= 0 || load->hurried_ns > 0)
		return;
	/* It has used up the quota's slack, which slows an open loop too. A gentler one may not. */
	if (is_disturbed(load, window)) {
		load->max_percent = MAX(percent / 2, MIN_PERCENT);
		load->nr_void++;
		load_note_pauses(load);
		return;
	}
	load->pairs[load->nr_pairs++ % KEPT_PAIRS] =
		(struct pair){ load->baseline, *window, percent / 100.0 };
	judge(load);
}

enum load_verdict load_verdict(const struct load *load)
{
	return load->verdict;
}

bool load_is_suspect(const struct load *load)
{
	return load->verdict != LOAD_LIMITED && load->nr_pairs &&
	       score_of(load, &load->pairs[(load->nr_pairs - 1) % KEPT_PAIRS], noise_of(load)) <=
		       SCORE_UNMOVED;
}

double load_check_share(const struct load *load)
{
	if (load->verdict == LOAD_LIMITED || load->baseline.period <= 0)
		return 0;
	if (load->verdict == LOAD_NOT_LIMITED)
		return load_is_suspect(load) ? LOAD_EAGER_SHARE : SHARE_SELDOM;
	return load->nr_pairs + load->nr_void < KEPT_PAIRS ? LOAD_EAGER_SHARE : SHARE_UNDECIDED;
}

unsigned int load_check_percent(const struct load *load)
{
	double busy = fmax(load->busy, NEGLIGIBLE);
	double percent = CLAMP(IDLE_COST / busy, LOAD_CHECK_PERCENT, 100);
	double slack = load->path.timed / fmax(load->path.cpu, NEGLIGIBLE);

	/* The more it slows a noisy program, the sooner that shows. */
	if (load->verdict == LOAD_UNCHECKED && load->nr_pairs)
		percent = MAX(percent, NOISY_PERCENT);
	if (busy < 1)
		slack = fmin(slack, (1 - busy) / busy);
	if (load->path.timed >= NEGLIGIBLE)
		percent = CLAMP(100 * USED_SLACK * slack, MIN_PERCENT, percent);
	return MIN((unsigned int)percent, load->max_percent);
}
