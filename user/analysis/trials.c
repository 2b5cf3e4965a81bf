// SPDX-License-Identifier: GPL-2.0
#include "analysis/trials.h"

#include "analysis/idleness.h"
#include "analysis/strata.h"

/* Baselines taken from each side of an experiment: few, so that drift cancels. */
#define NEIGHBOURS	4
/* With fewer visits than this among them a period is too rough, and more are taken. */
#define ENOUGH_VISITS	32

/* A window this long is mature: queues have settled, and the clocks have learnt the threads. */
#define MATURE_NS	150000000
/* Mature windows supersede short ones if they are this many, or have this share of the time. */
#define ENOUGH_MATURE	3
#define MATURE_SHARE	0.5

/* What an experiment shows of the measure at hand. */
struct reading {
	double time;
	double visits;
	const struct latency *window;
};

/* A cohort's baselines in lockstep, or out of it. Our own cost is not quite the same in the two. */
struct baselines {
	struct index_span all;
	uint32_t passed;	/* the first of those that lies ahead */
};

struct collector {
	struct trials *trials;
	const struct profile *profile;
	uint32_t point;
	struct baselines baselines[2];	/* of the cohort at hand, by whether they were in lockstep */
	const uint32_t *groups;
	struct strata strata;
	bool *stalled;		/* by experiment */
};

struct baseline_sums trials_sum_baselines(const struct trials *trials, struct index_span span)
{
	const struct baseline_sums *sums = &g_array_index(trials->sums, struct baseline_sums, 0);

	return (struct baseline_sums){
		.time = sums[span.end].time - sums[span.first].time,
		.visits = sums[span.end].visits - sums[span.first].visits,
		.elapsed = sums[span.end].elapsed - sums[span.first].elapsed,
	};
}

bool trials_next_target(const struct trials *trials, struct index_span *span)
{
	span->first = span->end;
	while (span->end < trials->trials->len &&
	       trials_at(trials, span->end)->target == trials_at(trials, span->first)->target)
		span->end++;
	return span->end > span->first;
}

bool trials_next_speedup(const struct trials *trials, struct index_span line, struct index_span *span)
{
	span->first = span->end;
	while (span->end < line.end &&
	       trials_at(trials, span->end)->speedup == trials_at(trials, span->first)->speedup)
		span->end++;
	return span->end > span->first;
}

struct index_span trials_decisive(const struct trials *trials, struct index_span line)
{
	while (trials_at(trials, line.end - 1)->is_superseded)
		line.end--;
	return line;
}

/* Those of @all the baselines that are in @core or close to it. */
static struct index_span neighbourhood(const struct trials *trials, struct index_span all,
				       struct index_span core)
{
	for (size_t reach = NEIGHBOURS;; reach *= 2) {
		struct index_span near = {
			.first = core.first - MIN(reach, core.first - all.first),
			.end = core.end + MIN(reach, all.end - core.end),
		};

		if (trials_sum_baselines(trials, near).visits >= ENOUGH_VISITS ||
		    (near.first == all.first && near.end == all.end))
			return near;
	}
}

static bool is_baseline(const struct experiment *experiment)
{
	return !experiment->speedup && experiment->duration_ns > 0;
}

/* A baseline has to keep some time. */
static double overhead_of(const struct experiment *experiment)
{
	double overhead = (double)experiment->overhead_ns;

	return overhead < (double)experiment->duration_ns ? overhead : 0;
}

/* False if @experiment shows nothing of it. */
static bool take_reading(const struct collector *collector, const struct experiment *experiment,
			 struct reading *reading)
{
	enum measure measure = collector->trials->measure;
	const struct profile *profile = collector->profile;
	const struct latency *window;

	if (measure == MEASURE_THROUGHPUT) {
		*reading = (struct reading){
			.time = (double)experiment->duration_ns - overhead_of(experiment),
			.visits = (double)profile_visits(profile, experiment, collector->point),
		};
		return true;
	}
	window = profile_latency(profile, experiment, collector->point);
	if (!window || (measure_is_percentile(measure) && window->timed <= 0))
		return false;
	*reading = (struct reading){
		.time = (double)window->flight_ns,
		.visits = measure == MEASURE_LATENCY ? (double)window->departures : window->timed,
		.window = window,
	};
	return true;
}

static void begin_baselines(struct collector *collector, bool in_lockstep)
{
	uint32_t count = collector->trials->baseline_windows->len;

	collector->baselines[in_lockstep] = (struct baselines){ { count, count }, count };
}

static void add_if_baseline(struct collector *collector, size_t index, bool in_lockstep)
{
	const struct experiment *experiment = profile_experiment(collector->profile, index);
	GArray *sums = collector->trials->sums;
	struct baseline_sums next = g_array_index(sums, struct baseline_sums, sums->len - 1);
	struct reading reading;

	if (!is_baseline(experiment) || experiment->in_lockstep != in_lockstep ||
	    collector->stalled[index] || !take_reading(collector, experiment, &reading))
		return;
	next.time += reading.time;
	next.visits += reading.visits;
	next.elapsed += (double)experiment->duration_ns;
	g_ptr_array_add(collector->trials->baseline_windows, (void *)reading.window);
	g_array_append_val(sums, next);
	collector->baselines[in_lockstep].all.end++;
}

/* How far each baseline is from what its neighbours predict. */
static void measure_baseline_noise(struct trials *trials, struct index_span all)
{
	for (uint32_t i = all.first; i < all.end; i++) {
		struct index_span self = { i, i + 1 };
		struct index_span around = neighbourhood(trials, all, self);
		struct baseline_sums own = trials_sum_baselines(trials, self);
		struct baseline_sums near = trials_sum_baselines(trials, around);
		double residual;

		if (around.end - around.first < 2 || near.visits <= 0 || own.time <= 0)
			continue;
		residual = own.time - own.visits * near.time / near.visits;
		trials->baseline_noise.squares += residual * residual / own.time;
		trials->baseline_noise.freedom += 1 - own.time / near.time;
	}
}

static void note_bounds(struct trial *trial, const struct experiment *experiment)
{
	trial->real = (double)experiment->real_duration_ns - overhead_of(experiment);
	trial->paused = (double)experiment->paused_ns;
	trial->selected = (double)experiment->selected_ns;
	trial->samples = (double)experiment->selected_samples;
}

/* Those of its own kind, if there are any. */
static struct index_span baselines_near(const struct collector *collector,
					const struct experiment *experiment)
{
	const struct baselines *kind = &collector->baselines[experiment->in_lockstep];

	if (kind->all.first == kind->all.end)
		kind = &collector->baselines[!experiment->in_lockstep];
	return neighbourhood(collector->trials, kind->all,
			     (struct index_span){ kind->passed, kind->passed });
}

/* Returns false if it has no baseline; else the time that its work takes with no pauses. */
static bool add_experiment(struct collector *collector, uint32_t index, double *unpaused)
{
	const struct experiment *experiment = profile_experiment(collector->profile, index);
	struct trials *trials = collector->trials;
	struct trial trial = {
		.target = collector->groups[experiment->target],
		.speedup = experiment->speedup,
		.experiment = index,
	};
	double real = (double)experiment->real_duration_ns;
	struct baseline_sums near;
	struct reading reading;

	if (!take_reading(collector, experiment, &reading))
		return false;
	if (collector->stalled[index]) {
		trials->stalled++;
		return false;
	}
	if (is_baseline(experiment)) {
		collector->baselines[experiment->in_lockstep].passed++;
		trials->own_baselines[trial.target]++;
		*unpaused = (double)experiment->duration_ns;
		return true;
	}
	if (!trial.speedup || profile_was_waiting(collector->profile, experiment, collector->point))
		return false;
	trial.baselines = baselines_near(collector, experiment);
	near = trials_sum_baselines(trials, trial.baselines);
	if (near.visits <= 0 || near.time <= 0) {
		trials->unmatched++;
		return false;
	}
	trial.window = reading.window;
	trial.measured = reading.time;
	trial.expected = reading.visits * near.time / near.visits;
	*unpaused = reading.visits * near.elapsed / near.visits;
	/* Under a quota a pause may cost several times its length, or nothing. */
	if (experiment->has_pauses && real > 0 &&
	    !(experiment->throttled_ns && experiment->paused_ns)) {
		*unpaused = CLAMP(*unpaused, real - (double)experiment->paused_ns, real);
		/*
		 * Time saved may shorten any number of requests, or none. And in lockstep, only the
		 * baselines tell what the steps cost.
		 */
		if (trials->measure == MEASURE_THROUGHPUT && !experiment->in_lockstep)
			note_bounds(&trial, experiment);
	}
	g_array_append_val(trials->trials, trial);
	return true;
}

static void add_run(struct collector *collector, const struct run *run)
{
	for (size_t i = run->experiments.first; i < run->experiments.end; i++) {
		const struct experiment *experiment = profile_experiment(collector->profile, i);
		double unpaused;

		if (!(experiment->speedup && strata_hold(&collector->strata, i)) &&
		    add_experiment(collector, i, &unpaused))
			phases_add_experiment(collector->trials->phases, i, unpaused);
	}
	phases_end_run(collector->trials->phases, run,
		       idleness_ns(collector->profile, run, collector->stalled));
}

static void add_baselines(struct collector *collector, const GPtrArray *runs,
			  struct index_span cohort, bool in_lockstep)
{
	begin_baselines(collector, in_lockstep);
	for (size_t i = cohort.first; i < cohort.end; i++) {
		const struct run *run = runs->pdata[i];

		for (size_t index = run->experiments.first; index < run->experiments.end; index++)
			add_if_baseline(collector, index, in_lockstep);
	}
	measure_baseline_noise(collector->trials, collector->baselines[in_lockstep].all);
}

static void add_cohort(struct collector *collector, const GPtrArray *runs, struct index_span cohort)
{
	for (size_t i = cohort.first; i < cohort.end; i++)
		idleness_find_stalls(collector->profile, runs->pdata[i], collector->point,
				     collector->stalled);
	add_baselines(collector, runs, cohort, false);
	add_baselines(collector, runs, cohort, true);
	for (size_t i = cohort.first; i < cohort.end; i++)
		add_run(collector, runs->pdata[i]);
}

/* Its baselines were counted with their run, and are now added again, side by side. */
static void add_stratum(struct collector *collector, const GArray *indexes)
{
	for (int in_lockstep = false; in_lockstep <= true; in_lockstep++) {
		begin_baselines(collector, in_lockstep);
		for (unsigned int i = 0; i < indexes->len; i++)
			add_if_baseline(collector, g_array_index(indexes, uint32_t, i), in_lockstep);
	}
	for (unsigned int i = 0; i < indexes->len; i++) {
		uint32_t index = g_array_index(indexes, uint32_t, i);
		const struct experiment *experiment = profile_experiment(collector->profile, index);
		struct reading reading;
		double unpaused;

		if (experiment->speedup)
			add_experiment(collector, index, &unpaused);
		else if (is_baseline(experiment) && !collector->stalled[index] &&
			 take_reading(collector, experiment, &reading))
			collector->baselines[experiment->in_lockstep].passed++;
	}
}

static uint32_t cohort_at(const GPtrArray *runs, size_t index)
{
	return ((const struct run *)runs->pdata[index])->cohort;
}

static int compare_cohorts(const void *left, const void *right)
{
	const struct run *a = *(const struct run *const *)left;
	const struct run *b = *(const struct run *const *)right;

	return (a->cohort > b->cohort) - (a->cohort < b->cohort);
}

/* The runs that ever visited the point, by cohort. The sort is stable, and so keeps their order. */
static GPtrArray *runs_with_point(const struct collector *collector)
{
	const struct profile *profile = collector->profile;
	GPtrArray *runs = g_ptr_array_new();

	for (size_t r = 0; r < profile->runs->len; r++) {
		struct run *run = profile_run(profile, r);

		for (size_t i = run->experiments.first; i < run->experiments.end; i++) {
			struct reading reading;

			if (take_reading(collector, profile_experiment(profile, i), &reading) &&
			    reading.visits > 0) {
				g_ptr_array_add(runs, run);
				break;
			}
		}
	}
	g_ptr_array_sort(runs, compare_cohorts);
	return runs;
}

static int compare_trials(const void *left, const void *right)
{
	const struct trial *a = left, *b = right;

	if (a->target != b->target)
		return a->target < b->target ? -1 : 1;
	if (a->is_superseded != b->is_superseded)
		return a->is_superseded ? 1 : -1;
	return (a->speedup > b->speedup) - (a->speedup < b->speedup);
}

static void supersede_short(struct trials *trials, struct index_span alike)
{
	double mature_ns = 0, all_ns = 0;
	unsigned int mature = 0;

	for (size_t i = alike.first; i < alike.end; i++) {
		double ns = (double)trials_experiment(trials, i)->real_duration_ns;

		all_ns += ns;
		mature_ns += ns >= MATURE_NS ? ns : 0;
		mature += ns >= MATURE_NS;
	}
	/* A percentile can't be had from fewer windows. */
	if (mature < ENOUGH_MATURE &&
	    (mature_ns <= MATURE_SHARE * all_ns || measure_is_percentile(trials->measure)))
		return;
	for (size_t i = alike.first; i < alike.end; i++)
		g_array_index(trials->trials, struct trial, i).is_superseded =
			trials_experiment(trials, i)->real_duration_ns < MATURE_NS;
}

static void arrange(struct trials *trials)
{
	g_array_sort(trials->trials, compare_trials);
	for (struct index_span line = { 0, 0 }; trials_next_target(trials, &line);)
		for (struct index_span alike = { line.first, line.first };
		     trials_next_speedup(trials, line, &alike);)
			supersede_short(trials, alike);
	g_array_sort(trials->trials, compare_trials);
}

void trials_collect(struct trials *trials, const struct profile *profile, const uint32_t *groups,
		    uint32_t point, enum measure measure)
{
	struct collector collector = {
		.trials = trials,
		.profile = profile,
		.point = point,
		.groups = groups,
		.stalled = g_new0(bool, profile->experiments->len),
	};
	g_autoptr(GPtrArray) runs = NULL;

	*trials = (struct trials){
		.profile = profile,
		.measure = measure,
		.baseline_windows = g_ptr_array_new(),
		.trials = g_array_new(FALSE, FALSE, sizeof(struct trial)),
		.sums = g_array_new(FALSE, TRUE, sizeof(struct baseline_sums)),
		.own_baselines = g_new0(unsigned int, profile->targets->len),
		.phases = phases_new(profile, groups),
	};
	g_array_set_size(trials->sums, 1);
	runs = runs_with_point(&collector);
	strata_init(&collector.strata, profile, runs);
	for (struct index_span cohort = { 0, 0 }; cohort.first < runs->len; cohort.first = cohort.end) {
		while (cohort.end < runs->len &&
		       cohort_at(runs, cohort.end) == cohort_at(runs, cohort.first))
			cohort.end++;
		add_cohort(&collector, runs, cohort);
	}
	trials->nr_baselines = trials->baseline_windows->len;
	for (unsigned int i = 0; i < collector.strata.groups->len; i++)
		add_stratum(&collector, collector.strata.groups->pdata[i]);
	arrange(trials);
	strata_clear(&collector.strata);
	g_free(collector.stalled);
}

void trials_clear(struct trials *trials)
{
	g_array_unref(trials->trials);
	g_array_unref(trials->sums);
	g_ptr_array_unref(trials->baseline_windows);
	g_free(trials->own_baselines);
	phases_free(trials->phases);
}
