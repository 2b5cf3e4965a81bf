// SPDX-License-Identifier: GPL-2.0
#include <coz_abi.h>
#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>
#include <zlib.h>

#include "profile/command.h"
#include "profile/reader.h"
#include "profile/writer.h"

#define PATH "profile.jsonl"
#define RECORD(event, fields) "{\"schema\":\"coz.profile/v1\",\"event\":\"" event "\"," fields "}\n"

#define STARTUP RECORD("startup", \
	"\"timestamp_ns\":7,\"command\":[\"srv\",\"-x\"],\"targets\":[42],\"settings\":{}," \
	"\"objects\":[{\"path\":\"/srv\",\"build_id\":\"ab12\"}]")
#define EXPERIMENT RECORD("experiment", \
	"\"selected\":{\"file\":\"src/queue.c\",\"line\":41},\"virtual_speedup\":0.35," \
	"\"duration_ns\":182000000,\"selected_samples\":64,\"real_duration_ns\":5,\"start_ns\":4," \
	"\"selected_ns\":3,\"sampled_ns\":2,\"paused_ns\":1")
#define THROUGHPUT RECORD("throughput", "\"name\":\"served\",\"delta\":212")
#define RUNTIME RECORD("runtime", "\"duration_ns\":9,\"objects\":[],\"warnings\":[]," \
	"\"missed_members\":0")
#define SAMPLING RECORD("sampling", \
	"\"record_count\":6,\"sample_record_count\":6,\"lost_record_count\":0," \
	"\"lost_event_count\":0,\"lost_samples_record_count\":0,\"lost_samples_count\":0," \
	"\"throttle_record_count\":0,\"unthrottle_record_count\":0," \
	"\"loss_counter_status\":\"unsupported\",\"loss_counter_value\":null," \
	"\"terminal_status\":\"complete\"")
#define SAMPLE(file, line, count) RECORD("sample", \
	"\"location\":{\"file\":\"" file "\",\"line\":" #line "},\"count\":" #count)

static const char run[] = STARTUP EXPERIMENT THROUGHPUT RUNTIME SAMPLING
			  SAMPLE("a.c", 9, 3) SAMPLE("a.c", 10, 2) SAMPLE("b.c", 1, 1);

static const struct profile_throughput points[] = { { "idle", 0 }, { "served", 212 } };
static const struct profile_experiment example = {
	{ .name = "src/queue.c", .line = 41 }, 0.35, 182000000, 64, 5, 4, 3, 2, 1,
	.points = points, .nr_points = G_N_ELEMENTS(points),
};

static struct profile_writer *start_run(const char *path)
{
	static const char *const command[] = { "srv", "-x", NULL };
	static const struct profile_object object = { "/srv", "ab12" };
	static const int target = 42;
	struct profile_startup startup = { 7, command, &target, 1, NULL, &object, 1, NULL, false };
	struct profile_writer *writer = profile_writer_open(path, NULL);

	g_assert_nonnull(writer);
	g_assert_true(profile_write_startup(writer, &startup, NULL));
	return writer;
}

static void write_run(const struct profile_experiment *experiment)
{
	static const struct profile_sample samples[] = {
		{ { .name = "b.c", .line = 1 }, 1 }, { { .name = "a.c", .line = 10 }, 2 },
		{ { .name = "a.c", .line = 9 }, 3 }, { { .name = "a.c", .line = 1 }, 0 },
	};
	struct profile_ending ending = {
		.duration_ns = 9,
		.sampling = { .record_count = 6, .sample_record_count = 6 },
		.samples = samples,
		.nr_samples = G_N_ELEMENTS(samples),
	};
	struct profile_writer *writer = start_run(PATH);

	ending.sampling.loss_counter_status = PROFILE_LOSS_UNSUPPORTED;
	if (experiment)
		g_assert_true(profile_write_experiment(writer, experiment, NULL));
	g_assert_true(profile_write_ending(writer, &ending, NULL));
	g_assert_true(profile_writer_close(writer, NULL));
}

static void put_file(const char *text, size_t length)
{
	unlink(PATH);
	g_assert_true(g_file_set_contents_full(PATH, text, (gssize)length, 0, 0600, NULL));
}

static void check_file(const char *expected)
{
	g_autofree char *text = NULL;

	g_assert_true(g_file_get_contents(PATH, &text, NULL, NULL));
	g_assert_cmpstr(text, ==, expected);
}

static void check_error(GError **err, const char *part)
{
	g_assert_nonnull(*err);
	if (!strstr((*err)->message, part))
		g_test_fail_printf("'%s' lacks '%s'", (*err)->message, part);
	g_clear_error(err);
}

static struct profile *read_back(GError **err)
{
	static const char *const paths[] = { PATH, NULL };
	struct profile *profile = profile_new();

	g_assert_true(profile_read_files(profile, paths, err) == !err);
	return profile;
}

static void test_exact_bytes_and_append(void)
{
	g_autofree char *twice = g_strconcat(run, run, NULL);

	unlink(PATH);
	write_run(&example);
	check_file(run);
	write_run(&example);
	check_file(twice);
}

static void test_empty_run_is_taken_back(void)
{
	unlink(PATH);
	write_run(NULL);
	g_assert_false(g_file_test(PATH, G_FILE_TEST_EXISTS));
	write_run(&example);
	write_run(NULL);
	check_file(run);
}

static void test_other_files_are_left_alone(void)
{
	static const char *const texts[] = {
		"notes\n", "{\"schema\":\"other\"}\n", "\n\nint main;", STARTUP "my own remark",
		PROFILE_RECORD_START "}\r" PROFILE_RECORD_START "}\r",
	};
	GError *err = NULL;

	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
		put_file(texts[i], strlen(texts[i]));
		g_assert_null(profile_writer_open(PATH, &err));
		check_error(&err, "left alone");
		check_file(texts[i]);
	}
}

static void test_second_writer_is_refused(void)
{
	struct profile_writer *first;
	GError *err = NULL;

	unlink(PATH);
	first = start_run(PATH);
	g_assert_null(profile_writer_open(PATH, &err));
	check_error(&err, "another cozctl");
	check_file(STARTUP);
	g_assert_true(profile_writer_close(first, NULL));
}

static void test_short_write_is_cut_back(void)
{
	struct profile_writer *writer;
	struct rlimit before, tight;
	GError *err = NULL;

	unlink(PATH);
	writer = start_run(PATH);
	g_assert_true(profile_write_experiment(writer, &example, NULL));
	getrlimit(RLIMIT_FSIZE, &before);
	tight = before;
	tight.rlim_cur = strlen(STARTUP EXPERIMENT THROUGHPUT EXPERIMENT) + 10;
	setrlimit(RLIMIT_FSIZE, &tight);
	profile_write_experiment(writer, &example, &err);
	setrlimit(RLIMIT_FSIZE, &before);
	check_error(&err, "ulimit -f");
	g_assert_true(profile_writer_close(writer, NULL));
	check_file(STARTUP EXPERIMENT THROUGHPUT);
}

static void test_full_disk(void)
{
	struct profile_writer *writer = profile_writer_open("/dev/full", NULL);
	GError *err = NULL;

	g_assert_false(profile_write_experiment(writer, &example, &err));
	check_error(&err, "Free some space");
	g_assert_true(profile_writer_close(writer, NULL));
}

static void test_closed_pipe(void)
{
	int ends[2], saved = dup(STDOUT_FILENO);
	struct profile_writer *writer;
	GError *err = NULL;

	signal(SIGPIPE, SIG_DFL);
	g_assert_no_errno(pipe(ends));
	dup2(ends[1], STDOUT_FILENO);
	writer = start_run("-");
	dup2(saved, STDOUT_FILENO);
	close(saved);
	close(ends[0]);
	close(ends[1]);
	g_assert_false(profile_write_experiment(writer, &example, &err));
	check_error(&err, "standard output: Broken pipe");
	g_assert_true(profile_writer_close(writer, NULL));
}

static void test_odd_values_survive(void)
{
	struct profile_experiment odd = example;
	const struct target *location;
	struct profile *profile;

	odd.selected.name = "\"a\"\n\xff.c";
	odd.duration_ns = -5;
	unlink(PATH);
	write_run(&odd);
	profile = read_back(NULL);
	location = profile->targets->pdata[0];
	g_assert_cmpstr(location->name, ==, "\"a\"\n\xef\xbf\xbd.c");
	g_assert_cmpint(profile_experiment(profile, 0)->duration_ns, ==, -5);
	g_assert_cmpuint(profile_experiment(profile, 0)->speedup, ==, 3500);
	g_assert_cmpuint(profile_visits(profile, profile_experiment(profile, 0), 0), ==, 212);
	g_assert_cmpuint(profile->notes->len, ==, 0);
	profile_free(profile);
}

static void test_cut_at_every_byte(void)
{
	for (size_t length = 0; length <= strlen(run); length++) {
		bool whole = length >= strlen(STARTUP EXPERIMENT THROUGHPUT) - 1;
		struct profile *profile;

		put_file(run, length);
		profile = read_back(NULL);
		g_assert_cmpuint(profile->experiments->len, ==, whole);
		if (length < strlen(STARTUP EXPERIMENT THROUGHPUT RUNTIME) - 1)
			g_assert_cmpuint(profile->notes->len, >, 0);
		profile_free(profile);

		write_run(&example);
		profile = read_back(NULL);
		g_assert_cmpuint(profile->experiments->len, ==, whole + 1);
		profile_free(profile);
	}
}

static struct profile *read_text(const GString *text)
{
	FILE *stream = fmemopen(text->str, text->len, "r");
	struct profile *profile = profile_new();

	g_assert_true(profile_read_stream(profile, stream, PATH, NULL));
	fclose(stream);
	return profile;
}

/* As `cat` joins them, and as tools do that end each file with a line feed. */
static void test_cut_run_and_another(void)
{
	static const char *const joints[] = { "", "\n", "\r\n\r\n", "\xef\xbb\xbf", "{\"sch" };

	for (size_t length = 0; length <= strlen(run); length++) {
		bool whole = length >= strlen(STARTUP EXPERIMENT THROUGHPUT) - 1;

		for (size_t i = 0; i < G_N_ELEMENTS(joints); i++) {
			g_autoptr(GString) text = g_string_new_len(run, (gssize)length);
			struct profile *profile;

			/* Only the start of a run shows where a whole record ends. */
			if (*joints[i] == '{' && length && run[length] == '\n')
				continue;
			profile = read_text(g_string_append(g_string_append(text, joints[i]), run));
			g_assert_cmpuint(profile->experiments->len, ==, whole + 1);
			g_assert_cmpuint(profile_last_run(profile)->duration_ns, ==, 9);
			if (length && run[length - 1] != '\n' && run[length] != '\n')
				g_assert_cmpuint(profile->left_out.cut_lines, ==, 1);
			profile_free(profile);
		}
	}
}

static void test_notes_are_bounded(void)
{
	g_autoptr(GString) text = g_string_new(NULL);
	struct profile *profile;

	for (int i = 0; i < 1000; i++)
		g_string_append(text, STARTUP "{\"sch");
	profile = read_text(text);
	g_assert_cmpuint(profile->left_out.killed_runs, ==, 1000);
	g_assert_cmpuint(profile->left_out.cut_lines, ==, 1000);
	g_assert_cmpuint(profile->notes->len, ==, 202);
	profile_free(profile);
}

static GString *gzipped(const char *text)
{
	gzFile file = gzopen(PATH, "wb");
	g_autofree char *bytes = NULL;
	size_t size;

	g_assert_cmpint(gzputs(file, text), ==, strlen(text));
	g_assert_cmpint(gzclose(file), ==, Z_OK);
	g_assert_true(g_file_get_contents(PATH, &bytes, &size, NULL));
	return g_string_new_len(bytes, (gssize)size);
}

static void test_gzip_cut_at_every_byte(void)
{
	g_autoptr(GString) packed = gzipped(run);
	size_t size = packed->len;

	for (size_t length = 2; length <= size; length++) {
		g_autoptr(GString) two = g_string_new_len(packed->str, (gssize)size);
		struct profile *profile =
			read_text(g_string_append_len(two, packed->str, (gssize)length));

		g_assert_cmpuint(profile_run(profile, 0)->duration_ns, ==, 9);
		g_assert_cmpint(profile->notes->len > 0, ==, length < size);
		if (length == size)
			g_assert_cmpuint(profile->experiments->len, ==, 2);
		profile_free(profile);
	}
}

/* Linux gives a command 6 MiB, of which an empty argument takes 9 bytes. */
static void test_largest_records_open(void)
{
	const size_t nr_arguments = (6 << 20) / 9, nr_objects = 200000;
	g_autofree const char **command = g_new0(const char *, nr_arguments + 1);
	g_autofree struct profile_object *objects = g_new(struct profile_object, nr_objects);
	struct profile_startup startup = { .command = command, .objects = objects };
	struct profile_ending ending = { .duration_ns = 9, .objects = objects };
	struct profile_writer *writer;
	struct profile *profile;

	for (size_t i = 0; i < nr_arguments; i++)
		command[i] = "";
	for (size_t i = 0; i < nr_objects; i++)
		objects[i] = (struct profile_object){ "/a", "5628751d40d37b3c5350c994634dc1dcde528b4b" };
	startup.nr_objects = COZ_MAX_OBJECTS;
	ending.nr_objects = nr_objects;
	unlink(PATH);
	writer = profile_writer_open(PATH, NULL);
	g_assert_true(profile_write_startup(writer, &startup, NULL) &&
		      profile_write_experiment(writer, &example, NULL) &&
		      profile_write_ending(writer, &ending, NULL) && profile_writer_close(writer, NULL));
	profile = read_back(NULL);
	g_assert_cmpuint(profile_last_run(profile)->duration_ns, ==, 9);
	profile_free(profile);
}

/* The profile is lost to @script. Returns the error's last word. */
static char *lose_profile(const char *path, const char *script)
{
	struct profile_writer *writer = start_run(path);
	g_autoptr(GError) error = NULL;

	g_assert_cmpint(system(script), ==, 0);
	profile_write_experiment(writer, &example, NULL);
	g_assert_false(profile_writer_close(writer, &error));
	g_assert_nonnull(strstr(error->message, "was deleted, moved or replaced"));
	return g_strdup(strrchr(error->message, ' ') + 1);
}

static void test_lost_profile_is_saved(void)
{
	static const char *const scripts[] = {
		"rm d/p", "mv d/p moved", "echo >new && mv new d/p", "rm -r d", "mv d gone && mkdir d",
	};

	for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++) {
		g_autofree char *copy = NULL, *text = NULL;

		g_assert_cmpint(system("rm -rf d && mkdir d"), ==, 0);
		copy = lose_profile("d/p", scripts[i]);
		g_assert_true(g_file_get_contents(copy, &text, NULL, NULL));
		g_assert_cmpstr(text, ==, STARTUP EXPERIMENT THROUGHPUT);
		unlink(copy);
	}
}

static void test_what_took_its_place_is_left_alone(void)
{
	static const char *const scripts[] = { "echo new >" PATH, "echo new >new && mv new " PATH };

	for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++) {
		struct profile_writer *writer;

		unlink(PATH);
		writer = start_run(PATH);
		g_assert_cmpint(system(scripts[i]), ==, 0);
		g_assert_cmpint(profile_write_ending(writer, &(struct profile_ending){ 0 }, NULL), ==, i);
		g_assert_true(profile_writer_close(writer, NULL));
		check_file("new\n");
	}
}

static void test_gzip_is_not_appended_to(void)
{
	g_autoptr(GString) packed = gzipped(run);
	int saved = dup(STDOUT_FILENO), file = open(PATH, O_WRONLY | O_APPEND);
	struct profile_writer *writer;
	GError *err = NULL;

	g_assert_null(profile_writer_open(PATH, &err));
	check_error(&err, "is gzipped");
	dup2(file, STDOUT_FILENO);
	writer = profile_writer_open("-", &err);
	dup2(saved, STDOUT_FILENO);
	close(saved);
	close(file);
	g_assert_null(writer);
	check_error(&err, "is gzipped");
}

#define DIGEST(...) command_digest((const char *[]){ __VA_ARGS__, NULL })

/* Someone who knows all of several commands but a PIN is left with as many guesses as by one. */
static void test_digest_keeps_a_secret(void)
{
	unsigned int fits = 0;

	for (unsigned int pin = 0; pin < 10000; pin++) {
		g_autofree char *guess = g_strdup_printf("--pin=%04u", pin);
		g_autofree char *script = g_strdup_printf("srv %s 3", guess);
		bool fit = DIGEST("srv", guess) == DIGEST("srv", "--pin=4711");

		g_assert_cmpint(DIGEST("srv", "2", guess) == DIGEST("srv", "2", "--pin=4711"), ==, fit);
		g_assert_cmpint(DIGEST("sh", script) == DIGEST("sh", "srv --pin=4711 3"), ==, fit);
		fits += fit;
	}
	g_assert_cmpuint(fits, >=, 5);
	g_assert_cmpuint(fits, <=, 20);
	g_assert_cmpuint(DIGEST("a", "b"), !=, DIGEST("b", "a"));
	g_assert_cmpuint(DIGEST("a", "b"), !=, DIGEST("a b"));
	g_assert_cmpuint(DIGEST("\xff"), ==, DIGEST("\xef\xbf\xbd"));
}

#define END_TO_END(fields) RECORD("startup", "\"settings\":{\"end_to_end\":true}," fields)

/* Stored digests must never change. Those of the inputs 1 and 757 are the same. */
static void test_runs_of_one_command_are_a_cohort(void)
{
	static const uint32_t cohorts[] = { 0, 0, 2, 2, 4, 5, 0 };
	g_autoptr(GString) text = g_string_new(
		END_TO_END("\"command\":[\"/bin/sort\"],\"command_digest\":627")
		END_TO_END("\"command\":[\"sort\",\"1\"]")
		END_TO_END("\"command\":[\"sort\",\"2\"]")
		END_TO_END("\"command\":[\"sort\"],\"command_digest\":853")
		END_TO_END("\"command\":[\"sort\",\"757\"]")
		END_TO_END("\"command\":[\"uniq\"],\"command_digest\":627")
		END_TO_END("\"command\":[\"sort\"],\"command_digest\":627"));
	struct profile *profile = read_text(text);

	g_assert_cmpuint(DIGEST("sort", "1"), ==, DIGEST("sort", "757"));
	for (size_t i = 0; i < G_N_ELEMENTS(cohorts); i++)
		g_assert_cmpuint(profile_run(profile, i)->cohort, ==, cohorts[i]);
	profile_free(profile);
}

static void check_damage(const char *text, const char *part)
{
	GError *err = NULL;

	put_file(text, strlen(text));
	profile_free(read_back(&err));
	check_error(&err, part);
}

static void test_damage_is_located(void)
{
	g_autofree char *endless = g_strnfill(PROFILE_MAX_LINE_BYTES + 1, 'x');

	check_damage("hello", PATH ":1: not a JSON record");
	check_damage(STARTUP "{\"sche\n" EXPERIMENT, ":2: not a JSON record");
	check_damage(PROFILE_RECORD_START "}\r{}\r", ":1: each record must end with a line feed");
	check_damage("[1]\n", ":1: a record must be a JSON object");
	check_damage("{}\n", ":1: \"schema\" must be");
	check_damage(EXPERIMENT, ":1: \"experiment\" belongs between");
	check_damage(STARTUP "\n" THROUGHPUT, ":3: \"throughput\" belongs after");
	check_damage(STARTUP EXPERIMENT THROUGHPUT THROUGHPUT, ":4: a point is counted twice");
	check_damage(STARTUP RECORD("party", "\"a\":1"), ":2: unknown event \"party\"");
	check_damage(STARTUP RECORD("runtime", "\"duration_ns\":-1"), ":2: \"duration_ns\" must");
	check_damage(STARTUP RECORD("experiment", "\"virtual_speedup\":35"), "from 0 to 1");
	check_damage(endless, ":1: the line is over the limit of 16 MiB");
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/profile/exact-bytes-and-append", test_exact_bytes_and_append);
	g_test_add_func("/profile/empty-run-is-taken-back", test_empty_run_is_taken_back);
	g_test_add_func("/profile/other-files-are-left-alone", test_other_files_are_left_alone);
	g_test_add_func("/profile/second-writer-is-refused", test_second_writer_is_refused);
	g_test_add_func("/profile/short-write-is-cut-back", test_short_write_is_cut_back);
	g_test_add_func("/profile/full-disk", test_full_disk);
	g_test_add_func("/profile/closed-pipe", test_closed_pipe);
	g_test_add_func("/profile/odd-values-survive", test_odd_values_survive);
	g_test_add_func("/profile/cut-at-every-byte", test_cut_at_every_byte);
	g_test_add_func("/profile/cut-run-and-another", test_cut_run_and_another);
	g_test_add_func("/profile/notes-are-bounded", test_notes_are_bounded);
	g_test_add_func("/profile/gzip-cut-at-every-byte", test_gzip_cut_at_every_byte);
	g_test_add_func("/profile/largest-records-open", test_largest_records_open);
	g_test_add_func("/profile/lost-profile-is-saved", test_lost_profile_is_saved);
	g_test_add_func("/profile/what-took-its-place-is-left-alone",
			test_what_took_its_place_is_left_alone);
	g_test_add_func("/profile/gzip-is-not-appended-to", test_gzip_is_not_appended_to);
	g_test_add_func("/profile/digest-keeps-a-secret", test_digest_keeps_a_secret);
	g_test_add_func("/profile/runs-of-one-command-are-a-cohort",
			test_runs_of_one_command_are_a_cohort);
	g_test_add_func("/profile/damage-is-located", test_damage_is_located);
	return g_test_run();
}
