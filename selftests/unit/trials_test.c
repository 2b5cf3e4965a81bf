// SPDX-License-Identifier: GPL-2.0
/* What watching does to a window, from the profile's writer to the trials. */
#include "analysis/trials.h"
#include "base/clock.h"
#include "profile/reader.h"
#include "profile/writer.h"

#define VISITS		100
#define PAUSED_MS	40

struct times {
	int64_t duration_ms;
	uint64_t overhead_ms;
	bool in_lockstep;
};

#define TIMES(duration, overhead)	((struct times){ .duration_ms = duration, .overhead_ms = overhead })
#define STEPPED(duration)		((struct times){ .duration_ms = duration, .in_lockstep = true })

static void append(const GString *records, void *text)
{
	g_string_append(text, records->str);
}

static void write_window(struct profile_writer *writer, unsigned int index, double speedup,
			 struct times times)
{
	static const struct profile_throughput point = { "served", VISITS };
	uint64_t paused_ns = speedup ? PAUSED_MS * NS_PER_MS : 0;
	struct profile_experiment experiment = {
		.selected = { .name = "a.c", .line = 1 },
		.virtual_speedup = speedup,
		.duration_ns = times.duration_ms * (int64_t)NS_PER_MS,
		.real_duration_ns = times.duration_ms * NS_PER_MS + paused_ns,
		.start_ns = index * 200 * NS_PER_MS,
		.paused_ns = paused_ns,
		.overhead_ns = times.overhead_ms * NS_PER_MS,
		.in_lockstep = times.in_lockstep,
		.points = &point,
		.nr_points = 1,
	};

	g_assert_true(profile_write_experiment(writer, &experiment, NULL));
}

/* A run of one experiment at 50%, between two baselines. */
static char *write_windows(struct times before, struct times sped_up, struct times after)
{
	static const char *const command[] = { "srv", NULL };
	struct profile_startup startup = { .command = command };
	GString *text = g_string_new(NULL);
	struct profile_writer *writer = profile_writer_to_sink(append, text);

	g_assert_true(profile_write_startup(writer, &startup, NULL));
	write_window(writer, 0, 0, before);
	write_window(writer, 1, 0.5, sped_up);
	write_window(writer, 2, 0, after);
	g_assert_true(profile_write_ending(writer, &(struct profile_ending){ 0 }, NULL));
	g_assert_true(profile_writer_close(writer, NULL));
	return g_string_free(text, false);
}

static char *write_run(struct times baseline, struct times sped_up)
{
	return write_windows(baseline, sped_up, baseline);
}

static struct profile *read_run(char *text, GError **err)
{
	FILE *stream = fmemopen(text, strlen(text), "r");
	struct profile *profile = profile_new();

	g_assert_true(profile_read_stream(profile, stream, "run", err) == !err);
	fclose(stream);
	return profile;
}

static void test_overhead_is_written_if_there_is_any_and_read_back(void)
{
	g_autofree char *none = write_run(TIMES(100, 0), TIMES(60, 0));
	g_autofree char *some = write_run(TIMES(100, 0), TIMES(60, 7));
	struct profile *profile = read_run(some, NULL);

	g_assert_null(strstr(none, "overhead_ns"));
	g_assert_nonnull(strstr(some, "\"overhead_ns\":7000000"));
	g_assert_cmpuint(profile_experiment(profile, 1)->overhead_ns, ==, 7 * NS_PER_MS);
	g_assert_cmpint(profile_experiment(profile, 1)->duration_ns, ==, 60 * NS_PER_MS);
	g_assert_cmpuint(profile_experiment(profile, 2)->overhead_ns, ==, 0);
	profile_free(profile);
}

static void test_a_negative_overhead_is_damage(void)
{
	g_autofree char *text = write_run(TIMES(100, 0), TIMES(60, 11));
	g_autoptr(GError) err = NULL;

	*strstr(text, "11000000") = '-';
	profile_free(read_run(text, &err));
	g_assert_nonnull(strstr(err->message, "overhead_ns"));
}

static struct trial trial_between(struct times before, struct times sped_up, struct times after)
{
	g_autofree char *text = write_windows(before, sped_up, after);
	struct profile *profile = read_run(text, NULL);
	const uint32_t groups[] = { 0 };
	struct trials trials;
	struct trial trial;

	trials_collect(&trials, profile, groups, 0, MEASURE_THROUGHPUT);
	g_assert_cmpuint(trials.trials->len, ==, 1);
	trial = *trials_at(&trials, 0);
	trials_clear(&trials);
	profile_free(profile);
	return trial;
}

static struct trial trial_of(struct times baseline, struct times sped_up)
{
	return trial_between(baseline, sped_up, baseline);
}

static void test_baselines_are_of_the_same_kind(void)
{
	struct times plain = TIMES(103, 0), stepped = STEPPED(100);

	g_assert_cmpfloat(trial_between(plain, STEPPED(60), stepped).expected, ==, 100 * NS_PER_MS);
	g_assert_cmpfloat(trial_between(plain, TIMES(60, 0), stepped).expected, ==, 103 * NS_PER_MS);
	g_assert_cmpfloat(trial_between(stepped, TIMES(60, 0), plain).expected, ==, 103 * NS_PER_MS);
	g_assert_cmpfloat(trial_of(plain, STEPPED(60)).expected, ==, 103 * NS_PER_MS);
	g_assert_cmpfloat(trial_of(stepped, TIMES(60, 0)).expected, ==, 100 * NS_PER_MS);
}

static void test_throughput_leaves_the_overhead_out(void)
{
	struct trial trial = trial_of(TIMES(120, 20), TIMES(75, 15));

	g_assert_cmpfloat(trial.expected, ==, 100 * NS_PER_MS);
	g_assert_cmpfloat(trial.measured, ==, 60 * NS_PER_MS);
	g_assert_cmpfloat(trial.real, ==, (60 + PAUSED_MS) * NS_PER_MS);
}

static void test_a_baseline_keeps_some_time(void)
{
	for (uint64_t overhead_ms = 100; overhead_ms <= 101; overhead_ms++) {
		struct trial trial = trial_of(TIMES(100, overhead_ms), TIMES(60, 0));

		g_assert_cmpfloat(trial.expected, ==, 100 * NS_PER_MS);
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/trials/round-trip", test_overhead_is_written_if_there_is_any_and_read_back);
	g_test_add_func("/trials/damage", test_a_negative_overhead_is_damage);
	g_test_add_func("/trials/throughput", test_throughput_leaves_the_overhead_out);
	g_test_add_func("/trials/all-overhead", test_a_baseline_keeps_some_time);
	g_test_add_func("/trials/lockstep", test_baselines_are_of_the_same_kind);
	return g_test_run();
}
