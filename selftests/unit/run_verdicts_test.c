// SPDX-License-Identifier: GPL-2.0
/* What a run found holds for that run alone, and end-to-end runs of different builds stay apart. */
#include <string.h>

#include "analysis/attribution.h"
#include "profile/reader.h"
#include "profile/writer.h"

#define EXPERIMENTS 4

static const char *const served[] = { "served", NULL };
static const struct target line = { .kind = TARGET_LINE, .name = "main.c", .line = 7 };

struct script {
	bool checks_rates;
	bool end_to_end;
	bool is_killed;
	const char *point;			/* "served" by default */
	const char *late_point;			/* also visited, once the verdicts are out */
	unsigned int experiments;		/* EXPERIMENTS by default */
	struct profile_verdicts verdicts;	/* with the second experiment */
	struct profile_object program;
	struct profile_object library;
	struct target selected;			/* @line by default */
};

static void append(const GString *records, void *text)
{
	g_string_append(text, records->str);
}

static void write_run(GString *text, struct script script)
{
	struct profile_writer *writer = profile_writer_to_sink(append, text);
	json_auto_t *settings = json_pack("{sb}", "end_to_end", script.end_to_end);
	struct profile_throughput points[] = { { script.point ?: *served, 10 },
					       { script.late_point, 10 } };
	struct profile_latency latency = { points->name, 10, 10, .flight_ns = 500 };

	g_assert_true(profile_write_startup(writer, &(struct profile_startup){
		.command = served, .settings = settings, .checks_rates = script.checks_rates,
		.objects = &script.program, .nr_objects = !!script.program.path }, NULL));
	for (unsigned int i = 0; i < (script.experiments ?: EXPERIMENTS); i++)
		g_assert_true(profile_write_experiment(writer, &(struct profile_experiment){
			.selected = script.selected.name ? script.selected : line,
			.virtual_speedup = i % 2 * 0.5, .duration_ns = 1000,
			.points = points, .nr_points = 1 + (script.late_point && i > 1),
			.latencies = &latency, .nr_latencies = 1,
			.verdicts = i == 1 ? script.verdicts : (struct profile_verdicts){ 0 } }, NULL));
	if (!script.is_killed)
		g_assert_true(profile_write_ending(writer, &(struct profile_ending){
			.duration_ns = 1, .verdicts = script.verdicts,
			.objects = &script.library, .nr_objects = !!script.library.path }, NULL));
	g_assert_true(profile_writer_close(writer, NULL));
}

static struct profile *profile_of(const struct script *scripts, size_t count)
{
	g_autoptr(GString) text = g_string_new(NULL);
	struct profile *profile = profile_new();
	FILE *stream;

	for (size_t i = 0; i < count; i++)
		write_run(text, scripts[i]);
	stream = fmemopen(text->str, text->len, "r");
	g_assert_true(profile_read_stream(profile, stream, "runs", NULL));
	fclose(stream);
	return profile;
}

#define PROFILE(...) profile_of((struct script[]){ __VA_ARGS__ }, \
				G_N_ELEMENTS(((struct script[]){ __VA_ARGS__ })))

static bool has_note(const struct profile *profile, const char *part)
{
	for (unsigned int i = 0; i < profile->notes->len; i++)
		if (strstr(profile->notes->pdata[i], part))
			return true;
	return false;
}

/* Frees @profile, like the other questions. */
static bool is_unchecked(struct profile *profile)
{
	bool unchecked = profile_rate_is_unchecked(profile, 0);

	profile_free(profile);
	return unchecked;
}

static void test_a_rate_is_unchecked_until_a_run_says(void)
{
	const struct script silent = { .checks_rates = true };
	struct script cleared = { true, .is_killed = true, .verdicts.not_rate_limited = served };
	const struct script limited = { true, .verdicts.rate_limited = served };

	g_assert_true(is_unchecked(PROFILE(silent)));
	g_assert_false(is_unchecked(PROFILE(cleared)));
	g_assert_false(is_unchecked(PROFILE(limited)));
	g_assert_false(is_unchecked(PROFILE({ .checks_rates = false })));
	g_assert_false(is_unchecked(PROFILE({ true, .end_to_end = true })));
	g_assert_true(is_unchecked(PROFILE(limited, silent)));
	g_assert_true(is_unchecked(PROFILE(cleared, silent)));
	cleared.experiments = 10 * EXPERIMENTS;
	g_assert_false(is_unchecked(PROFILE(cleared, silent)));
}

static void test_a_limit_overrules_its_ruling_out(void)
{
	struct profile *profile = PROFILE({ true, .verdicts = { served, .not_rate_limited = served } });

	g_assert_cmpuint(profile->limited_runs[0], ==, 1);
	g_assert_cmpuint(profile_visits(profile, profile_experiment(profile, 0), 0), ==, 0);
	profile_free(profile);
}

static void test_an_untrusted_latency_is_left_out_of_its_run(void)
{
	static const char *const reasons[] = { "some ends are missing. Name them all." };
	const struct script untrusted = {
		.is_killed = true,
		.verdicts = { .untrusted_latencies = served, .untrusted_reasons = reasons },
	};
	struct profile *profile = PROFILE(untrusted, { .checks_rates = false });

	for (unsigned int i = 0; i < 2 * EXPERIMENTS; i++) {
		const struct experiment *experiment = profile_experiment(profile, i);

		g_assert_cmpint(!profile_latency(profile, experiment, 0), ==, i < EXPERIMENTS);
		g_assert_cmpuint(profile_visits(profile, experiment, 0), ==, 10);
	}
	g_assert_true(has_note(profile, "latency of served can't be trusted"));
	g_assert_true(has_note(profile, *reasons));
	profile_free(profile);
}

/* A bit for each point. */
static unsigned int waits_for(struct profile *profile)
{
	struct attributions *all = attributions_new(profile);
	const struct attribution *code = attributions_of(all, profile_target_number(profile, &line));
	unsigned int points = 0;

	for (uint32_t point = 0; point < profile->points->len; point++)
		points |= attribution_is_waiting(code, point) << point;
	attributions_free(all);
	profile_free(profile);
	return points;
}

static void test_a_spin_wait_holds_for_its_run_and_points(void)
{
	const struct script spins = { .verdicts = { .spin_waits = &line, .nr_spin_waits = 1 } };
	const struct script works = { .checks_rates = false };
	struct script late = spins, elsewhere = { .selected = line };
	struct profile *mixed = PROFILE(spins, works);

	late.late_point = "late";
	elsewhere.selected.line++;
	g_assert_cmpuint(waits_for(PROFILE(spins)), ==, 1);
	g_assert_cmpuint(waits_for(PROFILE(spins, spins)), ==, 1);
	g_assert_cmpuint(waits_for(PROFILE(spins, elsewhere)), ==, 1);
	g_assert_cmpuint(waits_for(PROFILE(works, spins)), ==, 0);
	g_assert_cmpuint(waits_for(PROFILE(spins, { .point = "other" })), ==, 1);
	g_assert_cmpuint(waits_for(PROFILE(late)), ==, 1);

	for (unsigned int i = 0; i < 2 * EXPERIMENTS; i++)
		g_assert_cmpint(profile_was_waiting(mixed, profile_experiment(mixed, i), 0), ==,
				i < EXPERIMENTS);
	g_assert_true(has_note(mixed, "main.c:7 was a spin-wait in only some runs"));
	g_assert_cmpuint(waits_for(mixed), ==, 0);
}

/* A digit for each run. */
static void check_cohorts(struct profile *profile, const char *expected, const char *rebuilt)
{
	for (unsigned int i = 0; i < profile->runs->len; i++)
		g_assert_cmpuint(profile_run(profile, i)->cohort, ==, expected[i] - '0');
	g_assert_cmpint(has_note(profile, rebuilt ?: "different builds"), ==, !!rebuilt);
	profile_free(profile);
}

static struct script built(const char *program, const char *library)
{
	return (struct script){ .end_to_end = true, .program = { "/bin/sort", program },
				.library = { "/lib/libz.so", library } };
}

static struct script trying(struct script script, const char *object, const char *build_id,
			    const char *checksum)
{
	script.selected = (struct target){ TARGET_LINE, 7, "main.c", object, build_id, checksum };
	return script;
}

static void test_builds_have_baselines_of_their_own(void)
{
	const struct script a = built("aa", "11"), b = built("bb", "11"), plain = built(NULL, NULL);
	const struct script relinked = built("aa", "22");

	check_cohorts(PROFILE(a, a), "00", NULL);
	check_cohorts(PROFILE(a, b, a, b), "0101", "different builds of sort");
	check_cohorts(PROFILE(trying(plain, "/bin/sort", NULL, "c1"),
			      trying(plain, "/bin/sort", NULL, "c2"),
			      trying(plain, "/bin/sort", NULL, "c1")), "010", "builds of sort");

	/* A library counts only if it is in scope, as one run or the other shows. */
	check_cohorts(PROFILE(a, relinked), "00", NULL);
	check_cohorts(PROFILE(a, trying(relinked, "/lib/libz.so", "22", NULL), relinked), "011",
		      "builds of libz.so");
	check_cohorts(PROFILE(trying(a, "/lib/libz.so", "11", NULL), built("aa", NULL)), "00", NULL);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/verdicts/unchecked", test_a_rate_is_unchecked_until_a_run_says);
	g_test_add_func("/verdicts/overruled", test_a_limit_overrules_its_ruling_out);
	g_test_add_func("/verdicts/latency", test_an_untrusted_latency_is_left_out_of_its_run);
	g_test_add_func("/verdicts/spin-wait", test_a_spin_wait_holds_for_its_run_and_points);
	g_test_add_func("/verdicts/builds", test_builds_have_baselines_of_their_own);
	return g_test_run();
}
