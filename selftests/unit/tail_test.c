// SPDX-License-Identifier: GPL-2.0
/* Which requests are taken to be long, and what windows then allow for. */
#include <glib.h>

#include "base/clock.h"
#include "plan/tail.h"

struct server {
	struct tail tail;
	struct coz_latency figures;
};

static unsigned int octave_of(uint64_t ns)
{
	return g_bit_storage(ns) - 1 - COZ_BUCKET_FIRST_OCTAVE;
}

/* Every thread serves @count requests of @ns. */
static void serve(struct server *server, uint64_t count, uint64_t ns)
{
	struct coz_spans *spans = &server->figures.spans[octave_of(ns)];

	spans->count += server->figures.threads * count;
	spans->ns += server->figures.threads * count * ns;
	server->figures.window.histogram[octave_of(ns) << COZ_BUCKET_BITS] += count;
	tail_pass_time(&server->tail, count * ns);
}

static bool end_window(struct server *server)
{
	bool is_fair = tail_note_window(&server->tail, &server->figures, true);

	memset(&server->figures.window, 0, sizeof(server->figures.window));
	return is_fair;
}

static void test_rare_long_requests_become_the_edges(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (int i = 0; i < 500; i++) {
		uint64_t long_ns = g_rand_int_range(random, 20, 900) * NS_PER_MS;
		uint64_t shorts = g_rand_int_range(random, 10, 1000);
		uint64_t threads = g_rand_int_range(random, 1, 9);
		double cycle_ns = (double)(shorts * NS_PER_MS + long_ns);
		struct server server = { .figures.threads = threads };
		struct tail_shape shape;

		if (shorts * NS_PER_MS > 10 * long_ns)
			continue;
		for (int cycle = 0; cycle < 10; cycle++) {
			serve(&server, shorts, NS_PER_MS);
			serve(&server, 1, long_ns);
			g_assert_cmpint(end_window(&server), ==, cycle > 0);
		}
		shape = tail_shape(&server.tail);
		g_assert_cmpuint(shape.rule.span_ns, >, NS_PER_MS);
		g_assert_cmpuint(shape.rule.span_ns, <=, long_ns / 2);
		g_assert_cmpuint(shape.rule.multiple, ==, threads);
		g_assert_cmpfloat(shape.rule.patience_ns, >, 2 * cycle_ns);
		g_assert_cmpfloat_with_epsilon(shape.cycle_ns, cycle_ns, cycle_ns / 100);
		g_assert_cmpint(shape.settling_ns >= long_ns, ==, threads > 1);
	}
}

static void test_others_make_no_rule(void)
{
	struct server all_long = { .figures.threads = 4 }, slight = { .figures.threads = 1 };

	serve(&all_long, 5, 2 * NS_PER_SECOND);
	g_assert_true(end_window(&all_long));
	g_assert_cmpuint(tail_shape(&all_long.tail).rule.span_ns, ==, 0);
	g_assert_cmpfloat(tail_shape(&all_long.tail).settling_ns, >=, 2 * NS_PER_SECOND);

	serve(&slight, 5000, NS_PER_MS);
	serve(&slight, 2, 50 * NS_PER_MS);
	g_assert_true(end_window(&slight));
	g_assert_cmpuint(tail_shape(&slight.tail).rule.span_ns, ==, 0);
}

static void test_a_single_stop_is_soon_forgotten(void)
{
	struct server server = { .figures.threads = 1 };

	serve(&server, 1000, NS_PER_MS);
	serve(&server, 1, 30 * NS_PER_SECOND);
	g_assert_false(end_window(&server));
	g_assert_cmpuint(tail_shape(&server.tail).rule.patience_ns, <=, 3 * NS_PER_SECOND);
	serve(&server, 6100, NS_PER_MS);
	g_assert_true(end_window(&server));
	g_assert_cmpuint(tail_shape(&server.tail).rule.span_ns, ==, 0);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/tail/edges", test_rare_long_requests_become_the_edges);
	g_test_add_func("/tail/no-rule", test_others_make_no_rule);
	g_test_add_func("/tail/one-stop", test_a_single_stop_is_soon_forgotten);
	return g_test_run();
}
