// SPDX-License-Identifier: GPL-2.0
#include "model.h"

#include <math.h>

#include "plan/pace.h"

#define VISIT_NS	1e5
#define SAMPLE_NS	1e6
#define PHASE_SECONDS	4.0
#define DRIFT_SECONDS	20.0
#define UNPLANNED_BLOCK	3

static double gaussian(GRand *random)
{
	return sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
}

static unsigned int poisson(GRand *random, double mean)
{
	unsigned int count = 0;

	if (mean > 20)
		return lround(fmax(mean + sqrt(mean) * gaussian(random), 0));
	while ((mean += log(1 - g_rand_double(random))) > 0)
		count++;
	return count;
}

static double share_now(const struct model_session *session, int index)
{
	const struct model_line *line = &session->model->lines[index];
	bool in_phase = fmod(session->seconds / PHASE_SECONDS, 1) < session->model->phase_share;

	return line->phased && !in_phase ? 0 : line->share;
}

/* Lets @real_ns pass, in which @work_ns are done. Returns the samples in line @selected. */
static unsigned int run_for(struct model_session *session, double work_ns, double real_ns,
			    int selected)
{
	unsigned int counts[MODEL_LINES], most = 0;

	for (int i = 0; i < MODEL_LINES; i++) {
		double ns = i == selected && session->model->lines[i].aside ? real_ns : work_ns;

		counts[i] = poisson(session->random, share_now(session, i) * ns / SAMPLE_NS);
		session->samples[i] += counts[i];
		most = MAX(most, counts[i]);
	}
	for (unsigned int turn = 0; session->planner && turn < most; turn++)
		for (int i = 0; i < MODEL_LINES; i++)
			if (turn < counts[i])
				planner_note_sample(session->planner,
						    flat_tree_count(session->tree,
								    &session->targets[i]));
	session->seconds += real_ns / 1e9;
	return counts[selected];
}

void model_start(struct model_session *session, const struct model *model, uint32_t seed,
		 bool planned)
{
	*session = (struct model_session){
		.model = model,
		.planner = planned ? planner_new(seed, NULL, 0) : NULL,
		.profile = profile_new(),
		.random = g_rand_new_with_seed(~seed),
	};
	profile_add_run(session->profile, NULL);
	profile_point_number(session->profile, "served");
	profile_last_run(session->profile)->has_tree = true;
	session->tree = planned ? flat_tree_new(session->planner) : NULL;
	for (unsigned int i = 0; i < MODEL_LINES; i++) {
		session->targets[i] = (struct target){ .name = "a.c", .line = i + 1 };
		profile_target_number(session->profile, &session->targets[i]);
	}
	run_for(session, 50e6, 50e6, 0);
}

void model_end(struct model_session *session)
{
	g_clear_pointer(&session->planner, planner_free);
	g_clear_pointer(&session->tree, call_tree_free);
	profile_free(session->profile);
	g_rand_free(session->random);
}

/* The yardstick: a line by its samples gets a baseline and two even speedups, in short windows. */
static struct choice unplanned_trial(struct model_session *session)
{
	int slot = session->nr_steps % UNPLANNED_BLOCK;

	while (!slot) {
		session->last_line = g_rand_int_range(session->random, 0, MODEL_LINES);
		if (g_rand_double(session->random) < share_now(session, session->last_line))
			break;
	}
	return (struct choice){
		.target = &session->targets[session->last_line],
		.speedup = slot == 1 ? 0 : 5 * g_rand_int_range(session->random, 1, 21),
	};
}

static struct coz_experiment window_for(double maturity)
{
	struct pace pace = { 0 };
	struct coz_experiment window;

	pace_observe(&pace, 0, NS_PER_SECOND / VISIT_NS, NS_PER_SECOND);
	g_assert_true(pace_choose(&pace, maturity, &window));
	return window;
}

/* Real time per unit of work. Pauses cost the part of the delay that is no true gain. */
static double stretch_of(const struct model_session *session, int index, double speedup)
{
	const struct model_line *line = &session->model->lines[index];
	double share = share_now(session, index), gain = share ? line->slope * speedup : 0;

	if (line->aside)
		return 1 / (1 - share * speedup);
	return 1 + share * speedup - (line->plateau ? fmin(gain, line->plateau) : gain);
}

static struct experiment measure(struct model_session *session, const struct choice *choice,
				 __u64 *visits)
{
	const struct model *model = session->model;
	struct coz_experiment window = window_for(choice->maturity);
	int index = choice->target->line - 1;
	double speedup = choice->speedup / 100.0, stretch = stretch_of(session, index, speedup);
	double real = window.length_ns, work = real / stretch;
	double spread = model->noise * pow(200e6 / real, 0.5);
	double speed = exp(spread * gaussian(session->random) - spread * spread / 2) *
		       (1 + model->drift * sin(2 * G_PI * session->seconds / DRIFT_SECONDS));
	unsigned int samples;

	run_for(session, window.warmup_ns / stretch, window.warmup_ns, index);
	samples = run_for(session, work, real, index);
	*visits = MAX(llround(work * speed / VISIT_NS), 1);
	return (struct experiment){
		.target = index,
		.speedup = lround(speedup * PROFILE_SPEEDUP_SCALE),
		.duration_ns = llround(real - speedup * samples * SAMPLE_NS),
		.real_duration_ns = window.length_ns,
		.selected_samples = samples,
		.has_pauses = session->planner,
		.paused_ns = model->single_thread ? 0 : llround(2 * speedup * samples * SAMPLE_NS),
		.selected_ns = llround(samples * SAMPLE_NS),
	};
}

void model_step(struct model_session *session)
{
	__u64 visits[COZ_MAX_POINTS] = { 0 };
	struct experiment experiment;
	struct choice choice;

	if (session->planner)
		g_assert_true(planner_next(session->planner, &choice));
	else
		choice = unplanned_trial(session);
	session->nr_steps++;
	experiment = measure(session, &choice, visits);
	session->trials[experiment.target] += choice.speedup > 0;
	profile_add_experiment(session->profile, &experiment, &(struct count){ 0, visits[0] }, 1);
	if (session->planner)
		planner_note_result(session->planner, &choice, &(struct outcome){
			.virtual_ns = experiment.duration_ns,
			.real_ns = experiment.real_duration_ns,
			.paused_ns = experiment.paused_ns,
			.selected_ns = experiment.selected_ns,
			.visits = visits,
		});
}

struct analysis *model_report(struct model_session *session)
{
	struct run *run = profile_last_run(session->profile);

	run->duration_ns = llround(session->seconds * 1e9);
	run->totals = (struct index_span){ 0, 0 };
	g_array_set_size(session->profile->totals, 0);
	for (uint32_t i = 0; i < MODEL_LINES; i++)
		profile_add_total(session->profile, i, session->samples[i]);
	return analysis_new(session->profile);
}
