// SPDX-License-Identifier: GPL-2.0
/* Modelled waits and critical paths, from their tree through a profile to the report. */
#include <math.h>

#include "model/time_use.h"
#include "profile/reader.h"
#include "profile/tree_writer.h"
#include "profile/writer.h"
#include "spelled_stack.h"
#include "view/json.h"
#include "view/table.h"

#define MS	1000000ULL
#define PIECES	8

/* Each piece of the profile has this much of each stack. */
struct stretch {
	const char *frames;
	unsigned int ms;
	unsigned int path_ms;
	const char *waiter;
	const char *releaser;
};

struct scene {
	const struct stretch *stretches;
	enum path_kind kind;
	const struct target *tried;	/* NULL for a run with --no-pause */
	double slope;
};

static json_t *report;
static char *table;
static bool is_ranked;

static void add_stretch(struct call_tree *tree, const struct stretch *stretch, enum path_kind kind)
{
	struct path_count count = {
		.node = spelled_stack(tree, stretch->frames),
		.waiter = spelled_stack(tree, stretch->waiter ?: ""),
		.releaser = spelled_stack(tree, stretch->releaser ?: ""),
		.ns = stretch->path_ms * MS,
	};

	if (stretch->ms)
		call_tree_add_count(tree, (struct call_count){ count.node, 1, stretch->ms,
							       stretch->ms * MS });
	if (!count.ns)
		return;
	count.path = paths_add(call_tree_paths(tree), (struct path){ "done", kind });
	paths_add_count(call_tree_paths(tree), count);
}

static void write_piece(struct profile_writer *writer, struct call_tree *tree,
			const struct scene *scene, double speedup)
{
	for (const struct stretch *stretch = scene->stretches; stretch->frames; stretch++)
		add_stretch(tree, stretch, scene->kind);
	if (!scene->tried) {
		g_assert_true(profile_write_tree(writer, tree, NULL));
		return;
	}
	g_assert_true(profile_write_experiment(writer, &(struct profile_experiment){
		.selected = *scene->tried,
		.virtual_speedup = speedup,
		.duration_ns = llround(100 * MS * (1 - scene->slope * speedup)),
		.sampled_ns = 30 * MS,
		.waited_ns = 7 * MS,
		.throttled_ns = 10 * MS,
		.points = &(struct profile_throughput){ "done", 100 },
		.nr_points = 1,
		.tree = tree,
	}, NULL));
}

static void append(const GString *records, void *text)
{
	g_string_append(text, records->str);
}

/* The tree is replaced half way, and the run is killed. */
static GString *record(struct scene scene, GString *text)
{
	struct profile_writer *writer = profile_writer_to_sink(append, text);
	json_auto_t *settings = json_pack("{sb}", "no_pause", !scene.tried);

	profile_write_startup(writer, &(struct profile_startup){ .settings = settings }, NULL);
	for (unsigned int half = 0; half < 2; half++) {
		struct call_tree *tree = call_tree_new();

		for (unsigned int i = 0; i < PIECES / 2; i++)
			write_piece(writer, tree, &scene, 0.5 * (i % 2));
		profile_writer_forget_tree(writer);
		call_tree_free(tree);
	}
	profile_writer_close(writer, NULL);
	return text;
}

static struct profile *read_text(const GString *text, GError **err)
{
	FILE *stream = fmemopen(text->str, text->len, "r");
	struct profile *profile = profile_new();

	if (!profile_read_stream(profile, stream, "p.jsonl", err))
		g_clear_pointer(&profile, profile_free);
	fclose(stream);
	return profile;
}

static void show(const GString *text)
{
	struct profile *profile = read_text(text, NULL);
	struct analysis *analysis = analysis_new(profile);
	struct view_choice choice = { 0 };
	size_t size;
	FILE *out;

	json_decref(report);
	free(table);
	report = view_json(analysis, &choice, NULL);
	out = open_memstream(&table, &size);
	view_table(&(struct terminal){ .out = out, .width = G_MAXINT }, analysis, &choice);
	fclose(out);
	g_test_message("%s", table);
	is_ranked = analysis_check(analysis, NULL);
	analysis_free(analysis);
	profile_free(profile);
}

static void play(struct scene scene)
{
	g_autoptr(GString) text = record(scene, g_string_new(NULL));

	show(text);
}

/* @keys are as in "paths 0 ns". */
static json_t *at(json_t *value, const char *keys)
{
	g_auto(GStrv) words = g_strsplit(keys, " ", 0);

	for (char **key = words; *key; key++)
		value = json_is_array(value) ? json_array_get(value, atoi(*key)) :
					       json_object_get(value, *key);
	return value;
}

static json_t *target_named(const char *spelling)
{
	json_t *target;
	size_t i;

	json_array_foreach(at(report, "paths 0 targets"), i, target) {
		if (g_str_equal(json_string_value(at(target, "target")), spelling))
			return target;
	}
	g_error("%s is not listed", spelling);
}

#define assert_number(value, keys, expected)						\
	do {										\
		g_assert_true(json_is_number(at(value, keys)));				\
		g_assert_cmpfloat_with_epsilon(json_number_value(at(value, keys)), expected, 1e-6); \
	} while (0)
#define assert_text(value, keys, expected) \
	g_assert_cmpstr(json_string_value(at(value, keys)), ==, expected)
#define assert_says(text) g_assert_nonnull(strstr(table, text))
#define assert_omits(text) g_assert_null(strstr(table, text))

static const struct stretch server[] = {
	{ .frames = "process:p main:1 parse:10", 20, 15 },
	{ .frames = "process:p main:1 parse:11 _c_memcpy", 4, 4 },
	{ .frames = "process:p main:2 save:20 flush:30 _c_fsync kernel syscall:fsync", 6, 6 },
	{ .frames = "process:p main:2 save:20 flush:30 _c_fsync syscall:fsync wait:disk", 54, 54 },
	{ .frames = "process:p main:3 _c_read syscall:read wait:idle", 16, 16 },
	{ .frames = "process:p main:1 parse:10 wait:throttled", 5, 5 },
	{ .frames = "process:p main:1 parse:10 _c_futex wait:thread", 40 },
	{ .frames = "process:p main:4 tidy:40", 70 },
	{}
};

static const struct target flush = { TARGET_LINE, 30, "/src/a.c", "/bin/p", NULL, NULL };
static const struct target parse = { TARGET_LINE, 10, "/src/a.c", "/bin/p", NULL, NULL };

static void test_a_spin_is_a_wait(void)
{
	static const struct stretch spinners[] = {
		{ .frames = "process:p main:1 parse:10", 20, 30 },
		{ .frames = "process:p main:2 save:20", 20 },
		{ .frames = "process:p main:2 save:21 _c_pthread_spin_lock wait:spin", 45, 10 },
		{ .frames = "process:p _c_start _c_idle wait:spin", 15 },
		{ .frames = "process:p main:3 _c_futex wait:thread", 40 },
		{}
	};

	play((struct scene){ .stretches = spinners });
	assert_number(report, "paths 0 parts spinning", 0.25);
	assert_text(report, "paths 0 spins 0 at", "/src/a.c:21");
	assert_number(report, "paths 0 spins 0 cpu_share", 0.45);
	assert_number(target_named("/src/a.c:10"), "critical_share", 0.75);
	assert_number(target_named("/src/a.c:21"), "critical_share", 0);
	assert_number(target_named("/src/a.c:2"), "critical_share", 0);
	assert_number(target_named("/src/a.c:2"), "total_share", 0.5);
	assert_says("spend 60% of their CPU time spinning");
	assert_says("45% at a.c:21 in save (p:_c_pthread_spin_lock), 15% at p:_c_idle.");
	play((struct scene){ .stretches = server });
	assert_omits("spinning");
}

static void test_only_a_pure_spin_is_one(void)
{
	static const struct stretch stretches[] = {
		{ .frames = "process:p main:1 parse:10 wait:spin", 500 },
		{ .frames = "process:p main:1 parse:10", 2 },
		{ .frames = "process:p main:1 parse:10 _c_futex wait:thread", 300 },
		{ .frames = "process:p main:2 flush:30 _c_barrier wait:spin", 500 },
		{ .frames = "process:p main:2 flush:30 save:20", 50 },
	};
	struct call_tree *tree = call_tree_new();
	struct stack_index *index = stack_index_new(tree);

	g_assert_false(time_use_only_spins(tree, index, &parse));
	for (size_t i = 0; i < G_N_ELEMENTS(stretches); i++)
		add_stretch(tree, &stretches[i], PATH_THROUGHPUT);
	g_assert_true(time_use_only_spins(tree, index, &parse));
	g_assert_false(time_use_only_spins(tree, index, &flush));
	stack_index_free(index);
	call_tree_free(tree);
}

static void test_no_pause_ranks_by_share(void)
{
	play((struct scene){ .stretches = server });
	g_assert_true(is_ranked);
	assert_text(report, "points 0 name", "done");
	assert_text(report, "paths 0 measure", "throughput");
	assert_number(report, "paths 0 ns", PIECES * 100 * MS);
	assert_number(report, "paths 0 parts program", 0.15);
	assert_number(report, "paths 0 parts libraries", 0.04);
	assert_number(report, "paths 0 parts kernel", 0.06);
	assert_number(report, "paths 0 parts disk", 0.54);
	assert_number(report, "paths 0 parts idle", 0.16);
	assert_text(report, "paths 0 targets 0 target", "/src/a.c:30");
	assert_number(report, "paths 0 targets 0 critical_share", 0.6);
	assert_number(report, "paths 0 targets 0 time disk", 0.9);
	assert_number(target_named("/src/a.c:10"), "critical_share", 0.2);
	assert_number(target_named("/src/a.c:3"), "critical_share", 0);
	assert_number(target_named("p:tidy"), "critical_share", 0);
	g_assert_true(json_is_false(at(target_named("p:main"), "may_lead")));
	g_assert_cmpuint(json_array_size(at(report, "results")), ==, 0);

	assert_says("Critical path: disk 54%, waiting for requests 16%, the program's code 15%");
	assert_says("throttled by a CPU quota for 5%");
	assert_says("Look first at a.c:30");
	assert_says("   1   60.0%  a.c:30\n");
	assert_says("its time is CPU 10%, disk 90%");
	assert_says("its wait for other threads is not sped up");
	assert_omits("%  p:main");
	assert_omits("%  p:save");
	assert_omits("ptimis");
	assert_omits("are rough");
}

static void test_waits_are_not_cpu_time(void)
{
	g_autoptr(GString) text = record((struct scene){ server, .tried = &parse },
					 g_string_new(NULL));
	struct profile *profile = read_text(text, NULL);

	g_assert_cmpuint(g_array_index(profile->totals, struct count, 0).value, ==, PIECES * 20);
	g_assert_cmpuint(profile_experiment(profile, 0)->waited_ns, ==, 7 * MS);
	profile_free(profile);

	play((struct scene){ server, .tried = &flush, .slope = 0.6 });
	assert_number(report, "results 0 gain", 0.3);
	assert_number(report, "results 0 critical_share", 0.6);
	assert_number(report, "results 0 time cpu", 0.1);
	assert_number(report, "results 0 self_share", 0.06);
	assert_number(report, "results 0 total_share", 0.06);
	assert_number(report, "kernel share", 0.06);
	g_assert_true(json_is_true(at(target_named("p:flush"), "tried")));
	g_assert_true(json_is_false(at(target_named("p:parse"), "tried")));
	assert_says("Optimise a.c:30");
	assert_says("60.0% of the critical path; its time is CPU 10%, disk 90%");
	assert_says("no gain measured yet:\n\n       share  code\n       24.0%  p:parse\n");
}

static void test_a_wait_is_not_optimised(void)
{
	const struct target disk = { .kind = TARGET_WAIT, .name = "disk" };
	const struct target call = { .kind = TARGET_CALL, .name = "p:save>wait:disk" };

	play((struct scene){ server, .tried = &disk, .slope = 0.54 });
	assert_number(report, "results 0 critical_share", 0.54);
	assert_says("With a disk twice as fast, time per visit falls by 27.0%.");
	assert_omits("ptimis");
	play((struct scene){ server, .tried = &call, .slope = 0.54 });
	assert_says("50% means a disk twice as fast for p:save");
	play((struct scene){ server, .tried = &disk });
	assert_omits("ptimis");
}

/* handle() is no wrapper, as half its time is off the path. */
static void test_the_most_specific_code_leads(void)
{
	play((struct scene){ .stretches = (const struct stretch[]){
		{ .frames = "main:1 handle:10 nap:20 wait:timer", 50, 50 },
		{ .frames = "main:1 handle:11", 50, 1 },
		{ .frames = "main:2 other:30", 49, 49 },
		{}
	} });
	assert_text(report, "paths 0 targets 0 target", "/src/a.c:20");
}

#define ENTER(caller)	"main:1 " caller " mutex_enter:5 _c_pthread_mutex_lock _c_futex wait:thread"
#define LEAVE(caller)	"main:1 " caller " mutex_leave:6 _c_pthread_mutex_unlock"
#define RECEIVE		"main:2 receive:70 _c_read syscall:read wait:thread"

static void test_one_lock_is_one_entry(void)
{
	play((struct scene){ .stretches = (const struct stretch[]){
		{ .frames = "main:1 step:11 run:50", 50, 50 },
		{ .frames = "main:1 step:12 sort:60", 30, 30 },
		{ .frames = "main:3 idle:80", 20, 20 },
		{ "", 0, 40, ENTER("step:10"), LEAVE("step:13") },
		{ "", 0, 20, ENTER("bind:20"), LEAVE("step:13") },
		{ "", 0, 5, ENTER("bind:20"), NULL },
		{ "", 0, 15, "main:1 other:30 _c_pthread_mutex_lock wait:thread", LEAVE("step:13") },
		{ "main:1 step:11 run:50", 0, 3, ENTER("step:10"), LEAVE("step:13") },
		{ "main:1 step:12 sort:60", 0, 1, ENTER("bind:20"), LEAVE("step:13") },
		{ "", 0, 90, RECEIVE, "main:3 send:90 _c_write" },
		{}
	} });
	g_assert_cmpuint(json_array_size(at(report, "paths 0 locks")), ==, 2);
	assert_number(report, "paths 0 ns", PIECES * 100 * MS);
	assert_text(report, "paths 0 locks 0 kind", "lock");
	assert_number(report, "paths 0 locks 0 share", 0.8);
	assert_text(report, "paths 0 locks 0 waited_at", "/src/a.c:5");
	assert_text(report, "paths 0 locks 0 waited_in", "p:_c_pthread_mutex_lock");
	assert_text(report, "paths 0 locks 0 released_at", "/src/a.c:6");
	assert_text(report, "paths 0 locks 0 callers 0 target", "p:step");
	assert_number(report, "paths 0 locks 0 callers 0 share", 0.5);
	assert_text(report, "paths 0 locks 0 callers 1 target", "p:bind");
	assert_text(report, "paths 0 locks 0 under 0 target", "/src/a.c:50");
	assert_number(report, "paths 0 locks 0 under 0 share", 0.75);
	assert_text(report, "paths 0 locks 1 kind", "handover");
	assert_says("A contended lock is on 80% of the path: it is waited for at a.c:5 in mutex_enter");
	assert_says("Its chief callers: step 50%, bind 31%, main 19%.");
	assert_omits("callers: main");
	assert_says("For 90% of the path, a thread waits at a.c:70 in receive (p:_c_read)");
}

static void test_the_calls_tell_a_lock(void)
{
	play((struct scene){ .stretches = (const struct stretch[]){
		{ .frames = "main:1 work:10", 100, 100 },
		{ "", 0, 50, "main:1 take:20 _c_hidden wait:thread", "main:1 give:30 _c_sem_post" },
		{ "", 0, 60, "main:2 _c_pthread_cond_wait _c_lll_lock_wait wait:thread", LEAVE("f:3") },
		{ "", 0, 10, ENTER("f:4"), LEAVE("f:3") },
		{}
	} });
	assert_text(report, "paths 0 locks 0 kind", "semaphore");
	assert_text(report, "paths 0 locks 1 kind", "lock");
	assert_number(report, "paths 0 locks 1 share", 0.1);
	assert_text(report, "paths 0 locks 2 kind", "handover");
}

static void test_a_queue_for_cpus_is_no_lock(void)
{
	const struct target cpu = { .kind = TARGET_WAIT, .name = "cpu" };

	play((struct scene){ .tried = &cpu, .slope = 0.8, .stretches = (const struct stretch[]){
		{ .frames = "process:p main:1 work:10", 9, 9 },
		{ .frames = "process:p wait:cpu", 1, 1 },
		{ "", 0, 7, "process:p wait:cpu", NULL },
		{ "process:p main:1 work:10", 0, 7, "process:p wait:cpu", NULL },
		{}
	} });
	g_assert_cmpuint(json_array_size(at(report, "paths 0 locks")), ==, 0);
	assert_number(report, "results 0 critical_share", 0.8);
	assert_says("Threads queued for the CPUs that ran 70% of it.");
	assert_says("--what-if wait:cpu");
	assert_says("With twice as many CPUs");
	assert_says("Only 80 ms of it was seen");
}

static void test_runs_add_up_by_point_and_measure(void)
{
	const struct stretch other[] = { { .frames = "main:4 tidy:40", 100, 100 }, {} };
	g_autoptr(GString) text = record((struct scene){ other, .kind = PATH_SLOWEST },
					 g_string_new(NULL));

	record((struct scene){ server, .kind = PATH_REQUESTS }, text);
	show(record((struct scene){ other, .kind = PATH_REQUESTS }, text));
	g_assert_cmpuint(json_array_size(at(report, "paths")), ==, 2);
	assert_text(report, "paths 0 measure", "latency");
	assert_number(report, "paths 0 ns", 2 * PIECES * 100 * MS);
	assert_number(target_named("/src/a.c:30"), "critical_share", 0.3);
	assert_text(report, "paths 1 measure", "p99");
	assert_number(report, "paths 1 parts program", 1);
	assert_omits("p50");
}

static void test_a_missing_path_is_null(void)
{
	const struct stretch counted[] = { { .frames = "main:1 parse:10", 100 }, {} };
	g_autoptr(GString) text = record((struct scene){ counted, .tried = &parse, .slope = 1 },
					 g_string_new(NULL));

	show(text);
	g_assert_true(json_is_null(at(report, "results 0 critical_share")));
	assert_says("has no critical path");
	assert_says("throttled by a CPU quota for 25%");
	g_assert_cmpuint(g_string_replace(text, "\"paths\":[],\"path_counts\":[],", "", 0), ==,
			 PIECES);
	show(text);
	assert_omits("critical path");
	play((struct scene){ .stretches = counted });
	g_assert_false(is_ranked);
}

static void expect_damage(const char *good, const char *bad, const char *key)
{
	g_autoptr(GString) text = record((struct scene){ .stretches = server }, g_string_new(NULL));
	g_autoptr(GError) error = NULL;

	g_assert_cmpuint(g_string_replace(text, good, bad, 1), ==, 1);
	g_assert_null(read_text(text, &error));
	g_assert_nonnull(strstr(error->message, key));
}

static void test_damage(void)
{
	g_autoptr(GString) text = record((struct scene){ .stretches = server }, g_string_new(NULL));

	expect_damage("\"path_counts\":[0,", "\"path_counts\":[1,", "p.jsonl:2: \"path_counts\"");
	expect_damage("\"path_counts\":[", "\"path_counts\":[0,1,999,0,1,", "\"path_counts\"");
	expect_damage("\"point\":\"done\"", "\"point\":1", "\"paths\"");
	g_string_replace(text, "\"throughput\"", "\"p99.9\"", 1);
	show(text);
	assert_number(report, "paths 0 ns", (PIECES - 1) * 100 * MS);
}

/* As the agent's limits allow: every table is full, of numbers that a busy minute could give. */
static void test_the_largest_piece_opens(void)
{
	g_autoptr(GString) text = g_string_new(NULL);
	struct profile_writer *writer = profile_writer_to_sink(append, text);
	struct call_tree *tree = call_tree_new();
	uint32_t path = paths_add(call_tree_paths(tree), (struct path){ "done", PATH_THROUGHPUT });
	struct profile *profile;

	for (uint32_t i = 0; call_tree_size(tree).nodes < TREE_MAX_NODES; i++) {
		unsigned int number = i % TREE_MAX_FUNCTIONS;
		g_autofree char *name = g_strdup_printf("p:%0*u", 66, number);
		struct frame frame = { { .kind = TARGET_FUNCTION, .name = name, .object = "/bin/p",
					 .build_id = name }, name, i + 1, FRAME_IN_SCOPE };
		uint32_t node = call_tree_add_node(tree, i / 2, call_tree_add_frame(tree, &frame));

		call_tree_add_count(tree, (struct call_count){ node, CALL_TREE_ANY_THREAD, 99, 99 * MS });
		if (node < TREE_MAX_NODES - TREE_MAX_COUNTS)
			continue;
		call_tree_add_count(tree, (struct call_count){ node, 4000000, 99, 99 * MS });
		paths_add_count(call_tree_paths(tree),
				(struct path_count){ path, node, node, node, 60000 * MS });
	}
	g_assert_cmpuint(call_tree_size(tree).name_bytes, >=, TREE_MAX_NAME_BYTES);
	profile_write_startup(writer, &(struct profile_startup){ 0 }, NULL);
	g_assert_true(profile_write_tree(writer, tree, NULL));
	g_test_message("%zu bytes", text->len);
	profile = read_text(text, NULL);
	g_assert_cmpuint(paths_nr_counts(call_tree_paths(profile->tree)), ==, TREE_MAX_COUNTS);
	profile_free(profile);
	call_tree_free(tree);
	profile_writer_close(writer, NULL);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/path/no-pause", test_no_pause_ranks_by_share);
	g_test_add_func("/path/not-cpu-time", test_waits_are_not_cpu_time);
	g_test_add_func("/path/wait-words", test_a_wait_is_not_optimised);
	g_test_add_func("/path/specific", test_the_most_specific_code_leads);
	g_test_add_func("/path/one-lock", test_one_lock_is_one_entry);
	g_test_add_func("/path/kinds-of-lock", test_the_calls_tell_a_lock);
	g_test_add_func("/path/queue", test_a_queue_for_cpus_is_no_lock);
	g_test_add_func("/path/spin", test_a_spin_is_a_wait);
	g_test_add_func("/path/only-spins", test_only_a_pure_spin_is_one);
	g_test_add_func("/path/runs", test_runs_add_up_by_point_and_measure);
	g_test_add_func("/path/missing", test_a_missing_path_is_null);
	g_test_add_func("/path/damage", test_damage);
	g_test_add_func("/path/largest", test_the_largest_piece_opens);
	return g_test_run();
}
