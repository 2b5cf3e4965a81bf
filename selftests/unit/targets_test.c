// SPDX-License-Identifier: GPL-2.0
/*
 * Frames, the targets that a user may name, and their selectors, which must agree with the frames.
 */
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>

#include "base/error.h"
#include "symbols/target_spec.h"
#include "symbols_fixture.h"

/* The frames at each offset of object 1, and every line and function among them. */
struct survey {
	struct symbolizer *symbolizer;
	GPtrArray *places;
	GHashTable *targets;
};

static GArray *frames_at(struct symbolizer *symbolizer, uint32_t id, uint64_t offset)
{
	GArray *frames = g_array_new(false, false, sizeof(struct frame));

	symbolizer_frames(symbolizer, id, offset, frames);
	return frames;
}

static const struct frame *frame_at(const GArray *frames, unsigned int i)
{
	return &g_array_index(frames, struct frame, i);
}

static uint64_t start_of(const char *path, const char *function)
{
	g_autoptr(GArray) code = fixture_instructions(path, function);

	return g_array_index(code, struct fixture_instruction, 0).offset;
}

static struct survey survey_new(void)
{
	g_autoptr(GArray) code = fixture_instructions("program", NULL);
	uint64_t end = g_array_index(code, struct fixture_instruction, code->len - 1).offset + 64;
	struct survey survey = {
		fixture_symbolizer("program", NULL, NULL),
		g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
		g_hash_table_new_full(target_hash, target_equal, g_free, NULL),
	};

	for (uint64_t offset = 0; offset < end; offset++) {
		GArray *frames = frames_at(survey.symbolizer, 1, offset);

		g_assert_cmpuint(frames->len, >, 0);
		g_ptr_array_add(survey.places, frames);
		for (unsigned int i = 0; i < frames->len; i++) {
			const struct frame *frame = frame_at(frames, i);
			struct target line = frame_line(frame);

			g_assert_cmpint(!!(frame->flags & FRAME_INLINED), ==, i > 0);
			if (frame->function.kind == TARGET_FUNCTION)
				g_hash_table_add(survey.targets, target_copy(&frame->function));
			if (frame->file)
				g_hash_table_add(survey.targets, target_copy(&line));
		}
	}
	return survey;
}

static void survey_clear(struct survey *survey)
{
	g_hash_table_unref(survey->targets);
	g_ptr_array_unref(survey->places);
	symbolizer_free(survey->symbolizer);
}

static bool frame_is(const struct frame *frame, const struct target *target)
{
	struct target line = frame_line(frame);

	if (target->kind == TARGET_FILES)
		return frame->file && target_matches_source(target->name, frame->file);
	if (target->kind == TARGET_BINARIES)
		return target_matches_binary(target->name, frame->function.object);
	return target_equal(&frame->function, target) ||
	       (frame->file && target_equal(&line, target));
}

/* The first frame from @first on that is @target, or else their number. */
static unsigned int find_frame(const GArray *frames, unsigned int first,
			       const struct target *target)
{
	while (first < frames->len && !frame_is(frame_at(frames, first), target))
		first++;
	return MIN(first, frames->len);
}

static void assert_exact(const struct survey *survey, const GArray *ranges,
			 const struct target *target)
{
	for (unsigned int offset = 0; offset < survey->places->len; offset++) {
		const GArray *frames = survey->places->pdata[offset];
		bool expected = find_frame(frames, 0, target) < frames->len;

		if (fixture_covers(ranges, 1, offset) != expected)
			g_error("%s:%u is wrong at 0x%x", target->name, target->line, offset);
	}
}

/* Returns whether the callee is inlined beneath the caller anywhere. */
static bool check_call(const struct survey *survey, const struct target *caller,
		       const struct target *callee)
{
	g_autofree char *outer = target_spelling(caller), *inner = target_spelling(callee);
	g_autofree char *name = g_strjoin(">", outer, inner, NULL);
	bool may_share = caller->kind == TARGET_FUNCTION && callee->kind == TARGET_LINE;
	struct target call = { .kind = TARGET_CALL, .name = name };
	struct selector selector;
	bool is_inlined;

	selector_init(&selector);
	g_assert_true(symbolizer_select(survey->symbolizer, &call, &selector, NULL));
	assert_exact(survey, selector.callers, caller);
	assert_exact(survey, selector.callees, callee);
	for (unsigned int offset = 0; offset < survey->places->len; offset++) {
		const GArray *frames = survey->places->pdata[offset];
		unsigned int below = find_frame(frames, 0, caller) + !may_share;

		g_assert_cmpint(fixture_covers(selector.ranges, 1, offset), ==,
				find_frame(frames, below, callee) < frames->len);
	}
	is_inlined = selector.ranges->len;
	selector_clear(&selector);
	return is_inlined;
}

static void check_selectors(struct survey *survey, const char *header, const char *inner)
{
	g_autofree struct target *outer = symbolizer_find(survey->symbolizer, "main", NULL);
	g_autofree struct target *leaf = symbolizer_find(survey->symbolizer, inner, NULL);
	struct target files = { .kind = TARGET_FILES, .name = header };
	struct target binary = { .kind = TARGET_BINARIES, .name = "program" };
	g_autoptr(GList) all = g_hash_table_get_keys(survey->targets);
	unsigned int inlined_calls = 0;

	g_assert_cmpuint(g_list_length(all), >, 20);
	all = g_list_prepend(g_list_prepend(all, &files), &binary);
	for (const GList *next = all; next; next = next->next) {
		g_autoptr(GArray) ranges = fixture_ranges(survey->symbolizer, next->data);

		assert_exact(survey, ranges, next->data);
		inlined_calls += check_call(survey, outer, next->data);
		inlined_calls += check_call(survey, next->data, leaf);
	}
	g_assert_cmpuint(inlined_calls, >, 5);
	check_call(survey, &files, &files);
}

static void test_c(const void *compiler)
{
	struct survey survey;

	fixture_build(compiler, "program");
	survey = survey_new();
	check_selectors(&survey, "mix.h", "mix");
	survey_clear(&survey);
}

/* Asserts that @name has both an inlined copy and one out of line. */
static void assert_both_ways(const struct survey *survey, const char *name)
{
	bool seen[2] = { false, false };

	for (unsigned int offset = 0; offset < survey->places->len; offset++) {
		const GArray *frames = survey->places->pdata[offset];

		if (g_str_equal(frame_at(frames, frames->len - 1)->function.name, name) &&
		    (frames->len == 1 ||
		     g_str_equal(frame_at(frames, 0)->function.name, "program:main")))
			seen[frames->len > 1] = true;
	}
	if (!seen[0] || !seen[1])
		g_error("%s is out of line: %d, inlined into main: %d", name, seen[0], seen[1]);
}

static void test_cxx(const void *data)
{
	const char *compiler = data, *source = "\"$SRCDIR/selftests/fixtures/symbols/inlined.cc\"";
	struct survey survey;

	g_free(fixture_run("%s -DCOPIES -c %s -o copies.o && %s %s copies.o -o program", compiler,
			   source, compiler, source));
	survey = survey_new();
	assert_both_ways(&survey, "program:local(int)");
	assert_both_ways(&survey, "program:local(double)");
	assert_both_ways(&survey, "program:(anonymous namespace)::hidden()");
	assert_both_ways(&survey, "program:shop::Till::count<int>(int)");
	check_selectors(&survey, "inlined.hh", "shop::never_alone");
	survey_clear(&survey);
}

/* The frames at @offset, each as "NAME FILE FLAGS" with base names. */
static char *describe(struct symbolizer *symbolizer, uint32_t id, uint64_t offset)
{
	g_autoptr(GArray) frames = frames_at(symbolizer, id, offset);
	GString *text = g_string_new(NULL);

	for (unsigned int i = 0; i < frames->len; i++) {
		const struct frame *frame = frame_at(frames, i);
		g_autofree char *function = target_spelling(&frame->function);

		g_string_append_printf(text, "%s%s %s %s%s", i ? ", " : "", function,
				       frame->file ? strrchr(frame->file, '/') + 1 : "-",
				       frame->flags & FRAME_FUNCTION_IN_SCOPE ? "F" : "-",
				       frame->flags & FRAME_LINE_IN_SCOPE ? "L" : "-");
	}
	return g_string_free(text, false);
}

static void assert_frames(struct symbolizer *symbolizer, uint64_t offset, const char *expected)
{
	g_autofree char *found = describe(symbolizer, 1, offset);

	g_assert_cmpstr(found, ==, expected);
}

static uint64_t first_offset(struct symbolizer *symbolizer, const char *spec)
{
	g_autofree struct target *target = symbolizer_find(symbolizer, spec, NULL);
	g_autoptr(GArray) ranges = fixture_ranges(symbolizer, target);

	g_assert_cmpuint(ranges->len, >, 0);
	return COZ_PLACE_OFFSET(g_array_index(ranges, struct coz_range, 0).start);
}

static void test_flags(void)
{
	struct symbolizer *symbolizer;
	uint64_t mix;

	fixture_build("gcc -O2 -g", "program");
	symbolizer = fixture_symbolizer("program", NULL, NULL);
	mix = first_offset(symbolizer, "mix_twice>mix");
	assert_frames(symbolizer, mix,
		      "program:step main.c FL, program:mix_twice main.c FL, program:mix mix.h FL");
	assert_frames(symbolizer, first_offset(symbolizer, "atol"),
		      "program:main main.c FL, program:atol stdlib.h --");
	assert_frames(symbolizer, start_of("program", "_start"), "binary:program - --");
	symbolizer_free(symbolizer);

	symbolizer = fixture_symbolizer("program", "%.c", NULL);
	symbolizer_set_granularity(symbolizer, GRANULARITY_LINE);
	assert_frames(symbolizer, mix,
		      "program:step main.c -L, program:mix_twice main.c -L, program:mix mix.h --");
	symbolizer_free(symbolizer);

	symbolizer = fixture_symbolizer("program", NULL, NULL);
	symbolizer_set_granularity(symbolizer, GRANULARITY_FUNCTION);
	assert_frames(symbolizer, mix, "program:step - F-");
	symbolizer_free(symbolizer);

	symbolizer = fixture_symbolizer("program", NULL, "other");
	symbolizer_close(symbolizer, 1);
	assert_frames(symbolizer, mix, "program:step - --");
	symbolizer_remove(symbolizer, 1);
	assert_frames(symbolizer, mix, "");
	symbolizer_free(symbolizer);
}

static void test_no_lines(void)
{
	struct symbolizer *symbolizer;

	g_free(fixture_run("echo 'void %s(void) {} void _%s(void) {}' | gcc -xc -c - -o bare.o",
			   "bare", "reserved"));
	fixture_build("gcc -O2 -g \"$OLDPWD/bare.o\"", "program");
	symbolizer = fixture_symbolizer("program", NULL, NULL);
	assert_frames(symbolizer, start_of("program", "bare"), "program:bare - F-");
	assert_frames(symbolizer, start_of("program", "_reserved"), "program:_reserved - --");
	symbolizer_free(symbolizer);
}

/* The program as object 1, and the C library, out of scope, as object 2. */
static struct symbolizer *with_libc(void)
{
	struct symbolizer *symbolizer;

	fixture_build("gcc -O2 -g", "program");
	g_free(fixture_run("cp \"$(gcc -print-file-name=libc.so.6)\" ."));
	symbolizer = fixture_symbolizer("program", NULL, NULL);
	symbolizer_add(symbolizer, 2, fixture_open("libc.so.6", NULL));
	return symbolizer;
}

static void test_find(void)
{
	static const char *const found[][2] = {
		{ "mix", "program:mix" }, { "malloc", "libc.so.6:malloc" },
		{ "libc:malloc", "libc.so.6:malloc" }, { "atol", "program:atol" },
		{ "step > malloc", "program:step>libc.so.6:malloc" },
		{ "part.c>kernel", NULL }, { "file:one/>kernel", "file:one/>kernel" },
		{ "program:main.c:12>mix", "/*/main.c:12>program:mix" },
		{ "binary:libc", "binary:libc" }, { "process:any%", "process:any%" },
		{ "main>syscall:read", "program:main>syscall:read" },
	};
	static const char *const absent[][2] = {
		{ "mix_twise", "*nearest are:\n  program:mix_twice\n*" },
		{ "main>mallok", "*nearest are:\n  libc.so.6:malloc\n*" },
		{ "file:mux.h", "*nearest are:\n  /*/mix.h\n*" },
		{ "binary:libd", "*nearest are:\n  libc.so.6\n*" },
		{ "syscall:reed", "*nearest are:\n  read\n*" }, { "memcpy", "*IFUNC*" },
	};
	struct symbolizer *symbolizer = with_libc();
	GError *err = NULL;

	for (size_t i = 0; i < G_N_ELEMENTS(found); i++) {
		g_autofree struct target *target = symbolizer_find(symbolizer, found[i][0], NULL);
		g_autofree char *spelling = target ? target_spelling(target) : NULL;

		if (!found[i][1] || !spelling || !g_pattern_match_simple(found[i][1], spelling))
			g_assert_cmpstr(spelling, ==, found[i][1]);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(absent); i++) {
		g_assert_null(symbolizer_find(symbolizer, absent[i][0], &err));
		fixture_assert_error(&err, ERROR_NOT_FOUND, absent[i][1]);
	}
	g_assert_null(symbolizer_find(symbolizer, "main>part.c:6", &err));
	fixture_assert_error(&err, ERROR_USAGE, "*2 files*");
	g_assert_null(symbolizer_find(symbolizer, "main>kernel:schedule", &err));
	fixture_assert_error(&err, ERROR_FAILED, "*could not be read*syscall:NAME*");
	g_assert_null(object_take_notice(symbolizer_object(symbolizer, 2)));
	symbolizer_free(symbolizer);
}

static void test_selectors(void)
{
	static const struct {
		const char *spec;
		bool any_code, in_kernel;
		int syscall;
		uint32_t ranges, callers, callees;	/* the object that each set is in, or 0 */
	} cases[] = {
		{ "kernel", true, true, SELECTOR_ANY_SYSCALL, 0, 0, 0 },
		{ "syscall:write", true, false, SYS_write, 0, 0, 0 },
		{ "process:db", true, false, SELECTOR_ANY_SYSCALL, 0, 0, 0 },
		{ "malloc", false, false, SELECTOR_ANY_SYSCALL, 2, 0, 0 },
		{ "binary:libc", false, false, SELECTOR_ANY_SYSCALL, 2, 1, 0 },
		{ "mix>malloc", false, false, SELECTOR_ANY_SYSCALL, 0, 1, 2 },
		{ "step>kernel", false, true, SELECTOR_ANY_SYSCALL, 1, 0, 0 },
		{ "malloc>syscall:brk", false, false, SYS_brk, 2, 0, 0 },
	};
	struct symbolizer *symbolizer = with_libc();

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree struct target *target = symbolizer_find(symbolizer, cases[i].spec, NULL);
		struct selector selector;

		selector_init(&selector);
		g_assert_true(symbolizer_select(symbolizer, target, &selector, NULL));
		g_assert_cmpint(selector.any_code, ==, cases[i].any_code);
		g_assert_cmpint(selector.no_callbacks, ==, target->kind == TARGET_BINARIES);
		g_assert_cmpint(selector.in_kernel, ==, cases[i].in_kernel);
		g_assert_cmpint(selector.syscall, ==, cases[i].syscall);
		g_assert_cmpstr(selector.process, ==, target->kind == TARGET_PROCESS ? "db" : NULL);
		fixture_assert_objects(selector.ranges, cases[i].ranges, cases[i].ranges);
		fixture_assert_objects(selector.callers, cases[i].callers, cases[i].callers);
		fixture_assert_objects(selector.callees, cases[i].callees, cases[i].callees);
		selector_clear(&selector);
	}
	symbolizer_free(symbolizer);
}

static void add_copy(struct symbolizer *symbolizer, uint32_t id)
{
	symbolizer_add(symbolizer, id, fixture_open("program", NULL));
	symbolizer_mark_main(symbolizer, id);
}

/* A copy that has given no frames is selected too, even after the one that did has gone. */
static void test_copies(void)
{
	g_autoptr(GArray) first = NULL, both = NULL, later = NULL, none = NULL;
	g_autofree struct target *mix = NULL;
	struct symbolizer *symbolizer;

	fixture_build("gcc -O2 -g", "program");
	symbolizer = fixture_symbolizer("program", NULL, NULL);
	mix = symbolizer_find(symbolizer, "mix", NULL);
	first = fixture_ranges(symbolizer, mix);
	add_copy(symbolizer, 2);
	both = fixture_ranges(symbolizer, mix);
	g_assert_cmpuint(both->len, ==, 2 * first->len);
	symbolizer_remove(symbolizer, 1);
	symbolizer_remove(symbolizer, 2);
	none = fixture_ranges(symbolizer, mix);
	g_assert_cmpuint(none->len, ==, 0);
	add_copy(symbolizer, 3);
	later = fixture_ranges(symbolizer, mix);
	g_assert_cmpuint(later->len, ==, first->len);
	fixture_assert_objects(later, 3, 3);
	symbolizer_free(symbolizer);
}

/* Large files out of scope get no checksum, so two at one path must each keep their own code. */
static void test_no_checksum(void)
{
	struct symbolizer *symbolizer = symbolizer_new(NULL, NULL);
	static const char *const files[] = { "slow", "fast" };
	g_autofree struct target *one = NULL;
	g_autoptr(GArray) ranges = NULL;

	fixture_build("gcc -O0 -Wl,--build-id=none", "slow");
	fixture_build("gcc -O2 -Wl,--build-id=none", "fast");
	g_free(fixture_run("truncate -s 17M slow fast"));
	for (uint32_t i = 0; i < 2; i++)
		symbolizer_add(symbolizer, i + 1,
			       object_open(open(files[i], O_RDONLY), "/app", "/", NULL));
	one = symbolizer_find(symbolizer, "one", NULL);
	g_assert_null(one->checksum);
	symbolizer_mark_main(symbolizer, 2);
	ranges = fixture_ranges(symbolizer, one);
	g_assert_cmpuint(ranges->len, ==, 2);
	for (uint32_t i = 0; i < 2; i++)
		g_assert_cmpuint(g_array_index(ranges, struct coz_range, i).start, ==,
				 COZ_PLACE(i + 1, start_of(files[i], "one")));
	symbolizer_free(symbolizer);
}

static void test_too_many_pieces(void)
{
	g_autofree struct target *work = NULL;
	struct symbolizer *symbolizer;
	struct selector selector;
	GError *err = NULL;

	g_free(fixture_run("seq 0 %d | sed 's/.*/work.part.&/; s/.*/%s/' | %s", COZ_MAX_RANGES,
			   ".type &, @function; &: ret; .size &, 1; nop",
			   "gcc -xassembler -shared -nostdlib - -o pieces"));
	symbolizer = fixture_symbolizer("pieces", NULL, NULL);
	work = symbolizer_find(symbolizer, "work", NULL);
	selector_init(&selector);
	g_assert_false(symbolizer_select(symbolizer, work, &selector, &err));
	fixture_assert_error(&err, ERROR_FAILED, "pieces:work is in 65537 pieces*--source-scope*");
	selector_clear(&selector);
	symbolizer_free(symbolizer);
}

static void test_syntax(void)
{
	static const char *const good[] = {
		"kernel", "kernel::run", "a.c:1>lib:f", "f<a<b>>(c)>operator>(d)", "app:0x40",
		"binary:libz>kernel:tcp_sendmsg", "file:src/>syscall:read",
		"process:0123456789012345678901234567890",
	};
	static const char *const bad[][2] = {
		{ "", "*is empty*" },
		{ ">f", "*one side of its '>'*" },
		{ "f> ", "*one side of its '>'*" },
		{ "a>b>c", "*more than one '>'*" },
		{ "kernel>f", "*can't be a caller*" },
		{ "process:a>f", "*can't be a caller*" },
		{ "syscall:read>f", "*can't be a caller*" },
		{ "f>process:a", "*can't be a callee*" },
		{ "file:", "*nothing after*" },
		{ "f>lib:", "*one side of its colon*" },
		{ "a.c:0", "*is not FILE:LINE*" },
		{ "usdt:a:b", "*is a probe*" },
		{ "f>syscall:reed", "*nearest are:\n  read\n*" },
		{ "syscall:x", "No system call*" },
		{ "process:01234567890123456789012345678901", "*32 bytes*limit is 31*" },
	};
	GError *err = NULL;

	for (size_t i = 0; i < G_N_ELEMENTS(good); i++) {
		target_spec_check(good[i], &err);
		g_assert_no_error(err);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
		g_assert_false(target_spec_check(bad[i][0], &err));
		fixture_assert_error(&err, ERROR_USAGE, bad[i][1]);
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_data_func("/targets/c/gcc", "gcc -O2 -g", test_c);
	g_test_add_data_func("/targets/c/gcc-lto", "gcc -O2 -gdwarf-4 -flto", test_c);
	g_test_add_data_func("/targets/c/clang", "clang -O2 -g", test_c);
	g_test_add_data_func("/targets/c++/gcc", "g++ -O2 -g", test_cxx);
	g_test_add_data_func("/targets/c++/gcc-split", "g++ -O2 -g -gsplit-dwarf", test_cxx);
	g_test_add_data_func("/targets/c++/clang", "clang++ -O2 -g", test_cxx);
	g_test_add_func("/targets/flags", test_flags);
	g_test_add_func("/targets/no-lines", test_no_lines);
	g_test_add_func("/targets/find", test_find);
	g_test_add_func("/targets/selectors", test_selectors);
	g_test_add_func("/targets/copies", test_copies);
	g_test_add_func("/targets/no-checksum", test_no_checksum);
	g_test_add_func("/targets/too-many-pieces", test_too_many_pieces);
	g_test_add_func("/targets/syntax", test_syntax);
	return g_test_run();
}
