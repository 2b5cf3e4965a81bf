// SPDX-License-Identifier: GPL-2.0
/* Offsets to lines and back, against binutils. */
#include <string.h>

#include "base/error.h"
#include "symbols/dwarf/source_path.h"
#include "symbols_fixture.h"

/* For each instruction, its frames from the innermost out, as lines of text. */
static char **ask_addr2line(const GArray *instructions)
{
	g_autoptr(GString) addresses = g_string_new(NULL);
	g_autofree char *output = NULL;

	for (unsigned int i = 0; i < instructions->len; i++)
		g_string_append_printf(addresses, " %" G_GINT64_MODIFIER "x",
				       g_array_index(instructions, struct fixture_instruction,
						     i).address);
	output = fixture_run("echo; addr2line -ai -e program%s | sed 's/ (discrim.*//'",
			     addresses->str);
	return g_strsplit(output, "\n0x", -1);
}

static bool covers(struct symbolizer *symbolizer, const struct target *location, uint64_t offset)
{
	g_autoptr(GArray) ranges = fixture_ranges(symbolizer, location);

	return fixture_covers(ranges, 1, offset);
}

/* The frames that have a line and whose file ends in @suffix. The strings are canonical. */
static GPtrArray *frames_in_scope(const char *answer, const char *suffix)
{
	GPtrArray *frames = g_ptr_array_new_with_free_func(g_free);
	g_auto(GStrv) lines = g_strsplit(answer, "\n", -1);

	for (char **line = lines + 1; *line; line++) {
		const char *colon = strrchr(*line, ':');

		if (colon && colon[1] > '0' && colon[1] <= '9' &&
		    !strncmp(colon - strlen(suffix), suffix, strlen(suffix)))
			g_ptr_array_add(frames, g_canonicalize_filename(*line, "/"));
	}
	return frames;
}

/* A line's ranges hold an instruction exactly when the line is one of its frames. */
static void check_ranges(struct symbolizer *symbolizer, GPtrArray *frames, uint64_t offset)
{
	static const char *const marks[] = { "first_call", "outer_call", "plain_call" };
	static const char *specs[G_N_ELEMENTS(marks)];

	for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
		const struct target *location;
		bool expected = false;

		specs[i] = specs[i] ?: fixture_mark("main.c", marks[i]);
		location = fixture_find_line(symbolizer, specs[i], NULL);
		g_assert_nonnull(location);
		for (unsigned int j = 0; j < frames->len; j++)
			expected |= g_str_has_suffix(frames->pdata[j], specs[i]);
		g_assert_cmpint(covers(symbolizer, location, offset), ==, expected);
	}
}

static void check_scope(const GArray *instructions, char **answers, const char *suffix)
{
	g_autofree char *pattern = g_strconcat("%", suffix, NULL);
	struct symbolizer *symbolizer = fixture_symbolizer("program", pattern, NULL);
	unsigned int located = 0;

	for (unsigned int i = 0; i < instructions->len; i++) {
		uint64_t offset = g_array_index(instructions, struct fixture_instruction, i).offset;
		const struct target *location = fixture_locate(symbolizer, 1, offset);
		g_autoptr(GPtrArray) frames = frames_in_scope(answers[i + 1], suffix);
		g_autofree char *found = NULL;

		if (location && location->kind == TARGET_LINE) {
			found = g_strdup_printf("%s:%u", location->name, location->line);
			g_assert_true(covers(symbolizer, location, offset));
			located++;
		}
		g_assert_cmpstr(found, ==, frames->len ? frames->pdata[0] : NULL);
		check_ranges(symbolizer, frames, offset);
	}
	g_assert_cmpuint(located, >, 30);
	symbolizer_free(symbolizer);
}

static void test_oracle(const void *compiler)
{
	g_autoptr(GArray) instructions = NULL;
	g_auto(GStrv) answers = NULL;

	fixture_build(compiler, "program");
	instructions = fixture_instructions("program", NULL);
	answers = ask_addr2line(instructions);
	g_assert_cmpuint(g_strv_length(answers), ==, instructions->len + 1);
	check_scope(instructions, answers, "");
	check_scope(instructions, answers, ".c");
}

static void test_discarded(const void *flags)
{
	g_autofree char *compiler = g_strconcat("gcc -O2 -ffunction-sections -Wl,--gc-sections ",
						flags, " -u kept discarded.c", NULL);
	g_autoptr(GArray) instructions = NULL, kept = NULL;
	struct symbolizer *symbolizer;
	GError *err = NULL;

	fixture_build(compiler, "program");
	symbolizer = fixture_symbolizer("program", "%.h", NULL);
	kept = fixture_instructions("program", "kept");
	for (unsigned int i = 0; i < kept->len; i++) {
		uint64_t offset = g_array_index(kept, struct fixture_instruction, i).offset;

		/* False rows begin inside instructions too. */
		g_assert_null(fixture_locate(symbolizer, 1, offset));
		g_assert_null(fixture_locate(symbolizer, 1, offset - 1));
	}
	symbolizer_free(symbolizer);

	symbolizer = fixture_symbolizer("program", "%.c", NULL);
	g_assert_null(fixture_find_line(symbolizer, fixture_mark("discarded.c", "discarded"),
					&err));
	fixture_assert_error(&err, ERROR_NOT_FOUND, "*discarded.c*");
	instructions = fixture_instructions("program", "one");
	for (unsigned int i = 0; i < instructions->len; i++) {
		uint64_t offset = g_array_index(instructions, struct fixture_instruction, i).offset;

		g_assert_true(g_str_has_suffix(fixture_locate(symbolizer, 1, offset)->name,
					       "/one/part.c"));
	}
	symbolizer_free(symbolizer);
}

static void assert_refused(const char *sources, const char *binaries, const char *spec, int kind,
			   const char *pattern)
{
	struct symbolizer *symbolizer = fixture_symbolizer("program", sources, binaries);
	GError *err = NULL;

	g_assert_null(fixture_find_line(symbolizer, spec, &err));
	fixture_assert_error(&err, kind, pattern);
	symbolizer_free(symbolizer);
}

static void test_refusals(void)
{
	static const char *const malformed[] = {
		"", "main.c", "main.c:", ":3", "main.c:0", "main.c:-1", "main.c:3x",
		"main.c:99999999999",
	};
	const char *call = fixture_mark("main.c", "outer_call");
	g_autofree char *near_call = g_strdup_printf("*has no code*\n  %s\n*", call);

	fixture_build("gcc -O2 -g", "program");
	for (size_t i = 0; i < G_N_ELEMENTS(malformed); i++)
		assert_refused(NULL, NULL, malformed[i], ERROR_USAGE, "*is not FILE:LINE*");
	assert_refused(NULL, NULL, "part.c:6", ERROR_USAGE, "*2 files*/one/part.c\n*/two/part.c");
	assert_refused(NULL, NULL, "ain.c:6", ERROR_NOT_FOUND, "*nearest are:\n*/main.c\n*");
	assert_refused(NULL, NULL, fixture_mark("main.c", "no_code"), ERROR_NOT_FOUND, near_call);
	assert_refused("%.h", NULL, call, ERROR_NOT_FOUND, "*--source-scope '/*/main.c'*");
	assert_refused(NULL, "other", call, ERROR_NOT_FOUND, "*--binary-scope 'program'*");
	assert_refused("main.c", NULL, "x.c:1", ERROR_NOT_FOUND, "No source file is in*/main.c*");
	assert_refused(NULL, "other", "x.c:1", ERROR_NOT_FOUND, "No binary is in*\n  program");
	g_free(fixture_run("objcopy --strip-debug program"));
	assert_refused(NULL, NULL, call, ERROR_NOT_FOUND, "program has no debug information*-g*");
}

/* With optimisation, glibc's atol() is inlined from its header. */
static void test_system_headers(void)
{
	struct symbolizer *all, *usual;
	g_autoptr(GArray) instructions = NULL;
	const struct target *call;
	unsigned int inlined = 0;

	fixture_build("gcc -O2 -g", "program");
	all = fixture_symbolizer("program", "*", NULL);
	usual = fixture_symbolizer("program", NULL, NULL);
	call = fixture_find_line(usual, fixture_mark("main.c", "system_call"), NULL);
	instructions = fixture_instructions("program", "main");
	for (unsigned int i = 0; i < instructions->len; i++) {
		uint64_t offset = g_array_index(instructions, struct fixture_instruction, i).offset;

		if (strcmp(fixture_locate(all, 1, offset)->name, "/usr/include/stdlib.h") != 0)
			continue;
		g_assert_true(fixture_locate(usual, 1, offset) == call);
		inlined++;
	}
	g_assert_cmpuint(inlined, >, 0);
	symbolizer_free(usual);
	symbolizer_free(all);
}

static void test_paths(void)
{
	static const char *const cases[][3] = {
		{ "/src/build", "../lib//./a.c", "/src/lib/a.c" },
		{ "/src", "/../usr/a.h", "/usr/a.h" },
		{ "./malloc", "./malloc/malloc.c", "malloc/malloc.c" },
		{ "./malloc", "../../../a.c", "../../a.c" },
		{ NULL, "./a.c", "a.c" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *path = source_path_normalise(cases[i][0], cases[i][1]);

		g_assert_cmpstr(path, ==, cases[i][2]);
	}
}

int main(int argc, char **argv)
{
	static const char *const links[] = { "-fPIE -pie", "-no-pie", "-fPIC -shared", NULL };

	g_test_init(&argc, &argv, NULL);
	fixture_add_matrix("/lines/oracle", links, test_oracle);
	g_test_add_data_func("/lines/discarded/dwarf4", "-gdwarf-4", test_discarded);
	g_test_add_data_func("/lines/discarded/dwarf5", "-gdwarf-5", test_discarded);
	g_test_add_func("/lines/refusals", test_refusals);
	g_test_add_func("/lines/system-headers", test_system_headers);
	g_test_add_func("/lines/paths", test_paths);
	return g_test_run();
}
