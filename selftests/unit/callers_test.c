// SPDX-License-Identifier: GPL-2.0
/* Modelled programs of one or two threads, from their stacks through a profile to the report. */
#include <math.h>

#include "analysis/comparison.h"
#include "plan/planner.h"
#include "profile/reader.h"
#include "profile/writer.h"
#include "spelled_stack.h"

#define MS		1000000
#define WINDOW_MS	100

struct chain {
	const char *frames;
	unsigned int samples;	/* in each window */
	uint32_t thread;	/* only thread 0 is waited for */
};

static struct profile *profile;
static struct analysis *analysis;

static bool selects(struct stack_index *index, const struct target *target, uint32_t node)
{
	uint32_t number = stack_index_add(index, target);
	struct stack stack = stack_index_list(index, node);

	for (uint32_t i = 0; i < stack.count; i++)
		if (stack.entries[i].target == number)
			return true;
	return false;
}

static void take_samples(struct planner *planner, struct call_tree *tree, const struct chain *paths)
{
	for (; paths->frames; paths++) {
		uint32_t node = spelled_stack(tree, paths->frames);

		call_tree_add_count(tree,
				    (struct call_count){ node, paths->thread + 1, paths->samples,
							 paths->samples * (uint64_t)MS });
		for (unsigned int i = 0; i < paths->samples; i++)
			planner_note_sample(planner, node);
	}
}

static void run_window(struct planner *planner, struct call_tree *tree, const struct chain *paths,
		       struct profile_writer *writer, unsigned int number)
{
	struct stack_index *index = stack_index_new(tree);
	__u64 visits[COZ_MAX_POINTS] = { 100 };
	uint64_t selected = 0, critical = 0;
	struct profile_experiment record;
	struct choice choice;

	g_assert_true(planner_next(planner, &choice));
	take_samples(planner, tree, paths);
	for (; paths->frames; paths++) {
		bool is_selected = selects(index, choice.target, spelled_stack(tree, paths->frames));

		selected += is_selected * paths->samples;
		critical += is_selected * paths->samples * !paths->thread;
	}
	stack_index_free(index);
	record = (struct profile_experiment){
		.selected = *choice.target,
		.virtual_speedup = choice.speedup / 100.0,
		.duration_ns = WINDOW_MS * MS - critical * MS * choice.speedup / 100,
		.real_duration_ns = WINDOW_MS * MS,
		.start_ns = (uint64_t)number * WINDOW_MS * MS,
		.selected_samples = selected,
		.selected_ns = selected * MS,
		.points = &(struct profile_throughput){ "done", visits[0] },
		.nr_points = 1,
		.tree = tree,
	};
	g_assert_true(profile_write_experiment(writer, &record, NULL));
	planner_note_result(planner, &choice, &(struct outcome){
		.virtual_ns = record.duration_ns,
		.real_ns = record.real_duration_ns,
		.selected_ns = record.selected_ns,
		.visits = visits,
	});
}

static void append(const GString *records, void *text)
{
	g_string_append(text, records->str);
}

/* The tree is replaced half way, and the run is killed. */
static GString *record(const struct chain *paths, const struct target *named, unsigned int windows)
{
	GString *text = g_string_new(NULL);
	struct profile_writer *writer = profile_writer_to_sink(append, text);
	json_auto_t *settings = json_pack(named ? "{s[s]}" : "{}", "what_if", "");
	struct call_tree *trees[] = { call_tree_new(), call_tree_new() };
	struct planner *planner = planner_new(1, NULL, 0);

	profile_write_startup(writer, &(struct profile_startup){ .settings = settings }, NULL);
	planner_watch(planner, trees[0]);
	take_samples(planner, trees[0], paths);
	if (named)
		planner_name_target(planner, named);
	for (unsigned int i = 0; i < windows; i++) {
		if (i == windows / 2) {
			planner_watch(planner, trees[1]);
			profile_writer_forget_tree(writer);
		}
		run_window(planner, trees[i >= windows / 2], paths, writer, i);
	}
	planner_free(planner);
	call_tree_free(trees[0]);
	call_tree_free(trees[1]);
	profile_writer_close(writer, NULL);
	return text;
}

static bool load(const GString *text, GError **err)
{
	FILE *stream = fmemopen(text->str, text->len, "r");
	bool is_read;

	g_clear_pointer(&analysis, analysis_free);
	g_clear_pointer(&profile, profile_free);
	profile = profile_new();
	is_read = profile_read_stream(profile, stream, "p.jsonl", err);
	fclose(stream);
	analysis = analysis_new(profile);
	return is_read;
}

static void report(const struct chain *paths, const struct target *named)
{
	g_autoptr(GString) text = record(paths, named, 120);

	g_assert_true(load(text, NULL));
}

static bool is_spelled(const struct attribution *code, const char *spelling)
{
	g_autofree char *own = target_spelling(code->target);

	return g_str_equal(own, spelling);
}

/* The row that has @spelling, as its own name or another. */
static const struct result *row_of(const char *spelling)
{
	for (size_t i = 0; i < analysis->results->len; i++) {
		const struct result *result = analysis_result(analysis, i);
		const GPtrArray *same = result->code->same;

		for (unsigned int j = 0; same && j < same->len; j++)
			if (is_spelled(same->pdata[j], spelling))
				return result;
		if (is_spelled(result->code, spelling))
			return result;
	}
	return NULL;
}

static void check_row(const char *spelling, double gain)
{
	g_assert_nonnull(row_of(spelling));
	g_assert_cmpfloat_with_epsilon(row_of(spelling)->gain.value, gain, 0.002);
}

static void check_headline(const char *spelling, double gain)
{
	g_autofree char *first = target_spelling(analysis_result(analysis, 0)->target);

	g_assert_cmpstr(first, ==, spelling);
	check_row(spelling, gain);
}

static const struct chain gatherer[] = {
	{ "process:p main:1 request:10 wrap:20 outer:30", 10, 0 },
	{ "process:p main:1 request:10 wrap:20 outer:31 inner:40", 25, 0 },
	{ "process:p main:1 request:10 wrap:20 outer:32 _read kernel syscall:read kernel:copy", 25,
	  0 },
	{ "process:p main:1 request:11 other:50", 30, 0 },
	{ "process:p main:1 request:11 other:51 inner:40", 10, 0 },
	{}
};

static void test_a_caller_that_gathers_leads_and_its_lines_follow(void)
{
	const struct attribution *outer;

	report(gatherer, NULL);
	check_headline("p:outer", 0.3);
	g_assert_true(row_of("/src/a.c:10") == row_of("p:outer"));
	g_assert_true(row_of("p:wrap") == row_of("p:outer"));
	check_row("/src/a.c:30", 0.05);
	check_row("/src/a.c:31", 0.125);
	check_row("/src/a.c:32", 0.125);
	check_row("p:other", 0.2);
	g_assert_null(row_of("p:main"));
	g_assert_null(row_of("p:request"));

	outer = row_of("p:outer")->code;
	g_assert_cmpfloat_with_epsilon(outer->total_share, 0.6, 1e-9);
	g_assert_cmpfloat_with_epsilon(outer->self_share, 0.35, 1e-9);
	g_assert_cmpfloat_with_epsilon(outer->kernel_share, 0.25, 1e-9);
	g_assert_cmpstr(g_array_index(outer->kernel_functions, struct kernel_part, 0).target->name,
			==, "copy");
	g_assert_cmpstr(row_of("/src/a.c:30")->code->function->name, ==, "p:outer");
}

static void test_a_wrapper_has_a_row_and_does_not_lead(void)
{
	report((const struct chain[]){
		{ "main:1 wrap:10", 2, 0 },
		{ "main:1 wrap:11 work:20", 60, 0 },
		{ "main:2 rest:30", 38, 0 },
		{}
	}, NULL);
	check_headline("/src/a.c:20", 0.3);
	check_row("p:wrap", 0.31);
}

static void report_on_a_handler(unsigned int main_part)
{
	report((const struct chain[]){
		{ "_serve:1 handle:10 price:20", main_part, 0 },
		{ "_serve:1 handle:11 render:30", (80 - main_part) / 2, 0 },
		{ "_serve:1 handle:12 _write:40", (80 - main_part) / 2, 0 },
		{ "_serve:2 _parse:50", 20, 0 },
		{}
	}, NULL);
}

static void test_a_handler_leaves_the_lead_to_its_main_part(void)
{
	report_on_a_handler(50);
	check_headline("/src/a.c:20", 0.25);
	check_row("p:handle", 0.4);
}

static void test_a_handler_may_be_beneath_a_callback_with_all_the_time(void)
{
	report((const struct chain[]){
		{ "_start:1 main:2 _serve:3 received:5 handle:10 price:20", 50, 0 },
		{ "_start:1 main:2 _serve:3 received:5 handle:11 render:30", 38, 0 },
		{ "_start:1 main:2 _serve:3 received:6 _write:40", 10, 0 },
		{ "_start:1 main:2 _serve:4 _read:50", 2, 0 },
		{}
	}, NULL);
	check_headline("/src/a.c:20", 0.25);
}

static void test_a_handler_with_all_the_time_is_no_threads_loop(void)
{
	report((const struct chain[]){
		{ "_start:1 _run:2 _poll:3 _read:4 _emit:5 received:6 handle:10 price:20", 50, 0 },
		{ "_start:1 _run:2 _poll:3 _read:4 _emit:5 received:6 handle:11 render:30", 38, 0 },
		{ "_start:1 _run:2 _poll:3 _read:4 _emit:5 received:7 _write:40", 10, 0 },
		{ "_start:1 _run:2 _poll:3 _read:4", 2, 0 },
		{}
	}, NULL);
	check_headline("/src/a.c:20", 0.25);
}

static void test_a_handler_with_no_main_part_leads(void)
{
	report_on_a_handler(30);
	check_headline("p:handle", 0.4);
}

static void test_what_the_programs_own_loop_calls_is_no_handler(void)
{
	report((const struct chain[]){
		{ "_start:1 main:2 outer:10 price:20", 50, 0 },
		{ "_start:1 main:2 outer:11 render:30", 30, 0 },
		{ "_start:1 main:3 other:40", 20, 0 },
		{}
	}, NULL);
	check_headline("p:outer", 0.4);
}

static void test_one_of_many_handlers_leads(void)
{
	report((const struct chain[]){
		{ "_serve:1 search:10 price:20", 28, 0 },
		{ "_serve:1 search:11 render:30", 12, 0 },
		{ "_serve:1 buy:40", 30, 0 },
		{ "_serve:1 sell:50", 30, 0 },
		{}
	}, NULL);
	check_headline("p:search", 0.2);
}

/* Each loop is only half of all the time, beneath a start that they share. */
static void test_a_threads_loop_does_not_lead(void)
{
	report((const struct chain[]){
		{ "start:1 serve:10 parse:20", 45, 0 },
		{ "start:1 serve:11 reply:30", 55, 0 },
		{ "start:1 sweep:40 mark:50", 60, 1 },
		{ "start:1 sweep:41 free:60", 40, 1 },
		{}
	}, NULL);
	check_headline("/src/a.c:30", 0.275);
	g_assert_null(row_of("p:serve"));
	g_assert_null(row_of("p:sweep"));
}

static void test_a_loop_that_works_itself_does_not_lead(void)
{
	report((const struct chain[]){
		{ "main:1 step:10", 60, 0 },
		{ "main:1 step:11 rest:20", 40, 0 },
		{}
	}, NULL);
	check_headline("/src/a.c:10", 0.3);
	check_row("p:step", 0.5);
}

/* The function is hotter, but its second line runs on a thread that nothing waits for. */
static void test_the_part_that_holds_the_gain_leads(void)
{
	report((const struct chain[]){
		{ "main:1 shared:10", 59, 0 },
		{ "main:1 shared:11", 1, 0 },
		{ "main:2 rest:20", 40, 0 },
		{ "aside:30 shared:11", 50, 1 },
		{ "aside:31 idle:40", 50, 1 },
		{}
	}, NULL);
	check_row("p:shared", 0.3);
	check_headline("/src/a.c:10", 0.295);
}

static void test_recursion_counts_once(void)
{
	report((const struct chain[]){
		{ "main:1 deep:10 deep:10 deep:10 deep:11 leaf:20", 20, 0 },
		{ "main:1 deep:10 deep:11 leaf:20", 20, 0 },
		{ "main:2 a:30", 30, 0 },
		{ "main:3 b:40", 30, 0 },
		{}
	}, NULL);
	check_headline("/src/a.c:20", 0.2);
	check_row("/src/a.c:1", 0.2);
	g_assert_cmpfloat_with_epsilon(row_of("p:deep")->code->total_share, 0.4, 1e-9);
}

static void test_named_targets_keep_their_names_and_shares(void)
{
	static const struct {
		enum target_kind kind;
		const char *name;
		const char *spelling;
		double share;
	} cases[] = {
		{ TARGET_CALL, "p:outer>p:inner", "p:outer>p:inner", 0.25 },
		{ TARGET_CALL, "p:inner>p:outer", "p:inner>p:outer", 0 },
		{ TARGET_CALL, "/src/a.c:10>syscall:read", "/src/a.c:10>syscall:read", 0.25 },
		{ TARGET_FILES, "src", "file:src", 1 },
		{ TARGET_BINARIES, "q", "binary:q", 0 },
		{ TARGET_PROCESS, "*", "process:*", 1 },
		{ TARGET_KERNEL, "", "kernel", 0.25 },
		{ TARGET_SYSCALL, "read", "syscall:read", 0.25 },
		{ TARGET_KERNEL_FUNCTION, "copy", "kernel:copy", 0.25 },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		report(gatherer, &(struct target){ .kind = cases[i].kind, .name = cases[i].name });
		check_headline(cases[i].spelling, cases[i].share / 2);
		g_assert_cmpint(analysis_result(analysis, 0)->target->kind, ==, cases[i].kind);
		g_assert_cmpfloat_with_epsilon(analysis_result(analysis, 0)->code->total_share,
					       cases[i].share, 1e-9);
	}
	report(gatherer, &(struct target){ TARGET_FUNCTION, 0, "p:main", "/bin/p", NULL, NULL });
	check_headline("p:main", 0.5);
	g_assert_true(analysis_recommends(analysis_result(analysis, 0)));
	report(gatherer, &(struct target){ TARGET_FUNCTION, 0, "p:outer", "/bin/p", NULL, NULL });
	g_assert_null(row_of("p:wrap"));
}

static void test_a_library_is_without_its_callbacks(void)
{
	static const struct chain paths[] = {
		{ "_c_start main:1 _c_sort compare:10", 40, 0 },
		{ "_c_start main:1 _c_sort", 20, 0 },
		{ "_c_start main:2 _z_pack _c_read kernel syscall:read", 10, 0 },
		{ "_c_start main:2 _z_pack", 30, 0 },
		{ "_c_start _z_work", 96, 1 },
		{ "_c_start _z_work _c_copy", 4, 1 },
		{}
	};
	static const struct {
		const char *name;
		double gain, share;
	} cases[] = { { "libc", 0.15, 0.17 }, { "libz", 0.2, 0.68 }, { "p", 0.5, 0.5 } };

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *spelling = g_strconcat("binary:", cases[i].name, NULL);

		report(paths, &(struct target){ .kind = TARGET_BINARIES, .name = cases[i].name });
		check_headline(spelling, cases[i].gain);
		g_assert_cmpfloat_with_epsilon(analysis_result(analysis, 0)->code->total_share,
					       cases[i].share, 1e-9);
	}
}

static void test_a_missing_or_damaged_piece(void)
{
	g_autoptr(GString) text = record(gatherer, NULL, 40), damaged = g_string_new(text->str);
	const char *first = strchr(text->str, '\n') + 1;
	g_autoptr(GError) error = NULL;

	g_string_erase(text, first - text->str, strchr(strchr(first, '\n') + 1, '\n') + 1 - first);
	g_assert_true(load(text, NULL));
	g_assert_nonnull(strstr(profile->notes->pdata[0], "lines of this run are missing"));
	g_assert_cmpuint(profile->totals->len, ==, 0);
	check_headline("p:outer", 0.3);

	/* A later piece has only counts. */
	g_string_assign(text, damaged->str);
	first = strstr(strstr(text->str, "\"number\":5}"), "{\"schema\":\"coz.profile/v1\",\"event\":\"exp");
	g_string_erase(text, first - text->str, strchr(strchr(first, '\n') + 1, '\n') + 1 - first);
	g_assert_true(load(text, NULL));
	g_assert_cmpuint(profile->totals->len, ==, 0);

	g_string_replace(damaged, "\"nodes\":[0,", "\"nodes\":[99,", 1);
	g_assert_false(load(damaged, &error));
	g_assert_nonnull(strstr(error->message, "p.jsonl:2: \"nodes\" of \"tree\""));
}

/* With one thread, a row's slope is its total share, and that of all that it stands for. */
static void test_random_trees(void)
{
	for (uint32_t seed = 0; seed < 20; seed++) {
		g_autoptr(GRand) random = g_rand_new_with_seed(seed);
		g_autoptr(GStringChunk) texts = g_string_chunk_new(1024);
		struct chain paths[11] = { 0 };

		for (size_t i = 0; i + 1 < G_N_ELEMENTS(paths); i++) {
			g_autoptr(GString) frames = g_string_new("main:1");

			for (int depth = g_rand_int_range(random, 1, 6); depth--;) {
				int line = g_rand_int_range(random, 2, 14);

				g_string_append_printf(frames, " f%d:%d", line / 2, line);
			}
			paths[i] =
				(struct chain){ g_string_chunk_insert(texts, frames->str), 10, 0 };
		}
		report(paths, NULL);
		g_assert_true(analysis_recommends(analysis_result(analysis, 0)));
		g_assert_false(is_spelled(analysis_result(analysis, 0)->code, "p:main"));
		for (size_t i = 0; i < analysis->results->len; i++) {
			const struct result *result = analysis_result(analysis, i);
			const GPtrArray *same = result->code->same;

			g_assert_cmpfloat_with_epsilon(result->slope.value,
						       result->code->total_share, 0.002);
			for (unsigned int j = 0; same && j < same->len; j++) {
				const struct attribution *other = same->pdata[j];

				g_assert_cmpfloat_with_epsilon(other->total_share,
							       result->slope.value, 0.002);
			}
		}
	}
}

static void test_deep_stacks_make_no_loop_of_the_rest(void)
{
	report((const struct chain[]){
		{ "process:p main:1 outer:10", 30, 0 },
		{ "process:p main:1 outer:11", 30, 0 },
		{ "process:deep descend:20 descend:21", 40, 0 },
		{}
	}, NULL);
	check_headline("p:outer", 0.3);
	g_assert_null(row_of("p:outer")->code->same);
}

static void test_merged_runs(void)
{
	const struct target main = { TARGET_FUNCTION, 0, "p:main", "/bin/p", NULL, NULL };
	g_autoptr(GString) text = record(gatherer, NULL, 60), rebuilt = g_string_new(text->str);
	g_autoptr(GString) guided = record(gatherer, &main, 60);

	g_string_replace(rebuilt, "\"object\":", "\"build_id\":\"ab\",\"object\":", 0);
	g_string_append(g_string_append(text, rebuilt->str), guided->str);
	g_assert_true(load(text, NULL));
	check_headline("p:outer", 0.3);
	check_row("p:main", 0.5);
	g_assert_cmpfloat_with_epsilon(row_of("p:outer")->code->total_share, 0.6, 1e-9);
}

static void test_a_diff_finds_a_line_under_its_callee(void)
{
	g_autoptr(GArray) comparisons = NULL;
	struct profile *earlier;
	struct analysis *before;

	report(gatherer, &(struct target){ TARGET_LINE, 10, "/src/a.c", "/bin/p", NULL, NULL });
	earlier = g_steal_pointer(&profile);
	before = g_steal_pointer(&analysis);
	report(gatherer, NULL);
	comparisons = comparisons_new(before, analysis);
	g_assert_true(g_array_index(comparisons, struct comparison, 0).same_line == row_of("p:outer"));
	analysis_free(before);
	profile_free(earlier);
}

static void test_spellings(void)
{
	static const char *const calls[][2] = {
		{ "a>b", ">b" }, { "f<int>>g<long>", ">g<long>" }, { "x::operator>>>g", ">g" },
		{ "x::operator->(a<b>)>g", ">g" }, { "<A as fn() -> B>::f>g", ">g" },
		{ "f<int>", NULL }, { "operator>=", NULL },
	};
	const char *name;

	for (size_t i = 0; i < G_N_ELEMENTS(calls); i++)
		g_assert_cmpstr(target_find_call(calls[i][0]), ==, calls[i][1]);
	g_assert_cmpint(target_kind_by_prefix("kernel::run", &name), ==, TARGET_FUNCTION);
	g_assert_cmpint(target_kind_by_prefix("kernel_main", &name), ==, TARGET_FUNCTION);
	g_assert_true(target_matches_source("net", "/src/net/tcp.c"));
	g_assert_true(target_matches_source("net/", "/src/net/tcp.c"));
	g_assert_true(target_matches_source("%/t*.c", "/src/net/tcp.c"));
	g_assert_false(target_matches_source("net", "/src/ethernet/network.c"));
	g_assert_false(target_matches_source("/net", "/src/net/tcp.c"));
	g_assert_true(target_matches_binary("libc", "/lib/libc.so.6"));
	g_assert_false(target_matches_binary("libc", "/lib/libc-client.so"));
	g_assert_false(target_matches_binary("lib", "/lib/libc.so.6"));
	g_assert_true(target_matches_process("a-very-long-program", "a-very-long-pro"));
	g_assert_false(target_matches_process("php", "php-fpm"));
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/callers/gatherer", test_a_caller_that_gathers_leads_and_its_lines_follow);
	g_test_add_func("/callers/handler/one-part", test_a_handler_leaves_the_lead_to_its_main_part);
	g_test_add_func("/callers/handler/callback", test_a_handler_may_be_beneath_a_callback_with_all_the_time);
	g_test_add_func("/callers/handler/deep", test_a_handler_with_all_the_time_is_no_threads_loop);
	g_test_add_func("/callers/handler/many-parts", test_a_handler_with_no_main_part_leads);
	g_test_add_func("/callers/handler/own-loop", test_what_the_programs_own_loop_calls_is_no_handler);
	g_test_add_func("/callers/handler/many", test_one_of_many_handlers_leads);
	g_test_add_func("/callers/wrapper", test_a_wrapper_has_a_row_and_does_not_lead);
	g_test_add_func("/callers/loop", test_a_threads_loop_does_not_lead);
	g_test_add_func("/callers/working-loop", test_a_loop_that_works_itself_does_not_lead);
	g_test_add_func("/callers/part", test_the_part_that_holds_the_gain_leads);
	g_test_add_func("/callers/recursion", test_recursion_counts_once);
	g_test_add_func("/callers/named", test_named_targets_keep_their_names_and_shares);
	g_test_add_func("/callers/pieces", test_a_missing_or_damaged_piece);
	g_test_add_func("/callers/random", test_random_trees);
	g_test_add_func("/callers/deep", test_deep_stacks_make_no_loop_of_the_rest);
	g_test_add_func("/callers/library", test_a_library_is_without_its_callbacks);
	g_test_add_func("/callers/merged", test_merged_runs);
	g_test_add_func("/callers/diff", test_a_diff_finds_a_line_under_its_callee);
	g_test_add_func("/callers/spellings", test_spellings);
	return g_test_run();
}
