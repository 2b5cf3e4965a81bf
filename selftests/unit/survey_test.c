// SPDX-License-Identifier: GPL-2.0
#include "discover/survey_rank.h"

static struct point_candidate *add(GPtrArray *candidates, enum candidate_kind kind,
				   const char *name, double rate, double promise)
{
	struct point_candidate *candidate = point_candidates_add(candidates, kind, name, name);

	candidate->rate = rate;
	candidate->promise = promise;
	candidate->steadiness = 1;
	return candidate;
}

static void check_shortlist(GPtrArray *candidates, const char *expected)
{
	g_autoptr(GString) names = g_string_new(NULL);

	point_candidates_shortlist(candidates);
	for (unsigned int i = 0; i < candidates->len; i++)
		g_string_append_printf(names, "%s%s", i ? " " : "",
				       ((struct point_candidate *)candidates->pdata[i])->name);
	g_assert_cmpstr(names->str, ==, expected);
}

static void test_rates(void)
{
	g_autoptr(GPtrArray) candidates = point_candidates_new();

	add(candidates, CANDIDATE_FUNCTION, "main", 0, 1);
	add(candidates, CANDIDATE_FUNCTION, "hash", 2e6, 1);
	add(candidates, CANDIDATE_USDT, "checkpoint", 1, 1);
	add(candidates, CANDIDATE_FUNCTION, "parse", 90000, 1);
	add(candidates, CANDIDATE_SYSCALL, "write", 500, 1);
	add(candidates, CANDIDATE_MARK, "item", 5e6, 0);
	check_shortlist(candidates, "item write parse checkpoint");
}

static void test_cover_and_steadiness(void)
{
	g_autoptr(GPtrArray) candidates = point_candidates_new();

	add(candidates, CANDIDATE_FUNCTION, "bursty", 1000, 0.9)->steadiness = 0.125;
	add(candidates, CANDIDATE_FUNCTION, "helper", 1000, 0.1);
	add(candidates, CANDIDATE_FUNCTION, "serve", 100, 0.9);
	check_shortlist(candidates, "serve helper bursty");
}

/* An event loop holds all the time, at a handier rate, but its turns are no unit of work. */
static void test_the_rate_of_replies(void)
{
	g_autoptr(GPtrArray) candidates = point_candidates_new();

	add(candidates, CANDIDATE_FUNCTION, "turn", 1000, 1);
	add(candidates, CANDIDATE_FUNCTION, "flush", 50000, 0.5);
	add(candidates, CANDIDATE_FUNCTION, "command", 50000, 0.1)->aptness = 1;
	add(candidates, CANDIDATE_FUNCTION, "extension", 50000, 1)->is_hosted = true;
	add(candidates, CANDIDATE_SYSCALL, "write", 50000, 1)->is_reply = true;
	add(candidates, CANDIDATE_SYSCALL, "read", 50000, 0);
	check_shortlist(candidates, "command flush turn write read extension");
}

static void test_steadiness(void)
{
	g_assert_cmpfloat(candidate_steadiness((uint64_t[]){ 9, 11, 10, 8 }, 4), ==, 1);
	g_assert_cmpfloat(candidate_steadiness((uint64_t[]){ 0, 40, 1, 0 }, 4), ==, 0.25);
	g_assert_cmpfloat(candidate_steadiness((uint64_t[]){ 0, 0 }, 2), ==, 0);
}

static void test_kinds_keep_their_order_at_good_rates(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (int round = 0; round < 500; round++) {
		g_autoptr(GPtrArray) candidates = point_candidates_new();
		unsigned int offered[CANDIDATE_KINDS] = { 0 }, next = 0;

		for (int i = 0; i < round % 40; i++) {
			enum candidate_kind kind = g_rand_int_range(random, 0, CANDIDATE_KINDS);

			offered[kind]++;
			add(candidates, kind, "any",
			    g_rand_double_range(random, CANDIDATE_LOW_RATE, CANDIDATE_HIGH_RATE),
			    g_rand_double(random));
		}
		point_candidates_shortlist(candidates);
		for (enum candidate_kind kind = 0; kind < CANDIDATE_KINDS; kind++) {
			unsigned int end = next + MIN(offered[kind], SHORTLIST_MAX_OF_KIND);

			for (; next < MIN(end, SHORTLIST_MAX); next++) {
				const struct point_candidate *candidate = candidates->pdata[next];

				g_assert_cmpint(candidate->kind, ==, kind);
			}
		}
		g_assert_cmpuint(candidates->len, ==, next);
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/survey/rates", test_rates);
	g_test_add_func("/survey/cover-and-steadiness", test_cover_and_steadiness);
	g_test_add_func("/survey/replies", test_the_rate_of_replies);
	g_test_add_func("/survey/steadiness", test_steadiness);
	g_test_add_func("/survey/kinds", test_kinds_keep_their_order_at_good_rates);
	return g_test_run();
}
