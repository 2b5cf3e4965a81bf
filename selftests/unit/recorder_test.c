// SPDX-License-Identifier: GPL-2.0
/* The recorder's loop, from opening a session to the profile on disk, against a fake device. */
#include <unistd.h>

#include "profile/reader.h"
#include "record/recorder.h"
#include "selftests/fake/fake_device.h"
#include "symbols_fixture.h"

#define OUTPUT		"profile.jsonl"
#define RUN_NS		(5 * NS_PER_SECOND)
#define MIDWAY_NS	(2 * NS_PER_SECOND)
/* The loop looks at the clock at least this often. */
#define TICK_NS		(205 * NS_PER_MS)

struct recording {
	struct settings settings;
	struct fake_script script;
	bool may_warn;

	const struct fake_log *log;
	struct recorder_progress outcome;
	GError *error;
	struct profile *profile;	/* NULL if there is no file */
	char *text;
};

static char *program;
static uint64_t offset_of_main;

static void fail_on_warning(const char *text, void *data G_GNUC_UNUSED)
{
	g_error("the recorder warned: %s", text);
}

static void log_warning(const char *text, void *data G_GNUC_UNUSED)
{
	g_test_message("the recorder warned: %s", text);
}

static void record(struct recording *made)
{
	const struct recorder_observer observer = {
		.warning = made->may_warn ? log_warning : fail_on_warning,
	};
	const struct recorder_target target = { .pids = &(pid_t){ getppid() }, .nr_pids = 1 };
	g_auto(GStrv) points = g_strsplit("main", " ", 0);
	struct session *session;
	bool succeeded;

	made->settings.binary_scope = (char *[]){ program, NULL };
	made->settings.points = made->settings.end_to_end ? NULL : points;
	made->settings.output = OUTPUT;
	made->script.program = program;
	made->script.hot_offset = offset_of_main;
	made->log = fake_device_prepare(&made->script);

	g_assert_true(settings_check(&made->settings, NULL));
	session = recorder_open(&made->settings, &target, &observer, &made->error);
	g_assert_no_error(made->error);
	succeeded = recorder_run(session, NULL, -1, &made->outcome, &made->error);
	g_assert_cmpint(succeeded, ==, !made->error);
	recorder_close(session, made->error);
	g_assert_true(made->log->is_closed);
	g_assert_cmpuint(made->log->outcome.experiments, ==, made->outcome.experiments);
	g_assert_cmpint(!made->log->outcome.error, ==, succeeded);

	if (!g_file_get_contents(OUTPUT, &made->text, NULL, NULL))
		return;
	made->profile = profile_new();
	g_assert_true(profile_read_files(made->profile, (const char *[]){ OUTPUT, NULL }, NULL));
	unlink(OUTPUT);
}

static void recording_clear(struct recording *made)
{
	g_clear_error(&made->error);
	g_clear_pointer(&made->profile, profile_free);
	g_free(made->text);
}

/* The profile has one run, with its ending and the experiments that the caller was told of. */
static void assert_whole(const struct recording *made, const char *terminal)
{
	g_autofree char *status = g_strdup_printf("\"terminal_status\":\"%s\"", terminal);
	const struct profile *profile = made->profile;

	g_assert_nonnull(profile);
	g_assert_cmpuint(profile->runs->len, ==, 1);
	g_assert_cmpuint(profile->left_out.killed_runs + profile->left_out.cut_lines, ==, 0);
	g_assert_cmpuint(profile_last_run(profile)->duration_ns, ==, made->outcome.elapsed_ns);
	g_assert_cmpuint(profile->experiments->len, ==, made->outcome.experiments);
	g_assert_cmpuint(profile->experiments->len, >, 0);
	g_assert_nonnull(strstr(made->text, status));
}

static void assert_ended(const struct recording *made, enum recorder_ending ending, uint64_t at_ns)
{
	g_assert_no_error(made->error);
	g_assert_cmpint(made->outcome.ending, ==, ending);
	g_assert_cmpuint(made->outcome.elapsed_ns, >=, at_ns);
	g_assert_cmpuint(made->outcome.elapsed_ns, <=, at_ns + 3 * FAKE_STEP_NS);
	assert_whole(made, "complete");
}

static bool is_written(const struct profile *profile, const struct coz_result *result)
{
	for (unsigned int i = 0; i < profile->experiments->len; i++)
		if (profile_experiment(profile, i)->start_ns == result->opened_at)
			return true;
	return false;
}

/* Returns how many were cut before the last. One at 0% may be a control, which is not written. */
static unsigned int assert_only_closed_are_written(const struct recording *made)
{
	const GArray *windows = made->log->windows;
	unsigned int cut = 0;

	for (unsigned int i = 0; i < windows->len; i++) {
		const struct fake_window *window = &g_array_index(windows, struct fake_window, i);

		cut += window->result.window == COZ_WINDOW_CUT && i + 1 < windows->len;
		if (window->result.window != COZ_WINDOW_CLOSED ||
		    (window->experiment.flags & COZ_EXPERIMENT_SLOWDOWN))
			g_assert_false(is_written(made->profile, &window->result));
		else if (window->experiment.speedup)
			g_assert_true(is_written(made->profile, &window->result));
	}
	return cut;
}

/* Each has the period that the model has when main() is sped up. Returns how many are above 0%. */
static unsigned int assert_true_periods(const struct profile *profile)
{
	unsigned int sped_up = 0;

	for (unsigned int i = 0; i < profile->experiments->len; i++) {
		const struct experiment *experiment = profile_experiment(profile, i);
		uint64_t saved_ns = FAKE_HOT_STEPS * FAKE_STEP_NS * experiment->speedup /
				    PROFILE_SPEEDUP_SCALE;

		g_assert_cmpuint((uint64_t)experiment->duration_ns, ==,
				 profile_visits(profile, experiment, 0) *
				 (FAKE_STEPS * FAKE_STEP_NS - saved_ns));
		sped_up += experiment->speedup > 0;
	}
	return sped_up;
}

static void test_samples_lead_to_experiments(void)
{
	struct recording made = { .settings.duration_ns = RUN_NS };
	g_autofree char *count = NULL;

	record(&made);
	assert_ended(&made, RECORDER_TIMED_OUT, RUN_NS);
	/* Our last work must not disturb the last window. */
	g_assert_cmpuint(made.log->drained_in_window_at, <, RUN_NS);
	assert_only_closed_are_written(&made);
	g_assert_cmpuint(assert_true_periods(made.profile), >=, 5);
	count = g_strdup_printf("\"count\":%" G_GUINT64_FORMAT, made.log->hot_samples);
	g_assert_nonnull(strstr(made.text, count));
	recording_clear(&made);
}

static void test_a_cut_window_is_dropped(void)
{
	struct recording made = {
		.settings = { .duration_ns = 4 * RUN_NS, .fixed_function = "main" },
		.script = { .sleeps_at = MIDWAY_NS, .wakes_at = 2 * RUN_NS },
	};
	const struct profile *profile;

	record(&made);
	profile = made.profile;
	assert_ended(&made, RECORDER_TIMED_OUT, 4 * RUN_NS);
	g_assert_cmpuint(assert_only_closed_are_written(&made), ==, 1);
	assert_true_periods(profile);
	g_assert_cmpuint(profile_experiment(profile, profile->experiments->len - 1)->start_ns, >,
			 made.script.wakes_at);
	recording_clear(&made);
}

/* The first visit comes after a run with no end would have been given up. */
static void test_a_visit_every_12_s_gives_an_answer(void)
{
	const uint64_t period_ns = 12 * NS_PER_SECOND;
	struct recording made = {
		.settings.duration_ns = 20 * period_ns,
		.script.stretch = period_ns / (FAKE_STEPS * FAKE_STEP_NS) - 1,
		.may_warn = true,
	};
	unsigned int sped_up = 0;

	record(&made);
	assert_ended(&made, RECORDER_TIMED_OUT, 20 * period_ns);
	g_assert_cmpuint(assert_only_closed_are_written(&made), ==, 0);
	g_assert_cmpuint(made.log->longest_lease_ns, <=, 2 * NS_PER_SECOND);
	for (unsigned int i = 0; i < made.profile->experiments->len; i++) {
		const struct experiment *experiment = profile_experiment(made.profile, i);
		double gain = (double)experiment->speedup / PROFILE_SPEEDUP_SCALE * FAKE_HOT_STEPS /
			      FAKE_STEPS;

		g_assert_cmpfloat_with_epsilon((double)experiment->duration_ns,
					       (double)period_ns * (1 - gain), NS_PER_MS);
		sped_up += gain > 0;
	}
	g_assert_cmpuint(sped_up, >=, 3);
	g_assert_cmpuint(made.profile->experiments->len - sped_up, >=, 2);
	recording_clear(&made);
}

static void test_an_exit_ends_the_run(void)
{
	struct recording made = { .settings.duration_ns = RUN_NS, .script.exits_at = MIDWAY_NS };

	record(&made);
	assert_ended(&made, RECORDER_EXITED, MIDWAY_NS);
	assert_only_closed_are_written(&made);
	recording_clear(&made);
}

static void test_a_stop_ends_the_run(void)
{
	struct recording made = { .script.stopped_at = MIDWAY_NS };

	record(&made);
	assert_ended(&made, RECORDER_STOPPED, MIDWAY_NS);
	recording_clear(&made);
}

static void expect_profile_after_fault(struct fake_script script, const char *terminal)
{
	struct recording made = { .script = script };

	record(&made);
	fixture_assert_error(&made.error, ERROR_FAILED, FAKE_FAULT);
	g_assert_cmpstr(made.log->outcome.message, ==, FAKE_FAULT);
	g_assert_cmpuint(made.outcome.elapsed_ns, >=, MIDWAY_NS - TICK_NS);
	assert_whole(&made, terminal);
	assert_only_closed_are_written(&made);
	assert_true_periods(made.profile);
	recording_clear(&made);
}

static void test_faults(void)
{
	expect_profile_after_fault((struct fake_script){ .begin_fails_at = MIDWAY_NS },
				   "complete");
	expect_profile_after_fault((struct fake_script){ .status_fails_at = MIDWAY_NS },
				   "stop_failed");
}

/* The run is longer than the lease that the experiment begins with. */
static void test_end_to_end(void)
{
	const struct settings settings = {
		.end_to_end = true,
		.fixed_function = "main",
		.has_fixed_speedup = true,
		.speedups = { 50 },
		.nr_speedups = 1,
	};
	struct recording whole = { .settings = settings, .script.exits_at = RUN_NS };
	struct recording stopped = { .settings = settings, .script.stopped_at = RUN_NS };

	record(&whole);
	assert_ended(&whole, RECORDER_EXITED, RUN_NS);
	g_assert_cmpuint(whole.outcome.experiments, ==, 1);
	g_assert_cmpfloat_with_epsilon((double)profile_experiment(whole.profile, 0)->duration_ns,
				       RUN_NS * (1 - 0.5 * FAKE_HOT_STEPS / FAKE_STEPS),
				       (double)TICK_NS / 2);
	recording_clear(&whole);

	record(&stopped);
	fixture_assert_error(&stopped.error, ERROR_FAILED, "*the program had not exited*");
	g_assert_null(stopped.profile);
	recording_clear(&stopped);
}

static size_t count_records(const char *text, const char *event)
{
	g_autofree char *key = g_strdup_printf("\"event\":\"%s\"", event);
	g_auto(GStrv) pieces = g_strsplit(text, key, -1);

	return g_strv_length(pieces) - 1;
}

static void test_no_pause_writes_only_stacks(void)
{
	struct recording made = { .settings = { .duration_ns = RUN_NS, .no_pause = true } };
	const struct call_tree *tree;
	uint64_t samples = 0;

	record(&made);
	g_assert_no_error(made.error);
	g_assert_true(made.outcome.is_kept);
	g_assert_cmpuint(made.log->windows->len, ==, 0);
	g_assert_cmpuint(count_records(made.text, "experiment"), ==, 0);
	g_assert_cmpuint(count_records(made.text, "stacks"), ==, RUN_NS / NS_PER_SECOND);
	g_assert_true(profile_last_run(made.profile)->no_pause);
	g_assert_cmpuint(profile_last_run(made.profile)->duration_ns, >=, RUN_NS);
	tree = made.profile->tree;
	for (uint32_t i = 0; i < call_tree_size(tree).counts; i++)
		samples += call_tree_counts(tree)[i].samples;
	g_assert_cmpuint(samples, >=, RUN_NS / FAKE_STEP_NS * 9 / 10);
	recording_clear(&made);
}

static void test_no_pause_needs_a_visit(void)
{
	struct recording whole = {
		.settings = { .no_pause = true, .end_to_end = true },
		.script.exits_at = MIDWAY_NS,
	};
	struct recording unvisited = {
		.settings.no_pause = true,
		.script.stopped_at = FAKE_STEP_NS,
	};

	record(&whole);
	g_assert_no_error(whole.error);
	g_assert_true(profile_last_run(whole.profile)->has_tree);
	recording_clear(&whole);

	record(&unvisited);
	fixture_assert_error(&unvisited.error, ERROR_FAILED, "no progress point was hit*");
	g_assert_null(unvisited.profile);
	recording_clear(&unvisited);
}

int main(int argc, char **argv)
{
	g_autoptr(GArray) code = NULL;

	g_test_init(&argc, &argv, NULL);
	fixture_build("gcc -O0 -g", "program");
	program = g_canonicalize_filename("program", NULL);
	code = fixture_instructions("program", "main");
	offset_of_main = g_array_index(code, struct fixture_instruction, 0).offset;
	g_test_add_func("/recorder/experiments", test_samples_lead_to_experiments);
	g_test_add_func("/recorder/cut-window", test_a_cut_window_is_dropped);
	g_test_add_func("/recorder/rare-point", test_a_visit_every_12_s_gives_an_answer);
	g_test_add_func("/recorder/exit", test_an_exit_ends_the_run);
	g_test_add_func("/recorder/stop", test_a_stop_ends_the_run);
	g_test_add_func("/recorder/faults", test_faults);
	g_test_add_func("/recorder/end-to-end", test_end_to_end);
	g_test_add_func("/recorder/no-pause", test_no_pause_writes_only_stacks);
	g_test_add_func("/recorder/no-pause-visits", test_no_pause_needs_a_visit);
	return g_test_run();
}
