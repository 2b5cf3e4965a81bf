// SPDX-License-Identifier: GPL-2.0
#include "plan/overhead.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"

#define MEMORY_NS	(200.0 * NS_PER_MS)	/* the time awake after which a figure has faded */

/*
 * A trap's return, as a share of the rest of the trap. The samples just past a probe overstate it
 * where a hot loop comes next. Where the instruction is a jump they miss it, and it is assumed.
 */
#define MAX_RETURN	1.0
#define MISSED_RETURN	0.01
#define ASSUMED_RETURN	0.25

struct cpu {
	struct coz_cpu_cost totals;
	double sampled_ns;	/* fades */
};

/* What the members did on one CPU during a span. */
struct stint {
	double busy_ns;
	double cost_ns;
};

struct overhead {
	double awake_ns;	/* these two fade */
	double lost_ns;
	double trap_ns;		/* these three don't, since a span has too few samples */
	double return_ns;
	double hits;
	double unpriced_hits;	/* from before the session was first awake */
	double sample_period_ns;
	size_t nr_cpus;
	struct cpu cpus[];
};

struct overhead *overhead_new(size_t nr_cpus, uint32_t sample_period_ns)
{
	struct overhead *overhead = g_malloc0(sizeof(*overhead) + nr_cpus * sizeof(struct cpu));

	overhead->nr_cpus = nr_cpus;
	overhead->sample_period_ns = sample_period_ns;
	return overhead;
}

void overhead_free(struct overhead *overhead)
{
	g_free(overhead);
}

double overhead_share(const struct overhead *overhead)
{
	return MIN(overhead->lost_ns / MAX(overhead->awake_ns, 1), 1);
}

double overhead_busy(const struct overhead *overhead, size_t cpu)
{
	if (cpu >= overhead->nr_cpus)
		return 0;
	return MIN(overhead->cpus[cpu].sampled_ns / MAX(overhead->awake_ns, 1), 1);
}

/* Only what was sampled can tell the cost of a hit. */
static void learn_hits(struct overhead *overhead, const struct coz_cpu_cost *totals)
{
	for (size_t i = 0; i < overhead->nr_cpus; i++) {
		const struct coz_cpu_cost *now = &totals[i], *then = &overhead->cpus[i].totals;

		overhead->trap_ns += (double)(now->probe_ns - then->probe_ns);
		overhead->return_ns += (double)(now->after_probe_ns - then->after_probe_ns);
		overhead->hits += (double)(now->hits - then->hits);
	}
}

/* The first prices rest on a few samples. A bound must not be low, so their error is added. */
static double cost_of_a_hit(const struct overhead *overhead)
{
	double share = MIN(overhead->return_ns / MAX(overhead->trap_ns, 1), MAX_RETURN);
	double cost_ns;

	if (share < MISSED_RETURN)
		share = ASSUMED_RETURN;
	cost_ns = overhead->trap_ns * (1 + share);
	return (cost_ns + sqrt(cost_ns * overhead->sample_period_ns)) / MAX(overhead->hits, 1);
}

/* Probes are set, and hit for a moment, before anything is sampled. */
static double price_early_hits(struct overhead *overhead, const struct coz_cpu_cost *totals)
{
	double cost_ns = overhead->unpriced_hits * cost_of_a_hit(overhead);

	overhead->unpriced_hits = 0;
	for (size_t i = 0; overhead->hits == 0 && i < overhead->nr_cpus; i++)
		overhead->unpriced_hits = MAX(overhead->unpriced_hits, (double)totals[i].hits);
	return cost_ns;
}

static int costliest_first(const void *a, const void *b)
{
	const struct stint *left = a, *right = b;
	double order = right->cost_ns / right->busy_ns - left->cost_ns / left->busy_ns;

	return (order > 0) - (order < 0);
}

/*
 * Costs add up where threads take turns, and overlap where they run side by side. Either way, a
 * chain of work holds no more CPU time than the span has, and at worst it is the costliest.
 */
static double worst_chain(struct stint *stints, size_t count, double span_ns)
{
	double lost_ns = 0;

	qsort(stints, count, sizeof(*stints), costliest_first);
	for (size_t i = 0; i < count && span_ns > 0; i++) {
		lost_ns += stints[i].cost_ns * MIN(span_ns / stints[i].busy_ns, 1);
		span_ns -= stints[i].busy_ns;
	}
	return lost_ns;
}

uint64_t overhead_observe(struct overhead *overhead, const struct coz_cpu_cost *totals,
			  uint64_t span_ns, uint64_t awake_ns)
{
	g_autofree struct stint *stints = g_new(struct stint, overhead->nr_cpus);
	double kept = MEMORY_NS / (MEMORY_NS + (double)awake_ns);
	double hit_ns, lost_ns;

	if (awake_ns)
		learn_hits(overhead, totals);
	hit_ns = cost_of_a_hit(overhead);
	for (size_t i = 0; i < overhead->nr_cpus; i++) {
		struct cpu *cpu = &overhead->cpus[i];
		const struct coz_cpu_cost *now = &totals[i], *then = &cpu->totals;
		double sampled_ns = (double)(now->sampled_ns - then->sampled_ns);
		/* At rest nothing is sampled, and the members go on as before. */
		double busy_ns = sampled_ns + overhead_busy(overhead, i) * (double)(span_ns - awake_ns);

		stints[i].cost_ns = (double)(now->hook_ns - then->hook_ns) +
				    (double)(now->sampler_ns - then->sampler_ns) +
				    (double)(now->hits - then->hits) * hit_ns;
		stints[i].busy_ns = MAX(MAX(busy_ns, stints[i].cost_ns), 1);
		cpu->sampled_ns = cpu->sampled_ns * kept + sampled_ns;
		cpu->totals = *now;
	}
	lost_ns = worst_chain(stints, overhead->nr_cpus, (double)span_ns);
	overhead->awake_ns = overhead->awake_ns * kept + (double)awake_ns;
	overhead->lost_ns = overhead->lost_ns * kept + MIN(lost_ns, (double)awake_ns);
	return (uint64_t)(lost_ns + price_early_hits(overhead, totals));
}
