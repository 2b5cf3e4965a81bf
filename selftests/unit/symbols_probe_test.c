// SPDX-License-Identifier: GPL-2.0
/* Probe sites, judged by single-stepping the program and counting the visits to them. */
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "symbols/elf/flow.h"
#include "symbols/nearest.h"
#include "symbols/probe_sites.h"
#include "symbols_fixture.h"

#define PASSES 5

static bool resume(pid_t pid, enum __ptrace_request how)
{
	int status;

	g_assert_no_errno(ptrace(how, pid, NULL, NULL));
	g_assert_cmpint(waitpid(pid, &status, 0), ==, pid);
	return WIFSTOPPED(status);
}

/* The address of each instruction that the program runs, from its signal on. */
static GArray *trace_program(void)
{
	GArray *trace = g_array_new(false, false, sizeof(uint64_t));
	pid_t pid = fork();

	if (!pid) {
		ptrace(PTRACE_TRACEME, 0, NULL, NULL);
		execl("./program", "program", G_STRINGIFY(PASSES), NULL);
		_exit(1);
	}
	g_assert_cmpint(waitpid(pid, NULL, 0), ==, pid);
	g_assert_true(resume(pid, PTRACE_CONT));
	while (resume(pid, PTRACE_SINGLESTEP)) {
		struct user_regs_struct registers;

		g_assert_no_errno(ptrace(PTRACE_GETREGS, pid, NULL, &registers));
		g_array_append_vals(trace, &registers.rip, 1);
	}
	return trace;
}

static uint64_t address_at(const GArray *instructions, uint64_t offset)
{
	for (unsigned int i = 0; i < instructions->len; i++) {
		if (g_array_index(instructions, struct fixture_instruction, i).offset == offset)
			return g_array_index(instructions, struct fixture_instruction, i).address;
	}
	g_error("No instruction begins at offset %" G_GUINT64_FORMAT, offset);
}

static unsigned int count_visits(const GArray *trace, const char *spec)
{
	struct symbolizer *symbolizer = fixture_symbolizer("program", "nothing", "nothing");
	g_autoptr(GArray) instructions = fixture_instructions("program", NULL);
	GError *err = NULL;
	g_autoptr(GArray) sites = probe_sites_find(symbolizer, spec, &err);
	unsigned int visits = 0;

	g_assert_no_error(err);
	for (unsigned int i = 0; i < sites->len; i++) {
		uint64_t address = address_at(instructions,
					      g_array_index(sites, struct probe_site, i).offset);

		for (unsigned int j = 0; j < trace->len; j++)
			visits += g_array_index(trace, uint64_t, j) == address;
	}
	symbolizer_free(symbolizer);
	return visits;
}

static void test_visits(const void *compiler)
{
	g_autoptr(GArray) trace = NULL;

	fixture_build(compiler, "program");
	trace = trace_program();
	g_assert_cmpuint(count_visits(trace, "step"), ==, PASSES);
	g_assert_cmpuint(count_visits(trace, fixture_mark("main.c", "plain_call")), ==, PASSES);
	g_assert_cmpuint(count_visits(trace, fixture_mark("main.c", "outer_call")), ==, PASSES);
	g_assert_cmpuint(count_visits(trace, fixture_mark("two/part.c", "two")), ==, PASSES);
	g_assert_cmpuint(count_visits(trace, fixture_mark("main.c", "second_call")), ==,
			 2 * PASSES);
	g_assert_cmpuint(count_visits(trace, fixture_mark("mix.h", "mix")), ==, 6 * PASSES);
}

static void build_points(const char *compiler, const char *source)
{
	g_free(fixture_run("%s -no-pie \"$SRCDIR/selftests/fixtures/symbols/%s\" -o program",
			   compiler, source));
}

static void test_inlined_calls(const void *compiler)
{
	g_autoptr(GArray) trace = NULL;

	fixture_build(compiler, "program");
	trace = trace_program();
	g_assert_cmpuint(count_visits(trace, "mix_twice"), ==, 2 * PASSES);
	g_assert_cmpuint(count_visits(trace, "mix"), ==, 6 * PASSES);
	g_assert_cmpuint(count_visits(trace, "program:two"), ==, PASSES);
}

static void test_pieces(const void *compiler)
{
	g_autoptr(GArray) trace = NULL;

	build_points(compiler, "points.c");
	trace = trace_program();
	g_assert_cmpuint(count_visits(trace, "guarded"), ==, 3 * PASSES);
	g_assert_cmpuint(count_visits(trace, "rejoined"), ==, 2 * PASSES);
	g_assert_cmpuint(count_visits(trace, "with_cold"), ==, PASSES);
	g_assert_cmpuint(count_visits(trace, "descend"), ==, 4 * PASSES);
	g_assert_cmpuint(count_visits(trace, fixture_mark("points.c", "macro")), ==, PASSES);
	g_assert_cmpuint(count_visits(trace, fixture_mark("points.c", "branches")), ==, PASSES);
	g_assert_cmpuint(count_visits(trace, "usdt:fixture:twice"), ==, 2 * PASSES);
}

static void test_repeated_code(const void *compiler)
{
	g_autoptr(GArray) trace = NULL;
	g_autofree char *symbols = NULL;

	build_points(compiler, "points.c");
	symbols = fixture_run("nm program");
	/* Or test_pieces() would prove nothing. */
	g_assert_nonnull(strstr(symbols, "guarded.part."));
	g_assert_nonnull(strstr(symbols, "with_cold.cold"));
	trace = trace_program();
	g_assert_cmpuint(count_visits(trace, fixture_mark("points.c", "unrolled")), ==, 4 * PASSES);
	g_assert_cmpuint(count_visits(trace, "in_loop"), ==, 4 * PASSES);
	g_assert_cmpuint(count_visits(trace, fixture_mark("points.c", "rotated")), ==, 4 * PASSES);
}

#define UNROLLED(mark) fixture_mark("unrolled.c", mark)

static void check_refused(const char *spec, int kind, const char *pattern)
{
	struct symbolizer *symbolizer = fixture_symbolizer("program", NULL, NULL);
	GError *err = NULL;

	g_assert_null(probe_sites_find(symbolizer, spec, &err));
	fixture_assert_error(&err, kind, pattern);
	symbolizer_free(symbolizer);
}

/* What is near an unrolled loop, or has one within it, is still a point. */
static void check_not_unrolled(const GArray *trace)
{
	g_assert_cmpuint(count_visits(trace, UNROLLED("after")), ==, PASSES);
	g_assert_cmpuint(count_visits(trace, UNROLLED("looped")), ==, 11 * PASSES);
	g_assert_cmpuint(count_visits(trace, UNROLLED("caller")), ==, 11 * PASSES);
	g_assert_cmpuint(count_visits(trace, "has_loops"), ==, 11 * PASSES);
}

static void check_counted_passes(const GArray *trace)
{
	g_assert_cmpuint(count_visits(trace, "add"), ==, 4 * PASSES);
	g_assert_cmpuint(count_visits(trace, UNROLLED("add")), ==, 4 * PASSES);
	g_assert_cmpuint(count_visits(trace, UNROLLED("open")), ==, 11 * PASSES);
	g_assert_cmpuint(count_visits(trace, UNROLLED("partial")), ==, 50 * PASSES);
}

static void check_vectorised(void)
{
	check_refused("fill", ERROR_USAGE, "*vectorised*");
	check_refused(UNROLLED("vector"), ERROR_USAGE, "*vectorised*");
}

static void test_not_optimised(const void *compiler)
{
	g_autoptr(GArray) trace = NULL;

	build_points(compiler, "unrolled.c");
	trace = trace_program();
	check_not_unrolled(trace);
	check_counted_passes(trace);
	g_assert_cmpuint(count_visits(trace, UNROLLED("macro")), ==, 3 * PASSES);
	g_assert_cmpuint(count_visits(trace, UNROLLED("fold")), ==, 2 * PASSES);
	g_assert_cmpuint(count_visits(trace, UNROLLED("vector")), ==, 64 * PASSES);
}

static void test_unrolled_by_gcc(const void *compiler)
{
	g_autoptr(GArray) trace = NULL;

	build_points(compiler, "unrolled.c");
	trace = trace_program();
	check_not_unrolled(trace);
	check_counted_passes(trace);
	check_vectorised();
	check_refused(UNROLLED("macro"), ERROR_USAGE, "*unrolled or copied*");
	check_refused(UNROLLED("fold"), ERROR_USAGE, "*merged several*");
	check_refused("fold", ERROR_USAGE, "*merged several*");
}

static void test_unrolled_by_clang(const void *compiler)
{
	static const char *const marks[] = { "add", "open", "partial", "macro" };
	g_autofree char *offer = g_strdup_printf("*these lines:\n*%s\n*", UNROLLED("after"));
	g_autoptr(GArray) trace = NULL;

	build_points(compiler, "unrolled.c");
	trace = trace_program();
	check_not_unrolled(trace);
	check_vectorised();
	for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
		check_refused(UNROLLED(marks[i]), ERROR_USAGE, "*unrolled or copied*");
	check_refused("add", ERROR_USAGE, offer);
}

static void test_miscount_in_later_object(void)
{
	g_autoptr(GArray) sites = NULL;
	g_autofree char *notice = NULL;
	struct symbolizer *symbolizer;

	build_points("clang -O2 -g", "unrolled.c");
	symbolizer = fixture_symbolizer("program", NULL, NULL);
	sites = probe_sites_in_object(symbolizer, 1, "add");
	g_assert_cmpuint(sites->len, ==, 0);
	notice = object_take_notice(symbolizer_object(symbolizer, 1));
	g_assert_true(g_str_has_prefix(notice, "In program, add can't be counted exactly"));
	symbolizer_free(symbolizer);
}

static void test_labels(const void *compiler)
{
	g_autoptr(GArray) trace = NULL;

	build_points(compiler, "unrolled.c");
	trace = trace_program();
	g_assert_cmpuint(count_visits(trace, "amid"), ==, PASSES);
	g_assert_cmpuint(count_visits(trace, "program:untyped"), ==, 2 * PASSES);
	check_refused("constants", ERROR_NOT_FOUND, "*may be data*");
	check_refused("within", ERROR_NOT_FOUND, "*may be data*");
}

static void test_cxx(const void *compiler)
{
	g_autoptr(GArray) trace = NULL;

	build_points(compiler, "points.cc");
	trace = trace_program();
	g_assert_cmpuint(count_visits(trace, "shop::sell(int)"), ==, PASSES);
	g_assert_cmpuint(count_visits(trace, "_ZN4shop4sellEi"), ==, PASSES);
	g_assert_cmpuint(count_visits(trace, "program:shop::sell"), ==, 2 * PASSES);
	g_assert_cmpuint(count_visits(trace, "shop::count"), ==, PASSES);
	g_assert_cmpuint(count_visits(trace, "shop::pair<int, long>::operator="), ==, PASSES);
	g_assert_cmpuint(count_visits(trace, "shop::till::~till"), ==, PASSES);
}

static size_t runs_at(GHashTable *runs, uint64_t offset)
{
	return GPOINTER_TO_SIZE(g_hash_table_lookup(runs, GSIZE_TO_POINTER(offset)));
}

static uint64_t offset_of(const char *label)
{
	g_autoptr(GArray) instructions = fixture_instructions("program", label);

	return g_array_index(instructions, struct fixture_instruction, 0).offset;
}

/* The distance from @label to the equivalent of that @rank; 0 if there are too few. */
static int64_t equivalent_of(struct flow *flow, const char *label, unsigned int rank)
{
	uint64_t offset = offset_of(label);
	g_autoptr(GArray) others = flow_equivalents(flow, offset);

	return rank < others->len ? (int64_t)(g_array_index(others, uint64_t, rank) - offset) : 0;
}

static void check_equivalents_run_as_often(struct flow *flow)
{
	g_autoptr(GArray) instructions = fixture_instructions("program", NULL);
	g_autoptr(GHashTable) runs = g_hash_table_new(NULL, NULL);
	const struct fixture_instruction *first = (void *)instructions->data;
	g_autoptr(GArray) trace = trace_program();

	for (unsigned int i = 0; i < trace->len; i++) {
		uint64_t offset = g_array_index(trace, uint64_t, i) - first->address + first->offset;

		g_hash_table_insert(runs, GSIZE_TO_POINTER(offset),
				    GSIZE_TO_POINTER(runs_at(runs, offset) + 1));
	}
	g_assert_cmpuint(runs_at(runs, offset_of("counter")), ==, 2);
	for (unsigned int i = 0; i < instructions->len; i++) {
		uint64_t offset = g_array_index(instructions, struct fixture_instruction, i).offset;
		g_autoptr(GArray) others = flow_equivalents(flow, offset);

		for (unsigned int j = 0; j < others->len; j++)
			g_assert_cmpuint(runs_at(runs, g_array_index(others, uint64_t, j)), ==,
					 runs_at(runs, offset));
	}
}

static void test_equivalents(const void *compiler)
{
	struct object *object;
	struct flow *flow;

	g_free(fixture_run("cp \"$SRCDIR\"/selftests/fixtures/symbols/flow.* . && %s -no-pie flow.* -o program",
			   (const char *)compiler));
	object = fixture_open("program", NULL);
	flow = flow_new(object);
	g_assert_cmpint(equivalent_of(flow, "counter", 0), ==, 7);
	g_assert_cmpint(equivalent_of(flow, "before_label", 0), ==, -5);
	g_assert_cmpint(equivalent_of(flow, "before_label", 1), ==, 0);
	g_assert_cmpint(equivalent_of(flow, "long_nops", 2), ==, 20);
	g_assert_cmpint(equivalent_of(flow, "only_caller", 0), ==,
			offset_of("has_one_caller") - offset_of("only_caller"));
	g_assert_cmpint(equivalent_of(flow, "two_callers", 0), ==, 0);
	check_equivalents_run_as_often(flow);
	flow_free(flow);
	object_free(object);
}

/* The C library's own read() counts these calls. */
static void test_fortified_wrapper(void)
{
	struct symbolizer *symbolizer;

	g_free(fixture_run("echo 'int main(int n) { char b[9]; return read(0, b, n); }' | %s",
			   "gcc -O2 -g -D_FORTIFY_SOURCE=2 -include unistd.h -xc - -o program"));
	g_free(fixture_run("readelf -wi program | grep -q DW_TAG_inlined_subroutine"));
	symbolizer = fixture_symbolizer("program", NULL, NULL);
	g_assert_null(probe_sites_find(symbolizer, "read", NULL));
	symbolizer_free(symbolizer);
}

/* Of all the offsets in a function, only the first is accepted. */
static void test_offsets(void)
{
	g_autoptr(GArray) instructions = NULL;
	struct symbolizer *symbolizer;
	GError *err = NULL;
	uint64_t start;

	fixture_build("gcc -O2", "program");
	instructions = fixture_instructions("program", "step");
	start = g_array_index(instructions, struct fixture_instruction, 0).offset;
	g_free(fixture_run("strip program"));
	symbolizer = fixture_symbolizer("program", NULL, NULL);
	for (uint64_t offset = start; offset < start + 32; offset++) {
		g_autofree char *spec = g_strdup_printf("program:0x%" PRIx64, offset);
		g_autoptr(GArray) sites = probe_sites_find(symbolizer, spec, &err);

		if (offset == start)
			g_assert_cmpuint(g_array_index(sites, struct probe_site, 0).offset, ==,
					 start);
		else
			fixture_assert_error(&err, ERROR_NOT_FOUND, "No function begins at*");
	}
	g_assert_true(probe_sites_may_come(symbolizer, "libz:deflate"));
	g_assert_false(probe_sites_may_come(symbolizer, "program:deflate"));
	g_assert_false(probe_sites_may_come(symbolizer, "zlib::deflate"));
	g_assert_false(probe_sites_may_come(symbolizer, "deflate.c:12"));
	g_assert_null(probe_sites_find(symbolizer, "progam:step", &err));
	fixture_assert_error(&err, ERROR_NOT_FOUND, "*'progam' is loaded*\n  program");
	symbolizer_free(symbolizer);
}

static void test_stripped_library(void)
{
	g_autoptr(GArray) instructions = NULL, sites = NULL, later = NULL, none = NULL;
	struct symbolizer *symbolizer;
	GError *err = NULL;

	fixture_build("gcc -O2 -fPIC -shared -s", "library");
	symbolizer = fixture_symbolizer("library", NULL, NULL);
	instructions = fixture_instructions("library", "two");
	sites = probe_sites_find(symbolizer, "two", NULL);
	g_assert_cmpuint(sites->len, ==, 1);
	g_assert_cmpuint(g_array_index(sites, struct probe_site, 0).offset, ==,
			 g_array_index(instructions, struct fixture_instruction, 0).offset);
	later = probe_sites_in_object(symbolizer, 1, "two");
	g_assert_cmpuint(later->len, ==, 1);
	none = probe_sites_in_object(symbolizer, 1, "three");
	g_assert_cmpuint(none->len, ==, 0);
	g_assert_null(probe_sites_find(symbolizer, "main.c:3", &err));
	fixture_assert_error(&err, ERROR_NOT_FOUND, "library has no debug information*");
	symbolizer_free(symbolizer);
}

static void test_refusals(void)
{
	struct symbolizer *symbolizer;
	GError *err = NULL;

	fixture_build("gcc -O2 -g", "program");
	symbolizer = fixture_symbolizer("program", NULL, NULL);
	g_assert_null(probe_sites_find(symbolizer, "Stepp", &err));
	fixture_assert_error(&err, ERROR_NOT_FOUND, "*nearest are:\n  step\n*");
	g_assert_null(probe_sites_find(symbolizer, "raise", &err));
	fixture_assert_error(&err, ERROR_NOT_FOUND, "No function is named 'raise'*");
	g_assert_null(probe_sites_find(symbolizer, "main.c:1000", &err));
	fixture_assert_error(&err, ERROR_NOT_FOUND, "*nearest lines that do are:\n  main.c:*");
	g_assert_null(probe_sites_find(symbolizer, "", &err));
	fixture_assert_error(&err, ERROR_USAGE, "*empty*");
	symbolizer_free(symbolizer);

	fixture_build("gcc -O2 -static", "program");
	symbolizer = fixture_symbolizer("program", NULL, NULL);
	g_assert_null(probe_sites_find(symbolizer, "strlen", &err));
	fixture_assert_error(&err, ERROR_NOT_FOUND, "*IFUNC*");
	symbolizer_free(symbolizer);
}

static void test_edit_distance(void)
{
	g_assert_cmpuint(nearest_distance("kitten", "sitting"), ==, 3);
	g_assert_cmpuint(nearest_distance("", "abc"), ==, 3);
	g_assert_cmpuint(nearest_distance("abc", ""), ==, 3);
	g_assert_cmpuint(nearest_distance("Abc", "aBC"), ==, 0);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	fixture_add_matrix("/probe/visits", (const char *[]){ "-no-pie", NULL }, test_visits);
	fixture_add_matrix("/probe/inlined", (const char *[]){ "-no-pie", NULL },
			   test_inlined_calls);
	g_test_add_data_func("/probe/pieces/gcc", "gcc -O2 -g", test_pieces);
	g_test_add_data_func("/probe/pieces/gcc-O3", "gcc -O3 -g", test_pieces);
	g_test_add_data_func("/probe/pieces/gcc-O0", "gcc -O0 -g", test_pieces);
	g_test_add_data_func("/probe/pieces/gcc-split", "gcc -O2 -g -gsplit-dwarf", test_pieces);
	g_test_add_data_func("/probe/pieces/clang", "clang -std=gnu2x -O2 -g", test_pieces);
	g_test_add_data_func("/probe/repeated", "gcc -O2 -g", test_repeated_code);
	g_test_add_data_func("/probe/unrolled/none", "clang -O0 -g", test_not_optimised);
	g_test_add_data_func("/probe/unrolled/gcc", "gcc -O2 -g", test_unrolled_by_gcc);
	g_test_add_data_func("/probe/unrolled/clang-4", "clang -O2 -gdwarf-4", test_unrolled_by_clang);
	g_test_add_data_func("/probe/unrolled/clang-5", "clang -O2 -gdwarf-5", test_unrolled_by_clang);
	g_test_add_func("/probe/unrolled/later", test_miscount_in_later_object);
	g_test_add_data_func("/probe/labels/gcc", "gcc -O2", test_labels);
	g_test_add_data_func("/probe/labels/clang", "clang -O2 -g", test_labels);
	g_test_add_data_func("/probe/c++/gcc", "g++ -O2 -g", test_cxx);
	g_test_add_data_func("/probe/c++/clang", "clang++ -O2 -g", test_cxx);
	g_test_add_data_func("/probe/equivalents/gcc", "g++ -O2 -fPIC", test_equivalents);
	g_test_add_data_func("/probe/equivalents/clang", "clang++ -O2 -fno-pic", test_equivalents);
	g_test_add_func("/probe/fortified-wrapper", test_fortified_wrapper);
	g_test_add_func("/probe/offsets", test_offsets);
	g_test_add_func("/probe/stripped-library", test_stripped_library);
	g_test_add_func("/probe/refusals", test_refusals);
	g_test_add_func("/probe/edit-distance", test_edit_distance);
	return g_test_run();
}
