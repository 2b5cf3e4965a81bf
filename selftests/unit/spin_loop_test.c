// SPDX-License-Identifier: GPL-2.0
/* A target whose samples are all in spin loops is a spin-wait, whatever its experiments show. */
#include "plan/checks.h"
#include "spelled_stack.h"

#define WINDOWS	64

struct scene {
	struct call_tree *tree;
	struct checks *checks;
	struct target line;
};

static void add_samples(struct scene *scene, const char *stack, uint64_t samples)
{
	call_tree_add_count(scene->tree, (struct call_count){ spelled_stack(scene->tree, stack), 1,
							      samples, samples * NS_PER_MS });
}

static void set_up(struct scene *scene, const void *unused)
{
	struct frame frame;
	uint32_t node;

	(void)unused;
	scene->tree = call_tree_new();
	node = spelled_stack(scene->tree, "main:1 lock:5");
	frame = call_tree_frame(scene->tree, call_tree_nodes(scene->tree)[node].frame);
	scene->line = frame_line(&frame);
	scene->checks = checks_new();
	checks_watch(scene->checks, scene->tree);
	checks_meet_point(scene->checks, 1);
	checks_name_point(scene->checks, 0, "tick");
	checks_name_point(scene->checks, 1, "tock");
}

static void tear_down(struct scene *scene, const void *unused)
{
	(void)unused;
	checks_free(scene->checks);
	call_tree_free(scene->tree);
}

/* How often the line is announced as a spin-wait, in baselines, which by themselves can't show it. */
static unsigned int weigh(struct scene *scene, unsigned int windows)
{
	struct window window = { .choice.target = &scene->line };
	struct coz_result result = {
		.real_ns = 100 * NS_PER_MS,
		.tally = { .selected_ns = 50 * NS_PER_MS, .selected_samples = 50,
			   .visits = { 100, 100 } },
	};
	unsigned int found = 0;

	while (windows--)
		found += checks_weigh_target(scene->checks, &window, &result, false);
	return found;
}

static void assert_is_no_spin_wait(struct scene *scene)
{
	g_assert_cmpuint(weigh(scene, WINDOWS), ==, 0);
	g_assert_false(checks_is_spin_wait(scene->checks, &scene->line));
}

static void test_a_spin_loop_is_announced_soon_and_once(struct scene *scene, const void *unused)
{
	(void)unused;
	add_samples(scene, "main:1 lock:5 wait:spin", 1000);
	add_samples(scene, "main:1 lock:5", 2);
	add_samples(scene, "main:2 work:9", 5000);
	g_assert_cmpuint(weigh(scene, 2), ==, 1);
	g_assert_cmpuint(weigh(scene, WINDOWS), ==, 0);
	g_assert_true(checks_is_spin_wait(scene->checks, &scene->line));
}

static void test_a_line_that_also_works_is_none(struct scene *scene, const void *unused)
{
	(void)unused;
	add_samples(scene, "main:1 lock:5 wait:spin", 1000);
	add_samples(scene, "main:1 lock:5 work:9", 250);
	assert_is_no_spin_wait(scene);
}

static void test_a_line_beside_a_spin_loop_is_none(struct scene *scene, const void *unused)
{
	(void)unused;
	add_samples(scene, "main:1 lock:5", 1000);
	add_samples(scene, "main:1 lock:6 wait:spin", 1000);
	assert_is_no_spin_wait(scene);
}

static void test_the_verdict_waits_for_enough_samples(struct scene *scene, const void *unused)
{
	(void)unused;
	add_samples(scene, "main:1 lock:5 wait:spin", 5);
	assert_is_no_spin_wait(scene);
	add_samples(scene, "main:1 lock:5 wait:spin", 1000);
	g_assert_cmpuint(weigh(scene, WINDOWS), ==, 1);
}

static void add_test(const char *path, void (*test)(struct scene *, const void *))
{
	g_test_add(path, struct scene, NULL, set_up, test, tear_down);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	add_test("/spin-loop/found", test_a_spin_loop_is_announced_soon_and_once);
	add_test("/spin-loop/also-works", test_a_line_that_also_works_is_none);
	add_test("/spin-loop/beside", test_a_line_beside_a_spin_loop_is_none);
	add_test("/spin-loop/few-samples", test_the_verdict_waits_for_enough_samples);
	return g_test_run();
}
