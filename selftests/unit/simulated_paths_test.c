// SPDX-License-Identifier: GPL-2.0
/*
 * The rules for critical paths, waits, quotas and more CPUs against the truth, on the model of a
 * scheduler. The samples go through the agent's own path finder and pace. --verbose lists every case.
 */
#include <math.h>

#include "clock/virtual_cpus.h"
#include "model/path_finder.h"
#include "plan/pace.h"
#include "simulation/machine.h"

#define SLOPE_SPEEDUP	0.1
#define TICK_NS		(100 * MS)

enum { COLD_NODE = 1, HOT_NODE };

struct run {
	struct machine *machine;
	struct path_finder *finder;
	struct pace pace;
	double path_ns[HOT_NODE + 1];
};

struct group {
	const char *path;
	const char *family;
	uint64_t grain_ns;
	double (*error_of)(const struct program *program, uint32_t seed);
	double mean;	/* bounds of the error. The model is deterministic, so they sit close to it */
	double worst;
};

static uint32_t add_wait(uint32_t node, enum coz_wait wait, void *run G_GNUC_UNUSED)
{
	return wait_is_critical_to_code(wait) ? node : COLD_NODE;
}

static void count_wait(uint32_t node, enum coz_wait wait G_GNUC_UNUSED, uint32_t thread G_GNUC_UNUSED,
		       uint64_t ns, void *run G_GNUC_UNUSED)
{
	g_assert_true(node && ns);
}

static void count_path(uint32_t point G_GNUC_UNUSED, enum path_kind kind G_GNUC_UNUSED,
		       struct path_count count, void *run)
{
	if (!count.waiter)
		((struct run *)run)->path_ns[count.node] += (double)count.ns;
}

static void watch(const struct coz_sample *sample, bool is_hot, void *run)
{
	path_finder_add(((struct run *)run)->finder, sample, is_hot ? HOT_NODE : COLD_NODE);
}

static void run_window(struct run *run, double speedup, uint64_t warmup_ns, uint64_t length_ns,
		       struct window *sum)
{
	machine_experiment(run->machine, speedup, warmup_ns, length_ns, sum);
	run->pace.now = machine_now(run->machine);
	path_finder_advance(run->finder, run->pace.now);
}

/* Watches @program for @ns, with no pause. */
static void start_run(struct run *run, const struct program *program, uint32_t seed, uint64_t ns)
{
	struct window all = { 0 };

	*run = (struct run){ machine_new(program, 1, seed), .pace.points[0].reached = true };
	run->finder = path_finder_new(&(struct path_sink){ add_wait, count_wait, count_path, run },
				      &run->pace.rhythm);
	machine_watch(run->machine, watch, run);
	while (machine_now(run->machine) < ns)
		run_window(run, 0, 0, TICK_NS, &all);
	pace_observe(&run->pace, 0, all.visits, all.real_ns);
}

static void end_run(struct run *run)
{
	path_finder_free(run->finder);
	machine_free(run->machine);
}

static double period(const struct window *window)
{
	return window->virtual_ns / window->visits;
}

static double true_period(const struct program *program, double hot_scale, uint32_t seed)
{
	struct machine *machine = machine_new(program, hot_scale, seed);
	struct window window = { 0 };

	machine_experiment(machine, 0, 2 * QUOTA_PERIOD_NS, 100 * QUOTA_PERIOD_NS, &window);
	machine_free(machine);
	return period(&window);
}

static double compare(const struct program *program, double truth, double estimate)
{
	if (g_test_verbose())
		g_test_message("%2u CPUs: true %5.1f, estimated %5.1f", program->nr_cpus, 100 * truth,
			       100 * estimate);
	return 100 * (estimate - truth);
}

static double error_of_share(const struct program *program, uint32_t seed)
{
	double gain = 1 - true_period(program, 1 - SLOPE_SPEEDUP, seed) / true_period(program, 1, seed);
	struct run run;

	start_run(&run, program, seed, 3000 * MS);
	end_run(&run);
	return compare(program, gain / SLOPE_SPEEDUP,
		       run.path_ns[HOT_NODE] / (run.path_ns[HOT_NODE] + run.path_ns[COLD_NODE]));
}

static double predict(const struct program *program, uint32_t seed, bool selects_cpus)
{
	/* A throttled program has few samples in a window. */
	int nr_windows = program->quota_ns[0] || program->quota_ns[1] ? 64 : 16;
	struct window sums[2] = { 0 };
	struct coz_experiment pace;
	struct run run;

	start_run(&run, program, seed, 500 * MS);
	if (selects_cpus)
		machine_select_cpus(run.machine);
	for (int i = 0; i < nr_windows; i++) {
		g_assert_true(pace_choose(&run.pace, PACE_MATURE, &pace));
		machine_set_critical_quotas(run.machine, pace.critical_quotas);
		run_window(&run, i % 2 * 0.5, pace.warmup_ns, pace.length_ns, &sums[i % 2]);
	}
	end_run(&run);
	return 1 - period(&sums[1]) / period(&sums[0]);
}

static double error_of_gain(const struct program *program, uint32_t seed)
{
	return compare(program, 1 - true_period(program, 0.5, seed) / true_period(program, 1, seed),
		       predict(program, seed, false));
}

static double error_of_more_cpus(const struct program *program, uint32_t seed)
{
	struct program larger = *program;

	larger.nr_cpus *= 2;
	return compare(program, 1 - true_period(&larger, 1, seed) / true_period(program, 1, seed),
		       predict(program, seed, true));
}

static const struct family *family_named(const char *name)
{
	for (size_t i = 0; i < nr_families; i++)
		if (g_str_equal(families[i].name, name))
			return &families[i];
	for (size_t i = 0; i < nr_waiting_families; i++)
		if (g_str_equal(waiting_families[i].name, name))
			return &waiting_families[i];
	g_assert_not_reached();
}

static void test_group(const void *data)
{
	static const unsigned int cpus[] = { 1, 2, 2, 4 };
	const struct group *group = data;
	double mean = 0, worst = 0;

	for (uint32_t seed = 1; seed <= G_N_ELEMENTS(cpus); seed++) {
		struct program *program = program_draw(family_named(group->family), seed,
						       cpus[seed - 1], group->grain_ns);
		double error = fabs(group->error_of(program, seed));

		mean += error / G_N_ELEMENTS(cpus);
		worst = MAX(worst, error);
		program_free(program);
	}
	g_test_message("%s: mean error %.2f, worst %.2f", group->path, mean, worst);
	g_assert_cmpfloat(mean, <=, group->mean);
	g_assert_cmpfloat(worst, <=, group->worst);
}

/* Threads that are always ready, with stints of any length, get 1 / (1 - speedup) CPUs in all. */
static void test_capacity_of_virtual_cpus(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (uint32_t speedup = 0; speedup <= COZ_SPEEDUP_SCALE; speedup += COZ_SPEEDUP_SCALE / 20) {
		double count = MIN(1 / (1 - (double)speedup / COZ_SPEEDUP_SCALE), COZ_MAX_CPU_FACTOR);
		struct coz_virtual_cpus cpus;
		int64_t work_ns = 0, began = 0;

		coz_virtual_cpus_start(&cpus, 0);
		for (int i = 0; i < 10000; i++) {
			int64_t stint_ns = g_rand_int_range(random, 1, 3 * MS);

			began = coz_virtual_cpus_take(&cpus, speedup, 0);
			coz_virtual_cpus_leave(&cpus, speedup, began + stint_ns, stint_ns);
			work_ns += stint_ns;
		}
		g_assert_cmpfloat_with_epsilon((double)work_ns / began / count, 1, 0.01);

		/* And one thread by itself never waits. */
		coz_virtual_cpus_start(&cpus, 0);
		for (int64_t now = 0, stint_ns; now < 1000 * (int64_t)MS; now += stint_ns) {
			stint_ns = g_rand_int_range(random, 1, 3 * MS);
			g_assert_cmpint(coz_virtual_cpus_take(&cpus, speedup, now), ==, 0);
			coz_virtual_cpus_leave(&cpus, speedup, now + stint_ns, stint_ns);
		}
	}
}

/* Two threads wake together now and then. A part of a second CPU saves about that part of the wait. */
static void test_bursts_on_virtual_cpus(void)
{
	const int64_t stint_ns = MS, nr_bursts = 5000;

	for (uint32_t speedup = 0; speedup <= COZ_SPEEDUP_SCALE / 2; speedup += COZ_SPEEDUP_SCALE / 20) {
		struct coz_virtual_cpus cpus;
		int64_t waited_ns = 0;

		coz_virtual_cpus_start(&cpus, 0);
		for (int64_t i = 0; i < 2 * nr_bursts; i++) {
			int64_t ready = i / 2 * 100 * MS;
			int64_t wait_ns = coz_virtual_cpus_take(&cpus, speedup, ready);

			coz_virtual_cpus_leave(&cpus, speedup, ready + wait_ns + stint_ns, stint_ns);
			waited_ns += wait_ns;
		}
		g_assert_cmpfloat_with_epsilon(1 - (double)waited_ns / (nr_bursts * stint_ns),
					       (double)speedup / (COZ_SPEEDUP_SCALE - speedup), 0.03);
	}
}

#define GROUP(what, family, us, mean, worst) \
	{ "/" #what "/" family "/" #us, family, (us) * US, error_of_##what, mean, worst }

static const struct group groups[] = {
	GROUP(share, "barrier", 3000, 3, 8),
	GROUP(share, "crowd", 3000, 3, 8),
	GROUP(share, "crowded-barrier", 3000, 3, 8),
	GROUP(share, "outside", 3000, 3, 8),
	GROUP(share, "outside-unrelated", 3000, 3, 8),
	GROUP(share, "locked-wait", 3000, 3, 8),
	GROUP(share, "crowded-wait", 3000, 3, 8),
	GROUP(share, "unrelated-wait", 3000, 3, 8),
	GROUP(share, "quota", 3000, 3, 8),
	GROUP(share, "audited-quota", 3000, 3.5, 8),
	GROUP(share, "quota-bystander", 1000, 3, 8),
	GROUP(share, "relay", 400, 3, 8),
	GROUP(share, "wait", 400, 3, 8),
	GROUP(gain, "locked-wait", 3000, 1, 2.5),
	GROUP(gain, "pooled-wait", 3000, 1, 2.5),
	GROUP(gain, "crowded-wait", 3000, 1, 2.5),
	GROUP(gain, "unrelated-wait", 3000, 1, 2.5),
	GROUP(gain, "quota", 3000, 1, 2.5),
	/* This model throttles only at samples, so short stints get too many. */
	GROUP(gain, "crowded-quota", 1000, 2, 4),
	GROUP(gain, "audited-quota", 3000, 1, 2.5),
	GROUP(gain, "wait-in-quota", 3000, 1, 2.5),
	GROUP(gain, "quota-each", 1000, 1.5, 2.5),
	GROUP(gain, "quota-neighbour", 1000, 1.5, 2.5),
	GROUP(gain, "quota-bystander", 1000, 1.5, 2.5),
	GROUP(gain, "quota-outside", 1000, 1.5, 2.5),
	GROUP(gain, "quota-mixed", 1000, 1.5, 2.5),
	GROUP(gain, "wait", 14000, 1, 2.5),
	GROUP(gain, "locked-wait", 400, 1, 2.5),
	GROUP(more_cpus, "serial", 3000, 1.5, 4),
	GROUP(more_cpus, "relay", 3000, 1.5, 4),
	GROUP(more_cpus, "crowd", 3000, 1.5, 4),
	GROUP(more_cpus, "crowded-wait", 3000, 1, 2),
	GROUP(more_cpus, "lock", 3000, 1, 2),
	GROUP(more_cpus, "pipeline", 8000, 1, 2),
	GROUP(more_cpus, "crowded-barrier", 400, 3, 4.5),

	/* Known limits: stages that are nearly tied, and threads that meet about once in a sample. */
	GROUP(share, "lock", 3000, 9.5, 29),
	GROUP(share, "pipeline", 3000, 5.5, 17),
	GROUP(more_cpus, "crowded-barrier", 3000, 6.5, 9),
	GROUP(more_cpus, "lock", 1000, 2.5, 8.5),
};

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_set_nonfatal_assertions();
	g_test_add_func("/more_cpus/capacity", test_capacity_of_virtual_cpus);
	g_test_add_func("/more_cpus/bursts", test_bursts_on_virtual_cpus);
	for (size_t i = 0; i < G_N_ELEMENTS(groups); i++)
		g_test_add_data_func(groups[i].path, &groups[i], test_group);
	return g_test_run();
}
