// SPDX-License-Identifier: GPL-2.0
/* The verdicts on a latency, for modelled servers whose faults are known. */
#include <glib.h>

#include "points/trust.h"

#define STEPS		40000
#define WINDOW_STEPS	500
#define SEEDS		20

/* In each step a request may begin, and each that is in flight may end. */
struct server {
	double in_flight;	/* the mean */
	double unended;		/* the share of requests whose end is not seen */
	double unbegun;
	bool is_attached;	/* in mid-flight */
	bool is_paired;
	enum doubt doubt;
};

static void see_end(struct coz_latency *figures)
{
	struct coz_request_counts *counts = &figures->session;

	counts->departures++;
	figures->window.departures++;
	counts->drains += counts->in_flight == 1;
	counts->orphans += !counts->in_flight;
	counts->in_flight -= !!counts->in_flight;
}

static enum doubt judge(const struct server *server, GRand *random)
{
	/* At the attach it has more than its mean, as it does about half the time. */
	double in_flight = server->is_attached ? (int)server->in_flight + 1 : 0;
	struct coz_latency figures = { 0 };
	struct trust trust = { 0 };
	struct coz_spans longest;

	for (int step = 1; step <= STEPS; step++) {
		if (g_rand_double(random) < server->in_flight / (server->in_flight + in_flight)) {
			bool is_seen = g_rand_double(random) >= server->unbegun;

			in_flight++;
			figures.session.arrivals += is_seen;
			figures.session.in_flight += is_seen;
		} else {
			in_flight--;
			if (g_rand_double(random) >= server->unended)
				see_end(&figures);
		}
		if (step % WINDOW_STEPS)
			continue;
		trust_note_window(&trust, &figures, server->is_paired);
		figures.window.departures = 0;
		if (!server->unended && !server->unbegun)
			g_assert_cmpint(trust_so_far(&trust), ==, DOUBT_NONE);
	}
	return trust_at_end(&trust, &longest);
}

static void test_counts(void)
{
	static const struct server servers[] = {
		{ 2, .is_attached = true, .doubt = DOUBT_NONE },
		{ 2, .unbegun = 0.01, .is_attached = true, .doubt = DOUBT_NONE },
		{ 150, .doubt = DOUBT_NONE },
		{ 150, .is_attached = true, .is_paired = true, .doubt = DOUBT_NONE },
		{ 150, .is_attached = true, .doubt = DOUBT_NEVER_DRAINED },
		{ 2, .unended = 0.2, .is_paired = true, .doubt = DOUBT_UNENDED },
		{ 2, .unended = 0.02, .doubt = DOUBT_UNENDED },
		{ 2, .unbegun = 0.2, .doubt = DOUBT_UNBEGUN },
	};
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (size_t i = 0; i < G_N_ELEMENTS(servers); i++) {
		g_test_message("server %zu", i);
		for (int seed = 0; seed < SEEDS; seed++)
			g_assert_cmpint(judge(&servers[i], random), ==, servers[i].doubt);
	}
}

static enum doubt judge_long(uint64_t served, uint32_t kept)
{
	const unsigned int short_octave = 12, long_octave = 22;
	struct coz_latency figures = { .window.departures = 1000 };
	struct trust trust = { 0 };
	struct coz_spans longest;

	figures.spans[short_octave] = (struct coz_spans){ 1000, 1000ULL << 20 };
	figures.spans[long_octave] = (struct coz_spans){ served, served << 30 };
	/* A speedup has halved them. */
	figures.window.histogram[(long_octave - 1) << COZ_BUCKET_BITS] = kept;
	trust_note_window(&trust, &figures, true);
	trust_note_kept(&trust, &figures);
	return trust_at_end(&trust, &longest);
}

static void test_long_requests(void)
{
	g_assert_cmpint(judge_long(0, 0), ==, DOUBT_NONE);
	g_assert_cmpint(judge_long(1, 0), ==, DOUBT_ONE_MISSED);
	g_assert_cmpint(judge_long(5, 2), ==, DOUBT_LONG_MISSED);
	g_assert_cmpint(judge_long(5, 3), ==, DOUBT_NONE);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/trust/counts", test_counts);
	g_test_add_func("/trust/long-requests", test_long_requests);
	return g_test_run();
}
