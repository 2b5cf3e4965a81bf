// SPDX-License-Identifier: GPL-2.0
#include "simulation/program.h"

#define SMALL_QUOTA_NS (QUOTA_PERIOD_NS / 4)

static unsigned int add_gate(struct program *program, unsigned int count)
{
	g_array_append_val(program->gates, count);
	return program->gates->len - 1;
}

static void add_step(struct script *script, enum action action, uint64_t value)
{
	g_assert_cmpuint(script->nr_steps, <, MAX_STEPS);
	script->steps[script->nr_steps++] = (struct step){ action, value };
}

static void add_threads(struct program *program, const struct script *script, unsigned int count)
{
	while (count--)
		g_array_append_val(program->scripts, *script);
}

static uint64_t about(GRand *random, uint64_t ns)
{
	return ns * g_rand_double_range(random, 0.6, 1.4);
}

/* About @ns of work. If @hot, a part of it is in the selected line. */
static void add_work(struct script *script, GRand *random, uint64_t ns, bool hot)
{
	double share = hot ? g_rand_double_range(random, 0.2, 0.95) : 0;
	double before = g_rand_double(random) * (1 - share);

	ns = about(random, ns);
	add_step(script, WORK, ns * before);
	if (hot)
		add_step(script, HOT_WORK, ns * share);
	add_step(script, WORK, ns * (1 - share - before));
}

static void add_unrelated_hot_thread(struct program *program, uint64_t grain_ns)
{
	struct script script = { 0 };

	add_step(&script, HOT_WORK, grain_ns);
	add_step(&script, WORK, grain_ns / 4);
	add_threads(program, &script, 1);
}

static void write_serial(struct program *program, GRand *random, uint64_t grain_ns)
{
	struct script script = { 0 };

	add_work(&script, random, grain_ns, true);
	add_step(&script, VISIT, 0);
	add_threads(program, &script, program->nr_cpus);
}

/* Two teams at one barrier. Either may be the slower, and the gain may level off. */
static void write_teams(struct program *program, GRand *random, uint64_t grain_ns,
			unsigned int nr_threads, bool both_hot)
{
	unsigned int barrier = add_gate(program, nr_threads);
	struct script teams[2] = { 0 };

	for (int i = 0; i < 2; i++) {
		add_work(&teams[i], random, grain_ns, !i || both_hot);
		add_step(&teams[i], MEET, barrier);
	}
	for (unsigned int i = 1; i < nr_threads; i++)
		add_threads(program, &teams[i % 2], 1);
	add_step(&teams[0], VISIT, 0);
	add_threads(program, &teams[0], 1);
}

static void write_barrier(struct program *program, GRand *random, uint64_t grain_ns)
{
	write_teams(program, random, grain_ns, MAX(program->nr_cpus, 2), false);
}

static void write_crowded_barrier(struct program *program, GRand *random, uint64_t grain_ns)
{
	write_teams(program, random, grain_ns, 3 * program->nr_cpus, true);
}

static void write_crowd(struct program *program, GRand *random, uint64_t grain_ns)
{
	write_serial(program, random, grain_ns);
	g_autofree struct script *script = g_memdup2(program->scripts->data, sizeof(*script));

	add_threads(program, script, 2 * program->nr_cpus);
}

static void write_lock(struct program *program, GRand *random, uint64_t grain_ns)
{
	unsigned int nr_threads = MAX(program->nr_cpus, 2);
	unsigned int lock = add_gate(program, 1);
	bool hot_inside = g_rand_int_range(random, 0, 4);
	struct script script = { 0 };

	add_work(&script, random, grain_ns * (nr_threads - 1) * 2 / 3, !hot_inside);
	add_step(&script, TAKE, lock);
	add_work(&script, random, grain_ns, hot_inside);
	add_step(&script, GIVE, lock);
	add_step(&script, VISIT, 0);
	add_threads(program, &script, nr_threads);
}

/* A token goes round, so one thread runs at a time. */
static void write_relay(struct program *program, GRand *random, uint64_t grain_ns)
{
	unsigned int nr_threads = g_rand_int_range(random, 2, 5);

	for (unsigned int i = 0; i < nr_threads; i++) {
		struct script script = { 0 };

		add_step(&script, TAKE, add_gate(program, !i));
		add_work(&script, random, grain_ns, i == 1);
		if (!i)
			add_step(&script, VISIT, 0);
		add_step(&script, GIVE, (i + 1) % nr_threads);
		add_threads(program, &script, 1);
	}
}

static void write_pipeline(struct program *program, GRand *random, uint64_t grain_ns)
{
	unsigned int width = MAX(program->nr_cpus / 3, 1);
	unsigned int capacity = width * g_rand_int_range(random, 1, 5);
	int hot_stage = g_rand_int_range(random, 0, 3);
	unsigned int items = 0, spaces = 0;

	for (int stage = 0; stage < 3; stage++) {
		struct script script = { 0 };

		if (stage > 0) {
			add_step(&script, TAKE, items);
			add_step(&script, GIVE, spaces);
		}
		add_work(&script, random, stage == hot_stage ? grain_ns * 3 / 2 : grain_ns,
			 stage == hot_stage);
		if (stage < 2) {
			items = add_gate(program, 0);
			spaces = add_gate(program, capacity);
			add_step(&script, TAKE, spaces);
			add_step(&script, GIVE, items);
		} else {
			add_step(&script, VISIT, 0);
		}
		add_threads(program, &script, width);
	}
}

static void write_sleepers(struct program *program, GRand *random, uint64_t grain_ns)
{
	bool unrelated = program->nr_cpus > 1 && g_rand_boolean(random);
	struct script script = { 0 };

	add_work(&script, random, grain_ns, !unrelated);
	add_step(&script, SLEEP, about(random, grain_ns));
	add_step(&script, VISIT, 0);
	add_threads(program, &script, MAX(program->nr_cpus / 2, 1));
	if (unrelated)
		add_unrelated_hot_thread(program, grain_ns);
}

/* Clients that each wait for a reply, think, and send again, to a pool with room to spare. */
static void write_service(struct program *program, GRand *random, uint64_t grain_ns,
			  bool outside, bool unrelated)
{
	unsigned int nr_workers = MAX(program->nr_cpus - unrelated, 1);
	unsigned int nr_clients = g_rand_int_range(random, 1, (int)nr_workers + 1);
	unsigned int requests = add_gate(program, 0), replies = add_gate(program, 0);
	struct script client = { .outsider = outside }, worker = { 0 };

	add_step(&client, GIVE, requests);
	add_step(&client, TAKE, replies);
	add_work(&client, random, grain_ns / 2, false);
	add_threads(program, &client, nr_clients);

	add_step(&worker, TAKE, requests);
	add_work(&worker, random, grain_ns, !unrelated);
	add_step(&worker, VISIT, 0);
	add_step(&worker, GIVE, replies);
	add_threads(program, &worker, nr_workers + 2);
	if (unrelated)
		add_unrelated_hot_thread(program, grain_ns);
}

static void write_pool(struct program *program, GRand *random, uint64_t grain_ns)
{
	write_service(program, random, grain_ns, false, false);
}

static void write_outside(struct program *program, GRand *random, uint64_t grain_ns)
{
	write_service(program, random, grain_ns, true, false);
}

static void write_outside_unrelated(struct program *program, GRand *random, uint64_t grain_ns)
{
	/* On one CPU the hot thread would be in the way, and so not unrelated. */
	program->nr_cpus = MAX(program->nr_cpus, 2);
	write_service(program, random, grain_ns, true, true);
}

const struct family families[] = {
	{ "serial", write_serial },
	{ "barrier", write_barrier },
	{ "lock", write_lock },
	{ "relay", write_relay },
	{ "pipeline", write_pipeline },
	{ "sleepers", write_sleepers },
	{ "crowd", write_crowd },
	{ "crowded-barrier", write_crowded_barrier },
	{ "pool", write_pool },
	{ "outside", write_outside },
	{ "outside-unrelated", write_outside_unrelated },
};

const size_t nr_families = G_N_ELEMENTS(families);

/* Threads that work, and then sleep while they hold one of @slots. */
static void write_callers(struct program *program, GRand *random, uint64_t grain_ns,
			  unsigned int nr_threads, unsigned int slots)
{
	unsigned int pool = add_gate(program, slots);
	struct script script = { 0 };

	add_work(&script, random, grain_ns / 4, false);
	add_step(&script, TAKE, pool);
	add_step(&script, HOT_SLEEP, about(random, grain_ns));
	add_step(&script, GIVE, pool);
	add_step(&script, VISIT, 0);
	add_threads(program, &script, nr_threads);
}

static void write_wait(struct program *program, GRand *random, uint64_t grain_ns)
{
	write_callers(program, random, grain_ns, program->nr_cpus, program->nr_cpus);
}

static void write_locked_wait(struct program *program, GRand *random, uint64_t grain_ns)
{
	write_callers(program, random, grain_ns, 4, 1);
}

static void write_pooled_wait(struct program *program, GRand *random, uint64_t grain_ns)
{
	write_callers(program, random, grain_ns, 8, 2);
}

/* The CPUs are full, so shorter sleeps gain nothing. */
static void write_crowded_wait(struct program *program, GRand *random, uint64_t grain_ns)
{
	write_callers(program, random, grain_ns, 12 * program->nr_cpus, 12 * program->nr_cpus);
}

static void write_unrelated_wait(struct program *program, GRand *random, uint64_t grain_ns)
{
	struct script worker = { 0 }, sleeper = { 0 };

	add_work(&worker, random, grain_ns, false);
	add_step(&worker, SLEEP, about(random, grain_ns));
	add_step(&worker, VISIT, 0);
	add_threads(program, &worker, 1);
	add_work(&sleeper, random, grain_ns / 50, false);
	add_step(&sleeper, HOT_SLEEP, about(random, 2 * grain_ns));
	add_threads(program, &sleeper, 1);
}

static void write_quota(struct program *program, GRand *random, uint64_t grain_ns)
{
	write_serial(program, random, grain_ns);
	program->quota_ns[0] = about(random, QUOTA_PERIOD_NS / 3) * program->nr_cpus;
}

static void write_crowded_quota(struct program *program, GRand *random, uint64_t grain_ns)
{
	write_crowd(program, random, grain_ns);
	program->quota_ns[0] = about(random, QUOTA_PERIOD_NS / 3);
}

/* Each item is also audited, by a thread that keeps up and that nothing waits for. */
static void write_audited_quota(struct program *program, GRand *random, uint64_t grain_ns)
{
	unsigned int items = add_gate(program, 0);
	struct script worker = { 0 }, auditor = { 0 };

	add_step(&worker, WORK, grain_ns);
	add_step(&worker, GIVE, items);
	add_step(&worker, VISIT, 0);
	add_threads(program, &worker, 1);
	add_step(&auditor, TAKE, items);
	add_work(&auditor, random, grain_ns / 2, true);
	add_threads(program, &auditor, 1);
	program->quota_ns[0] = about(random, QUOTA_PERIOD_NS / 3);
}

/* The quota is what holds it back, so shorter sleeps gain nothing. */
static void write_wait_in_quota(struct program *program, GRand *random, uint64_t grain_ns)
{
	write_callers(program, random, grain_ns, 4, 4);
	program->quota_ns[0] = about(random, QUOTA_PERIOD_NS / 4);
}

/* The threads so far get one quota, and a busy neighbour in another cgroup gets the other. */
static void add_neighbour(struct program *program, GRand *random, uint64_t grain_ns, bool is_hot,
			  uint64_t quota_ns, uint64_t other_quota_ns)
{
	struct script neighbour = { .cgroup = 1 };

	add_work(&neighbour, random, grain_ns, is_hot);
	add_threads(program, &neighbour, 1);
	program->quota_ns[0] = about(random, quota_ns);
	program->quota_ns[1] = about(random, other_quota_ns);
}

static void add_cold_worker(struct program *program, uint64_t grain_ns)
{
	struct script worker = { 0 };

	add_step(&worker, WORK, grain_ns);
	add_step(&worker, VISIT, 0);
	add_threads(program, &worker, 1);
}

static void write_quota_each(struct program *program, GRand *random, uint64_t grain_ns)
{
	write_serial(program, random, grain_ns);
	add_neighbour(program, random, grain_ns, false, SMALL_QUOTA_NS, SMALL_QUOTA_NS);
}

static void write_quota_neighbour(struct program *program, GRand *random, uint64_t grain_ns)
{
	write_serial(program, random, grain_ns);
	add_neighbour(program, random, grain_ns, false, 0, SMALL_QUOTA_NS);
}

static void write_quota_bystander(struct program *program, GRand *random, uint64_t grain_ns)
{
	add_cold_worker(program, grain_ns);
	add_neighbour(program, random, grain_ns, true, SMALL_QUOTA_NS, SMALL_QUOTA_NS);
}

static void write_quota_outside(struct program *program, GRand *random, uint64_t grain_ns)
{
	add_cold_worker(program, grain_ns);
	add_neighbour(program, random, grain_ns, true, SMALL_QUOTA_NS, 0);
}

/* The selected line runs on both sides of the quota, but hardly within it. */
static void write_quota_mixed(struct program *program, GRand *random, uint64_t grain_ns)
{
	struct script neighbour = { .cgroup = 1 };

	write_serial(program, random, grain_ns);
	add_step(&neighbour, WORK, grain_ns);
	add_step(&neighbour, HOT_WORK, grain_ns / 10);
	add_threads(program, &neighbour, 1);
	program->quota_ns[1] = about(random, SMALL_QUOTA_NS);
}

const struct family waiting_families[] = {
	{ "wait", write_wait },
	{ "locked-wait", write_locked_wait },
	{ "pooled-wait", write_pooled_wait },
	{ "crowded-wait", write_crowded_wait },
	{ "unrelated-wait", write_unrelated_wait },
	{ "quota", write_quota },
	{ "crowded-quota", write_crowded_quota },
	{ "audited-quota", write_audited_quota },
	{ "wait-in-quota", write_wait_in_quota },
	{ "quota-each", write_quota_each },
	{ "quota-neighbour", write_quota_neighbour },
	{ "quota-bystander", write_quota_bystander },
	{ "quota-outside", write_quota_outside },
	{ "quota-mixed", write_quota_mixed },
};

const size_t nr_waiting_families = G_N_ELEMENTS(waiting_families);

struct program *program_draw(const struct family *family, uint32_t seed, unsigned int nr_cpus,
			     uint64_t grain_ns)
{
	struct program *program = g_new0(struct program, 1);
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);

	program->nr_cpus = nr_cpus;
	program->jitter = g_rand_double_range(random, 0.02, 0.2);
	program->scripts = g_array_new(FALSE, FALSE, sizeof(struct script));
	program->gates = g_array_new(FALSE, FALSE, sizeof(unsigned int));
	family->write(program, random, grain_ns);
	return program;
}

void program_free(struct program *program)
{
	g_array_unref(program->scripts);
	g_array_unref(program->gates);
	g_free(program);
}
