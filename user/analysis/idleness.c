// SPDX-License-Identifier: GPL-2.0
#include "analysis/idleness.h"

#include <math.h>

/* A window has stalled if it is late by this share of its length, and by this many deviations. */
#define LEAST_STALL	0.05
#define STALL_DEVIATIONS 8
/* With fewer windows like it, it is set against the baselines. */
#define MIN_PEERS	3
/* A path with this many times the idle time that stalls and gaps account for is idle by habit. */
#define HABITUAL	4

/* A warm-up takes about this long. */
#define USUAL_GAP_NS	1e8
#define SAMPLE_NS	1e6

struct sighted {
	uint32_t index;
	uint64_t kind;		/* its target and speedup; 0 for any baseline */
	double real;
	double unpaused;	/* at least */
	double visits;
	double cpu;
};

/* What is usual among some windows: medians. */
struct habit {
	double per_visit;	/* real time */
	double per_cpu;
	double deviation;	/* from the first, as a share of it */
};

/* Empty unless the stack ends in a wait. */
static const char *wait_name_at(const struct call_tree *tree, uint32_t node)
{
	const struct target *last;

	if (node == CALL_TREE_ROOT)
		return "";
	last = call_tree_function(tree,
				  call_tree_frames(tree)[call_tree_nodes(tree)[node].frame].function);
	return last->kind == TARGET_WAIT ? last->name : "";
}

static enum coz_wait wait_at(const struct call_tree *tree, uint32_t node)
{
	return wait_named(wait_name_at(tree, node));
}

/* Summed over threads. Spinning is in none. */
static double time_in(const struct profile *profile, const struct run *run, enum coz_wait wait)
{
	const struct call_count *counts = call_tree_counts(profile->tree);
	double ns = 0;

	for (uint32_t i = run->counts.first; i < run->counts.end; i++) {
		const char *name = wait_name_at(profile->tree, counts[i].node);

		if (wait_named(name) == wait && !g_str_equal(name, WAIT_SPIN_NAME))
			ns += (double)counts[i].ns;
	}
	return ns;
}

static double cpu_ns(const struct profile *profile, const struct run *run)
{
	return run->kept_share > 0 ? time_in(profile, run, COZ_WAIT_NONE) / run->kept_share : 0;
}

/* Between the windows that are not @stalled, which may be NULL, beyond @usual_ns for each. */
static double gaps_ns(const struct profile *profile, const struct run *run, const bool *stalled,
		      double usual_ns)
{
	double ns = 0, end = 0;

	for (uint32_t i = run->experiments.first; i < run->experiments.end; i++) {
		const struct experiment *experiment = profile_experiment(profile, i);

		if (stalled && stalled[i])
			continue;
		ns += fmax((double)experiment->start_ns - end - usual_ns, 0);
		end = (double)experiment->start_ns + (double)experiment->real_duration_ns;
	}
	return ns + fmax((double)run->duration_ns - end, 0);
}

/* It is what the samples lack, had the whole run been as busy as its windows. */
double idleness_ns(const struct profile *profile, const struct run *run, const bool *stalled)
{
	double cpu = cpu_ns(profile, run), real = 0, sampled = 0, spinning = 0, lacking;

	for (uint32_t i = run->experiments.first; i < run->experiments.end; i++) {
		const struct experiment *experiment = profile_experiment(profile, i);

		if (stalled[i])
			continue;
		real += (double)experiment->real_duration_ns;
		sampled += (double)experiment->sampled_ns - (double)experiment->spinning_ns;
		spinning += (double)experiment->spinning_ns;
	}
	if (cpu <= 0 || sampled <= 0)
		return 0;
	lacking = (double)(run->duration_ns - run->rested_ns) - fmax(cpu / sampled, 1) * real;
	/* In any gap, however short, the agent may take the CPU of a thread that the others spin for. */
	return fmax(fmin(lacking, gaps_ns(profile, run, stalled, spinning > 0 ? 0 : USUAL_GAP_NS)), 0);
}

static int compare_numbers(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

/* The lower of two in the middle, since a stall only ever adds. */
static double median(double *values, size_t count)
{
	qsort(values, count, sizeof(*values), compare_numbers);
	return values[(count - 1) / 2];
}

static struct habit habit_of(const struct sighted *windows, size_t count)
{
	g_autofree double *values = g_new(double, count);
	struct habit habit;

	for (size_t i = 0; i < count; i++)
		values[i] = windows[i].real / windows[i].cpu;
	habit.per_cpu = median(values, count);
	for (size_t i = 0; i < count; i++)
		values[i] = windows[i].real / windows[i].visits;
	habit.per_visit = median(values, count);
	for (size_t i = 0; i < count; i++)
		values[i] = fabs(values[i] / habit.per_visit - 1);
	habit.deviation = median(values, count);
	return habit;
}

/* The part of @ns that neither its visits nor its work account for; 0 if that may be chance. */
static double stall_of(const struct sighted *window, double ns, struct habit habit)
{
	double usual = habit.per_visit * window->visits;
	double late = ns - fmax(usual, habit.per_cpu * (window->cpu - 2 * sqrt(window->cpu * SAMPLE_NS)));

	return late > usual * fmax(LEAST_STALL, STALL_DEVIATIONS * habit.deviation) ? late : 0;
}

static int compare_kinds(const void *left, const void *right)
{
	const struct sighted *a = left, *b = right;

	return (a->kind > b->kind) - (a->kind < b->kind);
}

/* By kind, and so the baselines first. */
static GArray *list_windows(const struct profile *profile, const struct run *run, uint32_t point)
{
	GArray *windows = g_array_new(FALSE, FALSE, sizeof(struct sighted));

	for (uint32_t i = run->experiments.first; i < run->experiments.end; i++) {
		const struct experiment *one = profile_experiment(profile, i);
		struct sighted window = {
			.index = i,
			.kind = one->speedup ? (uint64_t)one->target << 32 | one->speedup : 0,
			.real = (double)one->real_duration_ns,
			.unpaused = fmax((double)one->real_duration_ns - (double)one->paused_ns,
					 (double)one->duration_ns),
			.visits = (double)profile_visits(profile, one, point),
			.cpu = fmax((double)one->sampled_ns, SAMPLE_NS),
		};

		if (window.visits > 0 && window.real > 0)
			g_array_append_val(windows, window);
	}
	g_array_sort(windows, compare_kinds);
	return windows;
}

/* Returns the time by which they are late. */
static double mark_late(const GArray *array, bool *stalled)
{
	const struct sighted *windows = (const void *)array->data;
	struct habit baselines = { 0 };
	double all_ns = 0;

	for (size_t first = 0, end = 0; first < array->len; first = end) {
		struct habit habit;
		bool has_peers;

		while (end < array->len && windows[end].kind == windows[first].kind)
			end++;
		has_peers = end - first >= MIN_PEERS;
		if (!first && (windows[0].kind || !has_peers))
			return 0;
		habit = has_peers ? habit_of(windows + first, end - first) : baselines;
		baselines = first ? baselines : habit;
		habit.deviation = fmax(habit.deviation, baselines.deviation);
		for (size_t i = first; i < end; i++) {
			double ns = stall_of(&windows[i], has_peers ? windows[i].real :
					     windows[i].unpaused, habit);

			stalled[windows[i].index] = ns > 0;
			all_ns += ns;
		}
	}
	return all_ns;
}

/* The shares of @point's critical path that are idle, and that are any other wait. */
static void share_path(const struct profile *profile, uint32_t point, double *idle, double *waiting)
{
	const struct paths *paths = call_tree_paths(profile->tree);
	const struct path_count *counts = paths_counts(paths);
	double ns[COZ_NR_WAITS] = { 0 }, all = 0;

	for (uint32_t i = 0; i < paths_nr_counts(paths); i++) {
		struct path path = paths_at(paths, counts[i].path);

		if (counts[i].waiter || counts[i].releaser || path.kind != PATH_THROUGHPUT ||
		    !g_str_equal(path.point, profile->points->pdata[point]))
			continue;
		ns[wait_at(profile->tree, counts[i].node)] += (double)counts[i].ns;
		all += (double)counts[i].ns;
	}
	*idle = all > 0 ? ns[COZ_WAIT_IDLE] / all : 0;
	*waiting = all > 0 ? 1 - *idle - ns[COZ_WAIT_NONE] / all : 0;
}

/* A rare long sleep or write stalls windows too, but is the program's own, and has to count. */
static bool idling_explains(const struct profile *profile, const struct run *run, uint32_t point,
			    double late_ns)
{
	const struct experiment *last = profile_experiment(profile, run->experiments.end - 1);
	double length = (double)last->start_ns + (double)last->real_duration_ns;
	double late = late_ns / length, idle, waiting;

	if (time_in(profile, run, COZ_WAIT_IDLE) < late_ns / 2)
		return false;
	share_path(profile, point, &idle, &waiting);
	return waiting < late / 2 ||
	       (idle > late / 2 &&
		idle < HABITUAL * late + gaps_ns(profile, run, NULL, USUAL_GAP_NS) / length);
}

void idleness_find_stalls(const struct profile *profile, const struct run *run, uint32_t point,
			  bool *stalled)
{
	g_autoptr(GArray) windows = NULL;
	double late_ns;

	if (run->counts.first == run->counts.end)
		return;
	windows = list_windows(profile, run, point);
	late_ns = mark_late(windows, stalled);
	if (late_ns <= 0 || idling_explains(profile, run, point, late_ns))
		return;
	for (uint32_t i = run->experiments.first; i < run->experiments.end; i++)
		stalled[i] = false;
}
