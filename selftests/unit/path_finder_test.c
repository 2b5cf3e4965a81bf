// SPDX-License-Identifier: GPL-2.0
/* From links between samples to the time of the critical path, on histories whose answer is known. */
#include "base/clock.h"
#include "model/path_finder.h"

#define MS		NS_PER_MS
#define NR_NODES	8

enum { PROCESS = 1, FIRST, SECOND, THIRD, LOCK, UNLOCK, SPIN };
enum { OWN_QUOTA = COZ_QUOTA_FIRST_NAMED, OTHER_QUOTA };

struct history {
	struct path_finder *finder;
	struct rhythm rhythm;
	uint64_t now;
	uint64_t nr_ids;
	uint16_t flags;
	uint8_t quota;
	int32_t tid;

	double ns[NR_PATH_KINDS][COZ_NR_WAITS][NR_NODES];
	double locked_ns;
	double under_ns[NR_NODES];
	double waited_ns[NR_NODES];
};

static uint32_t add_wait(uint32_t node, enum coz_wait wait, void *data G_GNUC_UNUSED)
{
	return node + wait * NR_NODES;
}

static void count_wait(uint32_t node, enum coz_wait wait, uint32_t thread G_GNUC_UNUSED, uint64_t ns,
		       void *data)
{
	g_assert_cmpuint(node / NR_NODES, ==, wait);
	((struct history *)data)->waited_ns[node % NR_NODES] += ns;
}

static void count_path(uint32_t point G_GNUC_UNUSED, enum path_kind kind, struct path_count count,
		       void *data)
{
	struct history *history = data;

	if (!count.waiter)
		history->ns[kind][count.node / NR_NODES][count.node % NR_NODES] += count.ns;
	else if (count.node)
		history->under_ns[count.node % NR_NODES] += count.ns;
	else if (count.waiter == add_wait(LOCK, COZ_WAIT_MEMBER, NULL) && count.releaser == UNLOCK)
		history->locked_ns += count.ns;
}

static void begin(struct history *history)
{
	*history = (struct history){ .now = NS_PER_SECOND };
	history->finder = path_finder_new(&(struct path_sink){ add_wait, count_wait, count_path,
							       history }, &history->rhythm);
}

static void end(struct history *history)
{
	path_finder_finish(history->finder, history->now + MS);
	path_finder_free(history->finder);
}

static uint64_t add(struct history *history, struct coz_link link, uint32_t node, uint16_t flags)
{
	struct coz_sample sample = { .time = history->now, .flags = flags | history->flags };

	sample.quota = history->quota;
	sample.link = link;
	sample.link.id = link.id ?: steps_id_at(history->now) + ++history->nr_ids % 8000;
	sample.weight_ns = link.type == COZ_TYPE_CPU ? MS : 0;
	sample.tid = history->tid;
	(node == SPIN ? path_finder_add_spin : path_finder_add)(history->finder, &sample, node);
	return sample.link.id;
}

static void pass(struct history *history, uint64_t ns)
{
	history->now += ns;
	history->nr_ids = 0;
	path_finder_advance(history->finder, history->now - MS);
}

/* A sample at this moment. It and the next return the thread's new head. */
static uint64_t sample(struct history *history, uint64_t head, uint32_t node)
{
	return add(history, (struct coz_link){ .parent = head }, node, 0);
}

static uint64_t work(struct history *history, uint64_t head, uint32_t node, int ms)
{
	for (; ms; ms--) {
		pass(history, MS);
		head = sample(history, head, node);
	}
	return head;
}

static void visit(struct history *history, uint64_t head, uint32_t visits)
{
	add(history, (struct coz_link){ .parent = head, .visits = visits, .type = COZ_TYPE_VISIT }, 0, 0);
}

/* A wait for a lock that has lasted @ms, with both its stacks. */
static uint64_t wait_for_lock(struct history *history, struct coz_link link, int ms)
{
	link.type = COZ_TYPE_WAIT;
	link.wait = COZ_WAIT_MEMBER;
	link.began = history->now - ms * MS;
	link.stack = add(history, (struct coz_link){ .type = COZ_TYPE_STACK }, LOCK, 0);
	link.release = add(history, (struct coz_link){ .type = COZ_TYPE_STACK }, UNLOCK, 0);
	return add(history, link, PROCESS, link.cause ? COZ_SAMPLE_DETOUR : 0);
}

static double total(const struct history *history, enum path_kind kind)
{
	double ns = 0;

	for (int wait = 0; wait < COZ_NR_WAITS; wait++)
		for (int node = 0; node < NR_NODES; node++)
			ns += history->ns[kind][wait][node];
	return ns;
}

#define ASSERT_SHARE(history, kind, wait, node, share) \
	g_assert_cmpfloat_with_epsilon((history).ns[kind][wait][node] / total(&(history), kind), \
				       share, 0.01)

static void test_work_outside_a_saturated_lock_is_off_the_path(void)
{
	uint64_t holder = 0, other = 0;
	struct history history;

	begin(&history);
	for (int i = 0; i < 1000; i++) {
		holder = work(&history, holder, FIRST, 1);
		visit(&history, sample(&history, other, SECOND), 1);
		other = work(&history, holder, FIRST, 3);
		holder = wait_for_lock(&history, (struct coz_link){ .parent = other }, 3);
	}
	end(&history);
	ASSERT_SHARE(history, PATH_THROUGHPUT, COZ_WAIT_NONE, FIRST, 1);
	g_assert_cmpfloat_with_epsilon(total(&history, PATH_THROUGHPUT), 3970 * MS, 30 * MS);
	g_assert_cmpfloat_with_epsilon(history.locked_ns, 2975 * MS, 25 * MS);
	g_assert_cmpfloat_with_epsilon(history.under_ns[FIRST], 2975 * MS, 25 * MS);
	g_assert_cmpfloat(history.under_ns[SECOND], ==, 0);
}

static void test_independent_threads_count_by_their_visits(void)
{
	uint64_t fast = 0, slow = 0;
	struct history history;

	begin(&history);
	for (int i = 0; i < 3000; i++) {
		fast = work(&history, fast, FIRST, 1);
		slow = sample(&history, slow, SECOND);
		visit(&history, fast, 3);
		visit(&history, slow, 1);
	}
	end(&history);
	ASSERT_SHARE(history, PATH_THROUGHPUT, COZ_WAIT_NONE, FIRST, 0.75);
}

static void test_a_detour_lasts_only_as_long_as_its_wait(void)
{
	uint64_t worker = 0, background = 0;
	struct history history;

	begin(&history);
	for (int i = 1; i <= 4000; i++) {
		pass(&history, MS);
		background = sample(&history, background, SECOND);
		if (i % 100 > 0 && i % 100 <= 95)
			worker = sample(&history, worker, FIRST);
		if (i % 100 == 0)
			worker = wait_for_lock(&history, (struct coz_link){ .parent = worker,
									    .cause = background }, 5);
		visit(&history, worker, 1);
	}
	end(&history);
	ASSERT_SHARE(history, PATH_THROUGHPUT, COZ_WAIT_NONE, SECOND, 0.05);
}

static void test_time_among_pauses_is_left_out(void)
{
	struct history history;
	uint64_t head = 0;

	begin(&history);
	for (int i = 0; i < 2000; i++) {
		history.flags = i / 50 % 2 ? COZ_SAMPLE_DISTORTED : 0;
		head = work(&history, head, history.flags ? SECOND : FIRST, 2);
		visit(&history, head, 1);
	}
	end(&history);
	ASSERT_SHARE(history, PATH_THROUGHPUT, COZ_WAIT_NONE, FIRST, 1);
	g_assert_cmpfloat_with_epsilon(total(&history, PATH_THROUGHPUT), 1950 * MS, 50 * MS);
}

static void test_the_backlog_after_pauses_is_left_out(void)
{
	struct coz_link timer = { .type = COZ_TYPE_WAIT, .wait = COZ_WAIT_TIMER };
	struct history history;
	uint64_t head = 0;

	begin(&history);
	for (int i = 0; i < 3000; i++) {
		history.flags = i / 50 % 3 == 1 ? COZ_SAMPLE_DISTORTED : 0;
		timer.parent = head;
		timer.began = history.now;
		pass(&history, i / 50 % 3 ? 0 : 3 * MS);
		head = i / 50 % 3 ? work(&history, head, SECOND, 1) : add(&history, timer, FIRST, 0);
		visit(&history, head, 1);
	}
	end(&history);
	ASSERT_SHARE(history, PATH_THROUGHPUT, COZ_WAIT_TIMER, FIRST, 1);
}

static void test_a_wait_gets_a_stack_that_comes_a_second_late(void)
{
	struct history history;
	uint64_t head = 0;

	begin(&history);
	for (int i = 0; i < 10; i++) {
		struct coz_link wait = { .type = COZ_TYPE_WAIT, .wait = COZ_WAIT_DISK };

		wait.stack = steps_id_at(history.now + MS);
		for (int j = 0; j < 10; j++) {
			wait.parent = head;
			wait.began = history.now;
			pass(&history, 100 * MS);
			head = add(&history, wait, PROCESS, 0);
			visit(&history, head, 1);
		}
		add(&history, (struct coz_link){ .id = wait.stack, .type = COZ_TYPE_STACK }, FIRST, 0);
	}
	end(&history);
	ASSERT_SHARE(history, PATH_THROUGHPUT, COZ_WAIT_DISK, FIRST, 1);
	g_assert_cmpfloat(history.waited_ns[FIRST], ==, 10000 * MS);
	g_assert_cmpuint(rhythm_long_wait_ns(&history.rhythm), >=, 100 * MS);
	g_assert_cmpuint(rhythm_long_wait_ns(&history.rhythm), <=, 200 * MS);
}

static void test_a_throttled_period_is_shared_among_all_that_ran(void)
{
	struct coz_link throttle = { .type = COZ_TYPE_WAIT, .wait = COZ_WAIT_THROTTLED };
	struct history history;
	uint64_t head = 0;

	begin(&history);
	for (int i = 0; i < 200; i++) {
		history.quota = OWN_QUOTA;
		for (int ms = 0; ms < 10; ms++) {
			head = work(&history, head, FIRST, 1);
			sample(&history, 0, SECOND);
			visit(&history, head, 1);
		}
		history.quota = i % 2 ? OTHER_QUOTA : COZ_QUOTA_NONE;
		sample(&history, 0, THIRD);
		throttle.began = history.now;
		pass(&history, 20 * MS);
		history.quota = OTHER_QUOTA;
		throttle.parent = 0;
		add(&history, throttle, PROCESS, 0);
		pass(&history, 20 * MS);
		history.quota = OWN_QUOTA;
		throttle.parent = head;
		head = add(&history, throttle, PROCESS, 0);
	}
	end(&history);
	ASSERT_SHARE(history, PATH_THROUGHPUT, COZ_WAIT_NONE, SECOND, 0.1);
	ASSERT_SHARE(history, PATH_THROUGHPUT, COZ_WAIT_THROTTLED, SECOND, 0.4);
	ASSERT_SHARE(history, PATH_THROUGHPUT, COZ_WAIT_THROTTLED, THIRD, 0);
	g_assert_cmpuint(rhythm_quota_period_ns(&history.rhythm, OWN_QUOTA), ==, 50 * MS);
	g_assert_cmpuint(history.rhythm.quota, ==, OWN_QUOTA);
	g_assert_cmphex(rhythm_critical_quotas(&history.rhythm), ==, 1 << OWN_QUOTA);

	/* A rest says nothing of the quota, but a second of samples does. */
	history.now += 10 * NS_PER_SECOND;
	rhythm_note_sample(&history.rhythm, history.now);
	g_assert_true(rhythm_is_throttled(&history.rhythm));
	for (int ms = 0; ms < 1000; ms++)
		rhythm_note_sample(&history.rhythm, history.now + ms * MS);
	g_assert_false(rhythm_is_throttled(&history.rhythm));
	g_assert_cmphex(rhythm_critical_quotas(&history.rhythm), ==, 0);
}

static void test_requests_have_paths_of_their_own(void)
{
	struct history history;
	uint64_t head = 0;

	begin(&history);
	for (int i = 1; i <= 2000; i++) {
		struct coz_link link = { .visits = 1, .type = COZ_TYPE_VISIT };

		head = work(&history, head, THIRD, 1);
		link.began = history.now;
		head = work(&history, work(&history, head, FIRST, 1), SECOND, i % 50 ? 0 : 9);
		link.parent = head;
		add(&history, link, 0, 0);
		link.type = COZ_TYPE_REQUEST;
		add(&history, link, 0, 0);
	}
	end(&history);
	ASSERT_SHARE(history, PATH_THROUGHPUT, COZ_WAIT_NONE, THIRD, 50.0 / 109);
	ASSERT_SHARE(history, PATH_REQUESTS, COZ_WAIT_NONE, SECOND, 9.0 / 59);
	ASSERT_SHARE(history, PATH_SLOWEST, COZ_WAIT_NONE, SECOND, 0.9);
}

/* Lost samples, and links that point anywhere, may lose time but can't make any. */
static void test_any_links_count_no_more_than_has_passed(void)
{
	for (uint32_t seed = 0; seed < 20; seed++) {
		g_autoptr(GRand) random = g_rand_new_with_seed(seed);
		uint64_t heads[4] = { 0 };
		struct history history;

		begin(&history);
		for (int i = 0; i < 2000; i++) {
			uint64_t parent = heads[g_rand_int_range(random, 0, 4)];

			if (!g_rand_int_range(random, 0, 200))
				parent = steps_id_at(history.now + g_rand_int_range(random, 0, 3) * MS) + 1;
			parent = work(&history, parent, FIRST, 1);
			heads[g_rand_int_range(random, 0, 4)] = parent;
			if (g_rand_boolean(random))
				visit(&history, parent, g_rand_int_range(random, 1, 9));
		}
		end(&history);
		g_assert_cmpfloat(total(&history, PATH_THROUGHPUT), >, 0);
		g_assert_cmpfloat(total(&history, PATH_THROUGHPUT), <=, 2000 * MS);
	}
}

/* In each millisecond, thread N runs the stack that @script gives it. Thread 0 makes the visits. */
static void run_threads(struct history *history, int nr_threads, int visit_ms,
			uint32_t (*script)(int thread, int ms, GRand *random))
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	uint64_t heads[4] = { 0 };

	begin(history);
	for (int ms = 0; ms < 20000; ms++) {
		pass(history, MS);
		for (int i = 0; i < nr_threads; i++) {
			history->tid = (i + ms) % nr_threads;
			heads[history->tid] = sample(history, heads[history->tid],
						     script(history->tid, ms, random));
		}
		if (ms % visit_ms == visit_ms - 1)
			visit(history, heads[0], 1);
	}
	end(history);
	g_assert_cmpfloat_with_epsilon(total(history, PATH_THROUGHPUT), 20000 * MS, 200 * MS);
}

static uint32_t meet_at_barrier(int thread, int ms, GRand *random G_GNUC_UNUSED)
{
	return thread ? SECOND : ms % 8 < 5 ? FIRST : SPIN;
}

static void test_a_spinner_takes_the_path_of_the_slower_thread(void)
{
	struct history history;

	run_threads(&history, 2, 8, meet_at_barrier);
	ASSERT_SHARE(history, PATH_THROUGHPUT, COZ_WAIT_NONE, SECOND, 1);
}

static uint32_t take_turns(int thread, int ms, GRand *random G_GNUC_UNUSED)
{
	if (thread == 2)
		return THIRD;
	return (ms % 10 < 3) == !thread ? FIRST + thread : SPIN;
}

static void test_spinners_do_not_wait_for_a_background_loop(void)
{
	struct history history;

	run_threads(&history, 3, 10, take_turns);
	ASSERT_SHARE(history, PATH_THROUGHPUT, COZ_WAIT_NONE, FIRST, 0.3);
	ASSERT_SHARE(history, PATH_THROUGHPUT, COZ_WAIT_NONE, SECOND, 0.7);
}

static uint32_t take_quick_turns(int thread, int ms G_GNUC_UNUSED, GRand *random)
{
	static bool is_first;
	static int decided = -1;

	if (ms != decided)
		is_first = g_rand_double(random) < 0.3;
	decided = ms;
	return is_first == !thread ? FIRST + thread : SPIN;
}

static void test_turns_may_be_shorter_than_samples(void)
{
	struct history history;

	run_threads(&history, 2, 1, take_quick_turns);
	ASSERT_SHARE(history, PATH_THROUGHPUT, COZ_WAIT_NONE, FIRST, 0.3);
	ASSERT_SHARE(history, PATH_THROUGHPUT, COZ_WAIT_NONE, SECOND, 0.7);
}

static uint32_t take_turns_unseen(int thread, int ms G_GNUC_UNUSED, GRand *random)
{
	return g_rand_double(random) < (thread ? 0.7 : 0.3) ? FIRST + thread : SPIN;
}

/* Each CPU is sampled at its own moments, so both threads often seem to spin at once. */
static void test_samples_need_not_show_the_turns(void)
{
	struct history history;

	run_threads(&history, 2, 1, take_turns_unseen);
	g_assert_cmpfloat(history.ns[PATH_THROUGHPUT][COZ_WAIT_NONE][SPIN], <, 1000 * MS);
	g_assert_cmpfloat_with_epsilon(history.ns[PATH_THROUGHPUT][COZ_WAIT_NONE][SECOND], 14000 * MS,
				       3000 * MS);
}

static uint32_t seldom_spin(int thread, int ms, GRand *random G_GNUC_UNUSED)
{
	return thread ? SECOND : ms % 50 ? FIRST : SPIN;
}

static void test_a_rare_spin_is_only_a_detour(void)
{
	struct history history;

	run_threads(&history, 2, 1, seldom_spin);
	ASSERT_SHARE(history, PATH_THROUGHPUT, COZ_WAIT_NONE, SECOND, 0.02);
}

static uint32_t poll_for_requests(int thread, int ms, GRand *random G_GNUC_UNUSED)
{
	return ms % 10 < 2 ? FIRST + thread : SPIN;
}

static void test_a_spin_while_nobody_works_is_for_the_outside(void)
{
	struct history history;

	run_threads(&history, 2, 10, poll_for_requests);
	ASSERT_SHARE(history, PATH_THROUGHPUT, COZ_WAIT_NONE, SPIN, 0.8);
}

/* Every 20 ms the monitor ends a sleep, and wakes a thread that goes on with the work. */
static void test_the_path_bypasses_a_monitor(void)
{
	enum { WORKER = 1, MONITOR };
	uint64_t head = 0, monitor = 0;
	struct history history;

	begin(&history);
	for (int i = 0; i < 200; i++) {
		history.tid = WORKER;
		head = work(&history, work(&history, head, FIRST, 15), SECOND, 5);
		visit(&history, head, 1);
		history.tid = MONITOR;
		monitor = add(&history, (struct coz_link){ .parent = monitor, .type = COZ_TYPE_WAIT,
							   .wait = COZ_WAIT_TIMER,
							   .began = history.now - 20 * MS }, THIRD, 0);
		path_finder_note_monitor(history.finder, MONITOR);
		head = monitor;
	}
	end(&history);
	ASSERT_SHARE(history, PATH_THROUGHPUT, COZ_WAIT_TIMER, THIRD, 0);
	ASSERT_SHARE(history, PATH_THROUGHPUT, COZ_WAIT_NONE, FIRST, 0.75);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/path/lock", test_work_outside_a_saturated_lock_is_off_the_path);
	g_test_add_func("/path/independent", test_independent_threads_count_by_their_visits);
	g_test_add_func("/path/detour", test_a_detour_lasts_only_as_long_as_its_wait);
	g_test_add_func("/path/pauses", test_time_among_pauses_is_left_out);
	g_test_add_func("/path/backlog", test_the_backlog_after_pauses_is_left_out);
	g_test_add_func("/path/late-stack", test_a_wait_gets_a_stack_that_comes_a_second_late);
	g_test_add_func("/path/quota", test_a_throttled_period_is_shared_among_all_that_ran);
	g_test_add_func("/path/requests", test_requests_have_paths_of_their_own);
	g_test_add_func("/path/any-links", test_any_links_count_no_more_than_has_passed);
	g_test_add_func("/path/spin/barrier", test_a_spinner_takes_the_path_of_the_slower_thread);
	g_test_add_func("/path/spin/background", test_spinners_do_not_wait_for_a_background_loop);
	g_test_add_func("/path/spin/quick-turns", test_turns_may_be_shorter_than_samples);
	g_test_add_func("/path/spin/unseen-turns", test_samples_need_not_show_the_turns);
	g_test_add_func("/path/spin/rare", test_a_rare_spin_is_only_a_detour);
	g_test_add_func("/path/spin/outside", test_a_spin_while_nobody_works_is_for_the_outside);
	g_test_add_func("/path/monitor", test_the_path_bypasses_a_monitor);
	return g_test_run();
}
