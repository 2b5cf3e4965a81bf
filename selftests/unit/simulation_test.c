// SPDX-License-Identifier: GPL-2.0
/*
 * The module's clock rules against the truth: each random program is profiled on a model of a
 * scheduler, and then really sped up on the same model. --verbose lists every case.
 */
#include <math.h>
#include <string.h>

#include "../../kmod/clock/clock.h"
#include "plan/pace.h"
#include "simulation/machine.h"

#define FINE_NS		(400 * US)
#define COARSE_NS	(3 * MS)

/* In points of gain. The model is deterministic, so these sit close to what it gives. */
struct bounds {
	const char *group;
	double bias;
	double mean;
	double worst;
};

static const struct bounds usual_bounds = { NULL, 0.8, 1.0, 4 };

/* The known limits, which docs/accuracy.md explains. */
static const struct bounds wider_bounds[] = {
	{ "barrier/fine", 1.0, 1.3, 6 },
	{ "lock/fine", 2.0, 4.0, 22 },
	{ "pipeline/coarse", 1.5, 1.8, 8 },
	{ "pipeline/fine", 1.0, 1.2, 6 },
	{ "pool/fine", 0.8, 1.0, 6 },
	{ "crowded-barrier/coarse", 1.0, 2.5, 8 },
	{ "crowded-barrier/fine", 2.0, 2.5, 8 },
};

static const double speedups[] = { 0.25, 0.5, 0.9 };

static const struct {
	unsigned int cpus;
	unsigned int programs;
	unsigned int rounds;
} sizes[] = { { 1, 2, 8 }, { 2, 6, 8 }, { 3, 3, 6 }, { 8, 3, 3 }, { 32, 1, 1 }, { 256, 1, 1 } };

struct group {
	const struct family *family;
	uint64_t grain_ns;
	const struct bounds *bounds;
};

static double period(const struct window *window)
{
	return window->virtual_ns / window->visits;
}

/* The windows that the agent would choose for this program. */
static struct coz_experiment choose_pace(struct machine *machine)
{
	struct coz_experiment experiment;
	struct window settling = { 0 };
	struct pace pace = { .points[0].reached = true };	/* a window opens at a visit */

	machine_experiment(machine, 0, 50 * MS, 50 * MS, &settling);
	g_assert_cmpfloat(settling.virtual_ns, ==, settling.real_ns);
	pace_observe(&pace, 0, settling.visits, settling.real_ns);
	g_assert_true(pace_choose(&pace, PACE_MATURE, &experiment));
	return experiment;
}

static double error_of(const struct program *program, double speedup, unsigned int rounds,
		       uint32_t seed)
{
	struct machine *profiled = machine_new(program, 1, seed);
	struct machine *faster = machine_new(program, 1 - speedup, seed);
	struct coz_experiment pace = choose_pace(profiled);
	struct window baseline = { 0 }, virtual = { 0 }, real = { 0 };
	double truth, prediction;

	for (unsigned int i = 0; i < rounds; i++) {
		machine_experiment(profiled, 0, pace.warmup_ns, pace.length_ns, &baseline);
		machine_experiment(profiled, speedup, pace.warmup_ns, pace.length_ns, &virtual);
	}
	machine_experiment(faster, 0, 100 * MS, rounds * pace.length_ns, &real);
	machine_free(profiled);
	machine_free(faster);

	/* Only a pause left over from the experiment before can set these apart. */
	g_assert_cmpfloat_with_epsilon(baseline.virtual_ns / baseline.real_ns, 1, 0.005);
	truth = 100 * (1 - period(&real) / period(&baseline));
	prediction = 100 * (1 - period(&virtual) / period(&baseline));
	if (g_test_verbose())
		g_test_message("%3u CPUs, seed %2u, %2.0f%%: true %5.1f, predicted %5.1f, error %5.1f",
			       program->nr_cpus, seed, 100 * speedup, truth, prediction,
			       prediction - truth);
	return prediction - truth;
}

static void test_group(const void *data)
{
	const struct group *group = data;
	double sum = 0, sum_of_sizes = 0, worst = 0;
	uint32_t cases = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
		for (unsigned int j = 0; j < sizes[i].programs; j++) {
			struct program *program = program_draw(group->family, ++cases,
							       sizes[i].cpus, group->grain_ns);
			double error = error_of(program, speedups[cases % G_N_ELEMENTS(speedups)],
						sizes[i].rounds, cases);

			sum += error;
			sum_of_sizes += fabs(error);
			worst = MAX(worst, fabs(error));
			program_free(program);
		}
	}
	g_test_message("%s every %.1f ms: bias %.2f, mean error %.2f, worst %.2f",
		       group->family->name, group->grain_ns / 1e6, sum / cases,
		       sum_of_sizes / cases, worst);
	g_assert_cmpfloat(fabs(sum / cases), <=, group->bounds->bias);
	g_assert_cmpfloat(sum_of_sizes / cases, <=, group->bounds->mean);
	g_assert_cmpfloat(worst, <=, group->bounds->worst);
}

/* Each request owes far less than a pause, and comes from a client whose clock we keep. */
static void check_drag_adds_up(uint64_t peer, uint64_t request_ns)
{
	struct coz_wake request = { .epoch = 1, .peer = peer, .waker = COZ_WAKER_OUTSIDE };
	struct coz_epoch epoch = { .id = 1, .slowdown = COZ_SPEEDUP_SCALE / 4 };
	struct coz_cpu_clock cpu = { 0 };
	struct coz_clock server = { 0 };

	for (int i = 0; i < 100; i++, request.time += 2 * request_ns) {
		coz_clock_post_wake(&server, &request);
		coz_clock_take_cpu(&server, &epoch, &cpu, request.time, false);
		coz_clock_update(&server, &epoch, request.time + request_ns);
		coz_clock_send_outside(&server, &epoch, request.peer);
		coz_clock_block(&server, &epoch, 1);
		coz_clock_leave_cpu(&server, &epoch, &cpu);
	}
	g_assert_cmpint(coz_clock_debt(&server, &epoch), ==, 100 * request_ns / 4);
}

static void test_slowdown_adds_up_over_short_requests(void)
{
	check_drag_adds_up(1, 20 * US);
	/* From an unknown client, and more often than the outside's clock is written. */
	check_drag_adds_up(0, 4 * US);
}

/* The reply comes when it would have anyway, and another thread has since sent to the same peer. */
static void test_a_pause_during_a_call_is_owed_again(void)
{
	struct coz_wake reply = { .epoch = 1, .time = 5 * MS, .peer = 1, .waker = COZ_WAKER_REPLY };
	struct coz_epoch epoch = { .id = 1, .speedup = COZ_SPEEDUP_SCALE / 2, .total = 2 * MS };
	struct coz_clock caller = { 0 }, other = { 0 };
	struct coz_cpu_clock cpu = { 0 };

	coz_clock_update(&caller, &epoch, 0);
	coz_clock_send_outside(&caller, &epoch, reply.peer);
	coz_clock_begin_pause(&caller);
	coz_clock_update(&caller, &epoch, 2 * MS);
	coz_clock_end_pause(&caller);
	g_assert_cmpint(coz_clock_debt(&caller, &epoch), ==, 0);
	coz_clock_block(&caller, &epoch, 1);
	coz_clock_leave_cpu(&caller, &epoch, &cpu);
	coz_clock_start(&other, &epoch, 3 * MS, epoch.total);
	coz_clock_send_outside(&other, &epoch, reply.peer);
	g_assert_cmpint(coz_clock_overlap(&caller, reply.peer + 1), ==, 0);

	/* On a Unix socket the server wakes it twice: as it reads, and as it replies. */
	for (int wakes = 2; wakes--; reply.time += MS) {
		g_assert_true(caller.calling);
		reply.is_early = wakes;
		coz_clock_post_wake(&caller, &reply);
		g_assert_true(coz_clock_take_cpu(&caller, &epoch, &cpu, reply.time, false));
		g_assert_cmpint(coz_clock_read(&caller), ==, reply.time);
	}
	g_assert_false(caller.calling);
}

/* A fifth of the code is selected, and a third of the samples can't be read. */
static void test_skipped_samples_are_like_the_rest(void)
{
	static const int segments_ms[] = { 1, 7, 100, 10000 };

	for (size_t i = 0; i < G_N_ELEMENTS(segments_ms); i++) {
		g_autoptr(GRand) random = g_rand_new_with_seed(i);
		struct coz_meter meter = { 0 };
		int64_t selected_ns = 0;

		for (int ms = 1; ms <= 100000; ms++) {
			bool selected = !g_rand_int_range(random, 0, 5);

			selected_ns += coz_meter_run(&meter, MS);
			if (g_rand_int_range(random, 0, 3))
				selected_ns += coz_meter_sample(&meter, MS, selected);
			else
				selected_ns += coz_meter_skip(&meter, MS);
			if (ms % segments_ms[i] == 0)
				selected_ns += coz_meter_cut(&meter, 1);
		}
		g_assert_cmpfloat_with_epsilon(selected_ns / (100000.0 * MS), 0.2, 0.005);
	}
}

/* But only within a segment: no credit may reach back past a wake. */
static void test_early_skipped_samples_are_like_the_first(void)
{
	for (int cuts = 0; cuts < 2; cuts++) {
		for (int selected = 0; selected < 2; selected++) {
			struct coz_meter meter = { 0 };
			int64_t selected_ns = 0;

			for (int ms = 0; ms < 40; ms++) {
				selected_ns += coz_meter_run(&meter, MS);
				selected_ns += ms < 20 ? coz_meter_skip(&meter, MS) :
							 coz_meter_sample(&meter, MS, selected);
				selected_ns += cuts ? coz_meter_cut(&meter, 1) : 0;
			}
			g_assert_cmpint(selected_ns, ==, selected * (cuts ? 20 : 40) * MS);
		}
	}
}

/* Before the skipped ones it decides none of them, and amid or after them only two. */
static void test_one_stray_sample_decides_few_skipped_ones(void)
{
	for (int stray = 0; stray <= 20; stray++) {
		struct coz_meter meter = { 0 };
		int64_t selected_ns = 0;

		for (int ms = 0; ms <= 20; ms++)
			selected_ns += ms == stray ? coz_meter_sample(&meter, MS, false) :
						     coz_meter_skip(&meter, MS);
		for (int ms = 0; ms < 10; ms++)
			selected_ns += coz_meter_sample(&meter, MS, true);
		g_assert_cmpint(selected_ns, ==, (30 - MIN(stray, 2)) * MS);
	}
}

static void add_group(const struct family *family, const char *grain, uint64_t grain_ns)
{
	g_autofree char *path = g_strdup_printf("/simulation/%s/%s", family->name, grain);
	struct group group = { family, grain_ns, &usual_bounds };

	for (size_t i = 0; i < G_N_ELEMENTS(wider_bounds); i++)
		if (!strcmp(path + strlen("/simulation/"), wider_bounds[i].group))
			group.bounds = &wider_bounds[i];
	g_test_add_data_func_full(path, g_memdup2(&group, sizeof(group)), test_group, g_free);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_set_nonfatal_assertions();
	for (size_t i = 0; i < nr_families; i++) {
		add_group(&families[i], "coarse", COARSE_NS);
		add_group(&families[i], "fine", FINE_NS);
	}
	g_test_add_func("/simulation/slowdown", test_slowdown_adds_up_over_short_requests);
	g_test_add_func("/simulation/call", test_a_pause_during_a_call_is_owed_again);
	g_test_add_func("/simulation/skipped", test_skipped_samples_are_like_the_rest);
	g_test_add_func("/simulation/skipped-early", test_early_skipped_samples_are_like_the_first);
	g_test_add_func("/simulation/skipped-stray", test_one_stray_sample_decides_few_skipped_ones);
	return g_test_run();
}
