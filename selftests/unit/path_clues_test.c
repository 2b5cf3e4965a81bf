// SPDX-License-Identifier: GPL-2.0
/* The critical path rules rate limits out, and keeps a worker from being called a spin-wait. */
#include "plan/checks.h"
#include "spelled_stack.h"

#define POINT "tick"

static void add_path(struct call_tree *tree, const char *point, const char *stack, uint64_t ms)
{
	struct paths *paths = call_tree_paths(tree);

	paths_add_count(paths, (struct path_count){
		.path = paths_add(paths, (struct path){ point, PATH_THROUGHPUT }),
		.node = spelled_stack(tree, stack), .ns = ms * NS_PER_MS });
}

static void add_time(struct call_tree *tree, uint32_t thread, const char *stack, uint64_t ms)
{
	call_tree_add_count(tree, (struct call_count){ spelled_stack(tree, stack), thread, ms,
						       ms * NS_PER_MS });
}

static struct checks *checks_of(const struct call_tree *tree)
{
	struct checks *checks = checks_new();

	checks_watch(checks, tree);
	checks_meet_point(checks, 0);
	checks_name_point(checks, 0, POINT);
	return checks;
}

/* The path is half work, and half @stack. Another point waits for a timer. */
static bool path_rules_limit_out(const char *stack, uint64_t ms)
{
	struct call_tree *tree = call_tree_new();
	struct checks *checks = checks_of(tree);
	bool ruled_out;

	add_path(tree, "other", "main:9 wait:timer", ms);
	add_path(tree, POINT, "main:1 work:2", ms / 2);
	add_path(tree, POINT, stack, ms / 2);
	checks_weigh_paths(checks, false);
	ruled_out = checks_take_verdict(checks, 0) == LOAD_NOT_LIMITED;
	g_assert_cmpint(checks_take_verdict(checks, 0), ==, LOAD_UNCHECKED);
	checks_free(checks);
	call_tree_free(tree);
	return ruled_out;
}

static void test_only_a_path_with_no_timetable_rules_a_limit_out(void)
{
	static const char *const own[] = {
		"main:3", "main:3 wait:disk", "main:3 wait:cpu", "main:3 wait:throttled",
	};
	static const char *const paced[] = {
		"main:3 wait:timer", "main:3 wait:idle", "main:3 wait:network", "main:3 wait:other",
		"main:3 __clock_gettime:5 _read_counter:6", "main:3 syscall:epoll_wait",
	};

	for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
		g_assert_true(path_rules_limit_out(own[i], 1000));
	for (size_t i = 0; i < G_N_ELEMENTS(paced); i++)
		g_assert_false(path_rules_limit_out(paced[i], 1000));
	g_assert_false(path_rules_limit_out(*own, 20));
}

/* One thread has @thread_percent of its time in the line. Its time per visit grows as a wait's. */
static bool is_called_spin_wait(unsigned int path_percent, unsigned int thread_percent)
{
	struct call_tree *tree = call_tree_new();
	uint32_t node = spelled_stack(tree, "loop:5");
	struct frame frame = call_tree_frame(tree, call_tree_nodes(tree)[node].frame);
	struct target line = frame_line(&frame);
	struct checks *checks = checks_of(tree);
	unsigned int found = 0;

	add_path(tree, POINT, "loop:5", 10 * path_percent);
	add_path(tree, POINT, "main:1", 1000 - 10 * path_percent);
	add_time(tree, 1, "main:1", 1000);
	add_time(tree, 2, "loop:5", 10 * thread_percent);
	add_time(tree, 2, "loop:6", 1000 - 10 * thread_percent);
	for (unsigned int i = 0; i < 60; i++) {
		struct window window = { .choice = { &line, .speedup = i % 3 ? 50 : 0 } };
		struct coz_result result = {
			.real_ns = 100 * NS_PER_MS,
			.tally = { .selected_ns = thread_percent * NS_PER_MS,
				   .selected_samples = thread_percent,
				   .visits = { window.choice.speedup ? 58 : 100 } },
		};

		found += checks_weigh_target(checks, &window, &result, false);
	}
	g_assert_cmpuint(found, ==, checks_is_spin_wait(checks, &line));
	checks_free(checks);
	call_tree_free(tree);
	return found;
}

static void test_a_worker_with_few_of_the_visits_is_no_spin_wait(void)
{
	g_assert_false(is_called_spin_wait(20, 100));
	g_assert_false(is_called_spin_wait(3, 100));
	/* A background loop, and a poll by the thread that makes the visits. */
	g_assert_true(is_called_spin_wait(0, 100));
	g_assert_true(is_called_spin_wait(80, 80));
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/clues/rate-limit", test_only_a_path_with_no_timetable_rules_a_limit_out);
	g_test_add_func("/clues/spin-wait", test_a_worker_with_few_of_the_visits_is_no_spin_wait);
	return g_test_run();
}
