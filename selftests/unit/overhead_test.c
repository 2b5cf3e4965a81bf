// SPDX-License-Identifier: GPL-2.0
/* What work loses to the module's costs, where threads take turns and where they don't. */
#include <glib.h>

#include "base/clock.h"
#include "plan/overhead.h"

#define CPUS	64
#define SPAN	(100 * NS_PER_MS)
/* As a sample period: the figures have no sampling error. */
#define EXACT	0

static double lost_share(const struct coz_cpu_cost *totals)
{
	struct overhead *overhead = overhead_new(CPUS, EXACT);
	double share = (double)overhead_observe(overhead, totals, SPAN, SPAN) / SPAN;

	g_assert_cmpfloat_with_epsilon(overhead_share(overhead), share, 1e-6);
	overhead_free(overhead);
	return share;
}

static void test_costs_side_by_side_overlap(void)
{
	struct coz_cpu_cost totals[CPUS];

	for (int i = 0; i < CPUS; i++)
		totals[i] = (struct coz_cpu_cost){ .sampled_ns = SPAN, .sampler_ns = SPAN / 100 };
	g_assert_cmpfloat_with_epsilon(lost_share(totals), 0.01, 1e-6);
}

/* A chain that starts on any CPU may pass through any others. */
static void test_no_chain_loses_more(void)
{
	for (uint32_t seed = 0; seed < 200; seed++) {
		g_autoptr(GRand) random = g_rand_new_with_seed(seed);
		struct coz_cpu_cost totals[CPUS] = { 0 };
		uint64_t length_ns = 0, chain_ns = 0, all_ns = 0;

		for (int i = 0; i < CPUS; i++) {
			int busy_ns = g_rand_int_range(random, 1, SPAN >> (seed % 8));

			totals[i].sampled_ns = busy_ns;
			totals[i].hook_ns = g_rand_int_range(random, 0, busy_ns);
			all_ns += totals[i].hook_ns;
			if (length_ns + busy_ns > SPAN)
				continue;
			length_ns += busy_ns;
			chain_ns += totals[i].hook_ns;
		}
		g_assert_cmpfloat(lost_share(totals) * SPAN + 2, >=, chain_ns);
		g_assert_cmpfloat(lost_share(totals) * SPAN - 2, <=, MIN(all_ns, SPAN));
	}
}

static double share_of_probes(uint64_t after_probe_ns)
{
	struct coz_cpu_cost totals[CPUS] = {
		{ .sampled_ns = SPAN, .hits = 1000, .probe_ns = SPAN / 10,
		  .after_probe_ns = after_probe_ns },
		{ .sampled_ns = SPAN },
	};

	return lost_share(totals);
}

static void test_a_trap_costs_its_return_too(void)
{
	g_assert_cmpfloat_with_epsilon(share_of_probes(SPAN / 100), 0.11, 1e-6);
	g_assert_cmpfloat(share_of_probes(0), >, 0.11);
	g_assert_cmpfloat_with_epsilon(share_of_probes(SPAN * 9 / 10), 0.2, 1e-6);
}

static void test_hits_before_any_sample_are_charged_later(void)
{
	struct coz_cpu_cost totals = { .hits = 500 };
	struct overhead *overhead = overhead_new(1, EXACT);

	g_assert_cmpuint(overhead_observe(overhead, &totals, SPAN, 0), ==, 0);
	totals = (struct coz_cpu_cost){ .sampled_ns = SPAN, .hits = 1500, .probe_ns = SPAN / 10,
					.after_probe_ns = SPAN / 10 };
	g_assert_cmpuint(overhead_observe(overhead, &totals, SPAN, SPAN), ==, SPAN * 3 / 10);
	g_assert_cmpuint(overhead_observe(overhead, &totals, SPAN, 0), ==, 0);
	overhead_free(overhead);
}

/* What @count samples in traps and their returns are charged, as a multiple of their time. */
static double surcharge(uint64_t count)
{
	uint64_t cost_ns = count * NS_PER_MS, span_ns = 10 * cost_ns;
	struct coz_cpu_cost totals = { .sampled_ns = span_ns, .hits = 1000, .probe_ns = cost_ns / 2,
				       .after_probe_ns = cost_ns / 2 };
	struct overhead *overhead = overhead_new(1, NS_PER_MS);
	uint64_t charged_ns = overhead_observe(overhead, &totals, span_ns, span_ns);

	overhead_free(overhead);
	return (double)charged_ns / (double)cost_ns;
}

static void test_a_price_includes_its_sampling_error(void)
{
	g_assert_cmpfloat_with_epsilon(surcharge(4), 1.5, 1e-6);
	g_assert_cmpfloat_with_epsilon(surcharge(10000), 1.01, 1e-6);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/overhead/side-by-side", test_costs_side_by_side_overlap);
	g_test_add_func("/overhead/chains", test_no_chain_loses_more);
	g_test_add_func("/overhead/traps", test_a_trap_costs_its_return_too);
	g_test_add_func("/overhead/early-hits", test_hits_before_any_sample_are_charged_later);
	g_test_add_func("/overhead/sampling-error", test_a_price_includes_its_sampling_error);
	return g_test_run();
}
