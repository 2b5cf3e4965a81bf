// SPDX-License-Identifier: GPL-2.0
/*
 * What the module's own code writes to cache lines that other CPUs hold, as each of 2 or 256 CPUs
 * serves short requests. --verbose gives the figures.
 */
#include <simulation/kernel.h>

#include "../../kmod/clock/clock.h"
#include "../../kmod/points/counters.h"
#include "../../kmod/points/latency.h"
#include "../../kmod/sample/sampler.h"

#define REQUEST_NS	100000
#define ROUND_NS	(REQUEST_NS + 25000)
#define SAMPLE_ROUNDS	(COZ_SAMPLE_PERIOD_NS / ROUND_NS)
#define REQUESTS	100000
#define BOOTED_NS	1000000000000ULL

/* A line takes about 200 ns to change hands, so at this rate it is in transit 2% of the time. */
#define MAX_LINE_WRITES_PER_SECOND 100000

struct cpu {
	struct coz_clock clock;
	struct coz_cpu_clock cpu_clock;
	struct coz_requests requests;
} ____cacheline_aligned;

struct server {
	struct coz_epoch epoch;
	struct coz_latencies latencies;
	struct coz_counters counters;
	u64 *page;
	struct cpu cpus[];
};

struct load {
	const char *name;
	void (*serve)(struct server *server, struct cpu *cpu, bool sampled);
};

static void notice(G_GNUC_UNUSED struct coz_member *member,
		   G_GNUC_UNUSED struct coz_probe_action action, G_GNUC_UNUSED u32 count,
		   G_GNUC_UNUSED enum coz_poll why)
{
}

static struct coz_passage passage_of(struct cpu *cpu)
{
	return (struct coz_passage){
		.now = cpu->clock.updated, .clock = &cpu->clock, .requests = &cpu->requests,
	};
}

static void begin_at(struct server *server, struct cpu *cpu, u64 now)
{
	struct coz_passage passage;

	cpu->clock.updated = now;
	passage = passage_of(cpu);
	coz_latency_begin(&server->latencies, 0, 1, &passage);
}

static void begin(struct server *server, struct cpu *cpu)
{
	begin_at(server, cpu, cache.now - REQUEST_NS);
}

static void end(struct server *server, struct cpu *cpu)
{
	struct coz_passage passage;

	cpu->clock.updated = cache.now;
	passage = passage_of(cpu);
	coz_latency_end(&server->latencies, 0, 1, &passage);
}

static void serve_timed(struct server *server, struct cpu *cpu, bool sampled G_GNUC_UNUSED)
{
	begin(server, cpu);
	end(server, cpu);
}

static void serve_handed_over(struct server *server, struct cpu *cpu, bool sampled G_GNUC_UNUSED)
{
	if (cache.cpu % 2)
		end(server, cpu);
	else
		begin(server, cpu);
}

/* The target's own write to its counter is not ours, and is not seen. */
static void serve_counted(struct server *server, struct cpu *cpu G_GNUC_UNUSED, bool sampled)
{
	server->page[0]++;
	coz_counters_read(&server->counters, sampled ? COZ_POLL_SAMPLE : COZ_POLL_SWITCH,
			  notice, NULL);
}

/* Half of the CPUs run the selected code, and the others pause for it, as on a crowded machine. */
static void serve_outsider(struct server *server, struct cpu *cpu, bool sampled)
{
	struct coz_epoch *epoch = &server->epoch;
	struct coz_clock *clock = &cpu->clock;
	struct coz_wake wake = {
		.epoch = epoch->id,
		.time = cache.now - REQUEST_NS,
		.peer = cache.cpu + 1,
		.waker = COZ_WAKER_OUTSIDE,
	};

	coz_clock_post_wake(clock, &wake);
	coz_clock_take_cpu(clock, epoch, &cpu->cpu_clock, wake.time, true);
	if (coz_clock_must_pause(clock, epoch, true)) {
		coz_clock_begin_pause(clock);
		coz_clock_update(clock, epoch,
				 wake.time + MIN(coz_clock_debt(clock, epoch), REQUEST_NS));
		coz_clock_end_pause(clock);
	}
	coz_clock_update(clock, epoch, cache.now);
	if (sampled)
		coz_clock_sample(clock, epoch, COZ_SAMPLE_PERIOD_NS, cache.cpu % 2);
	coz_clock_send_outside(clock, epoch, wake.peer);
	coz_clock_block(clock, epoch, 1);
	coz_clock_leave_cpu(clock, epoch, &cpu->cpu_clock);
}

static struct server *server_new(int nr_cpus)
{
	struct server *server = cache_alloc(struct_size(server, cpus, nr_cpus));

	cache_reset(nr_cpus);
	server->epoch.id = 1;
	server->epoch.began = BOOTED_NS;
	server->epoch.speedup = COZ_SPEEDUP_SCALE / 2;
	server->page = cache_alloc(PAGE_SIZE);
	g_assert_cmpint(coz_counters_share(&server->counters, (uintptr_t)server->page), ==, 0);
	g_assert_cmpint(coz_counters_add(&server->counters, 0, (struct coz_probe_action){ 0 }), ==,
			0);
	coz_latencies_confirm(&server->latencies, coz_latencies_claim(&server->latencies, 0));
	coz_latencies_open_window(&server->latencies, BOOTED_NS);
	return server;
}

static void server_free(struct server *server)
{
	coz_latencies_free(&server->latencies);
	coz_counters_remove(&server->counters, U32_MAX);
	coz_counters_free(&server->counters);
	free(server->page);
	free(server);
}

static void run_rounds(struct server *server, const struct load *load, int first, int count)
{
	for (int round = first; round < first + count; round++) {
		for (cache.cpu = 0; cache.cpu < cache.nr_cpus; cache.cpu++) {
			cache.now = BOOTED_NS + (round + 1ULL) * ROUND_NS +
				    cache.cpu * ROUND_NS / cache.nr_cpus;
			load->serve(server, &server->cpus[cache.cpu],
				    (round + cache.cpu) % SAMPLE_ROUNDS == 0);
		}
	}
	cache.cpu = 0;
}

static double shared_writes_per_request(const struct load *load, int nr_cpus)
{
	struct server *server = server_new(nr_cpus);
	int rounds = REQUESTS / nr_cpus;
	double each, busiest;

	/* The first requests of a session may do more. */
	run_rounds(server, load, 0, rounds / 4);
	cache_reset(nr_cpus);
	run_rounds(server, load, rounds / 4, rounds);
	each = (double)cache.shared_writes / (rounds * nr_cpus);
	busiest = cache.most_to_one_line * 1e9 / ((double)rounds * ROUND_NS);
	g_test_message("%3d CPUs: %.3f shared writes for each request, %.0f a second to one line",
		       nr_cpus, each, busiest);
	g_assert_cmpfloat(busiest, <=, MAX_LINE_WRITES_PER_SECOND);
	server_free(server);
	return each;
}

static void test_load(const void *load)
{
	double few = shared_writes_per_request(load, 2);

	g_assert_cmpfloat(shared_writes_per_request(load, CACHE_MAX_CPUS), <=, few + 0.001);
}

static struct coz_latency close_and_copy(struct server *server)
{
	struct coz_latency figures = { 0 };

	coz_latencies_close_window(&server->latencies, cache.now);
	g_assert_cmpint(coz_latencies_copy(&server->latencies, &figures, false), ==, 0);
	server_free(server);
	return figures;
}

/* One count in flight, which stops at 0, is the truth. @data: how many ends in 100 are strays. */
static void test_parts_add_up(const void *data)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	struct server *server = server_new(8);
	s64 in_flight = 0, unseen = 5, flight_ns = 0, orphans = 0;
	struct coz_latency figures;

	cache.now = BOOTED_NS;
	for (int i = 0; i < REQUESTS; i++) {
		int gap_ns = g_rand_int_range(random, 1, REQUEST_NS);
		struct cpu *cpu;

		cache.now += gap_ns;
		flight_ns += in_flight * gap_ns;
		cache.cpu = g_rand_int_range(random, 0, cache.nr_cpus);
		cpu = &server->cpus[cache.cpu];
		cpu->clock.updated = cache.now;
		unseen += g_rand_int_range(random, 0, 200) < GPOINTER_TO_INT(data);
		if (!(in_flight + unseen) || g_rand_int_range(random, 0, 5) < 2) {
			begin_at(server, cpu, cache.now);
			in_flight++;
			continue;
		}
		end(server, cpu);
		orphans += !in_flight;
		unseen -= !in_flight;
		in_flight -= in_flight > 0;
	}
	figures = close_and_copy(server);
	g_assert_cmpint(figures.session.orphans, ==, orphans);
	g_assert_cmpint(figures.session.in_flight, ==, in_flight);
	g_assert_cmpfloat_with_epsilon((double)figures.window.flight_ns / flight_ns, 1, 0.01);
}

int main(int argc, char **argv)
{
	static const struct load loads[] = {
		{ "/sharing/latency", serve_timed },
		{ "/sharing/latency-across-cpus", serve_handed_over },
		{ "/sharing/counters", serve_counted },
		{ "/sharing/outside", serve_outsider },
	};

	g_test_init(&argc, &argv, NULL);
	g_test_set_nonfatal_assertions();
	for (size_t i = 0; i < G_N_ELEMENTS(loads); i++)
		g_test_add_data_func(loads[i].name, &loads[i], test_load);
	g_test_add_data_func("/sharing/parts-add-up", GINT_TO_POINTER(0), test_parts_add_up);
	g_test_add_data_func("/sharing/parts-add-up-with-strays", GINT_TO_POINTER(3),
			     test_parts_add_up);
	return g_test_run();
}
