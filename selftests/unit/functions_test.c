// SPDX-License-Identifier: GPL-2.0
/* Profiling by function: who is charged, what they are called, and how they are found. */
#include <string.h>

#include "base/error.h"
#include "symbols/elf/function.h"
#include "symbols/scope.h"
#include "symbols_fixture.h"

#define SHAPES "libshapes.so.1"

static struct symbolizer *build_shapes(const char *flags)
{
	g_free(fixture_run("gcc -shared %s -o %s \"$SRCDIR/selftests/fixtures/functions/shapes.s\"",
			   flags, SHAPES));
	return fixture_symbolizer(SHAPES, NULL, NULL);
}

static uint64_t offset_of_body(unsigned char number)
{
	const unsigned char mov[] = { 0xb8, number, 0x00, 0x57, 0x7e };
	g_autofree char *bytes = NULL;
	const char *found;
	size_t size;

	g_assert_true(g_file_get_contents(SHAPES, &bytes, &size, NULL));
	found = memmem(bytes, size, mov, sizeof(mov));
	g_assert_nonnull(found);
	return (uint64_t)(found - bytes);
}

static const char *name_at(struct symbolizer *symbolizer, uint64_t offset)
{
	const struct target *location = fixture_locate(symbolizer, 1, offset);

	if (!location)
		return NULL;
	g_assert_cmpuint(location->line, ==, 0);
	return strchr(location->name, ':') + 1;
}

static void test_names(void)
{
	static const char *const names[] = {
		[4] = "work", "work", "work", "work", "work", "workshop", "only", "alias", "alias",
		"sizeless", "shop::Cart::add(int)", "shop::Cart::add(int)",
		"shop::Cart::add(double)", "shop::total<int>(int)",
		"(anonymous namespace)::name[abi:cxx11]()",
		"host()::{lambda()#1}::operator()() const", "shop::cart::price",
		"<shop::Cart as core::Clone>::clone", "<shop::Till>::ring", "main",
	};
	struct symbolizer *symbolizer = build_shapes("");

	for (unsigned char i = 4; i < G_N_ELEMENTS(names); i++)
		g_assert_cmpstr(name_at(symbolizer, offset_of_body(i)), ==, names[i]);
	symbolizer_free(symbolizer);

	g_free(fixture_run("objcopy --add-section .go.buildinfo=/dev/null " SHAPES));
	symbolizer = fixture_symbolizer(SHAPES, NULL, NULL);
	g_assert_cmpstr(name_at(symbolizer, offset_of_body(23)), ==, "main.part");
	symbolizer_free(symbolizer);
}

static void test_stripped(void)
{
	struct symbolizer *symbolizer = build_shapes("-s");
	uint64_t hidden = offset_of_body(2);
	g_autofree char *name = g_strdup_printf("0x%lx", hidden);
	g_autofree char *label = g_strconcat(SHAPES ":", name, NULL);
	g_autofree char *stubs = fixture_run("objdump -h %s | awk '$2 == \".plt\" { print $6 }'",
					     SHAPES);

	g_assert_cmpstr(name_at(symbolizer, hidden - 1), ==, "exported");
	g_assert_cmpstr(name_at(symbolizer, hidden), ==, name);
	g_assert_cmpstr(name_at(symbolizer, hidden + 5), ==, name);
	g_assert_null(name_at(symbolizer, offset_of_body(3)));
	g_assert_cmpstr(stubs, !=, "");
	g_assert_null(name_at(symbolizer, g_ascii_strtoull(stubs, NULL, 16) + 16));
	g_assert_true(fixture_find_function(symbolizer, label, NULL) ==
		      fixture_locate(symbolizer, 1, hidden));
	symbolizer_free(symbolizer);
}

static void test_find(void)
{
	static const struct {
		const char *spec;
		unsigned char body;
	} cases[] = {
		{ "work", 4 }, { "libshapes:work", 4 }, { "libshapes.so:work", 4 }, { "only", 10 },
		{ "__inner_alias", 11 }, { "_ZN4shop4Cart3addEi", 14 },
		{ SHAPES ":shop::Cart::add(double)", 16 }, { "shop::total", 17 },
		{ "shop::total<int>", 17 }, { "name", 18 }, { "shop::cart::price", 20 },
		{ "shop::cart::price::h0123456789abcdef", 20 }, { "shop::Till::ring", 22 },
	};
	struct symbolizer *symbolizer = build_shapes("");

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		GError *err = NULL;
		const struct target *found;

		found = fixture_find_function(symbolizer, cases[i].spec, &err);
		g_assert_no_error(err);
		g_assert_true(found ==
			      fixture_locate(symbolizer, 1, offset_of_body(cases[i].body)));
	}
	symbolizer_free(symbolizer);
}

static void assert_refused(struct symbolizer *symbolizer, const char *spec, int kind,
			   const char *pattern)
{
	GError *err = NULL;

	g_assert_null(fixture_find_function(symbolizer, spec, &err));
	fixture_assert_error(&err, kind, pattern);
}

static void test_refusals(void)
{
	struct symbolizer *symbolizer = build_shapes("");

	assert_refused(symbolizer, "shop::Cart::add", ERROR_USAGE, "*2 functions*(double)*(int)");
	assert_refused(symbolizer, "wrok", ERROR_NOT_FOUND, "*'wrok'*are:\n  " SHAPES ":work\n*");
	assert_refused(symbolizer, "ring", ERROR_NOT_FOUND,
		       "*are:\n  " SHAPES ":<shop::Till>::ring*");
	assert_refused(symbolizer, "host", ERROR_NOT_FOUND, "No function*");
	assert_refused(symbolizer, "libshape:work", ERROR_NOT_FOUND, "No function*");
	assert_refused(symbolizer, "libshapes:0x1", ERROR_NOT_FOUND, "No function*");
	assert_refused(symbolizer, "", ERROR_NOT_FOUND, "No function*");
	symbolizer_free(symbolizer);

	symbolizer = fixture_symbolizer(SHAPES, NULL, "%/other");
	assert_refused(symbolizer, "work", ERROR_NOT_FOUND, "*Add --binary-scope '" SHAPES "'.");
	symbolizer_free(symbolizer);

	g_free(fixture_run("cp \"$(gcc -print-file-name=libc.so.6)\" ."));
	symbolizer = fixture_symbolizer("libc.so.6", NULL, NULL);
	assert_refused(symbolizer, "libc:memcpy", ERROR_NOT_FOUND, "*IFUNC*");
	symbolizer_free(symbolizer);
}

/* An experiment must speed up exactly the code whose samples are charged to its function. */
static void test_ranges(void)
{
	struct symbolizer *symbolizer = build_shapes("");
	uint64_t first = offset_of_body(1), last = offset_of_body(23) + 16;

	for (uint64_t offset = first; offset < last; offset++) {
		const struct target *location = fixture_locate(symbolizer, 1, offset);
		g_autoptr(GArray) ranges =
			location ? fixture_ranges(symbolizer, location) : NULL;

		for (uint64_t other = first; ranges && other < last; other++)
			g_assert_cmpint(fixture_covers(ranges, 1, other), ==,
					fixture_locate(symbolizer, 1, other) == location);
	}
	symbolizer_free(symbolizer);
}

/* The line that main() starts on, 0 by function, or -1 if refused. @notice is a glob, or NULL. */
static int line_of_main(enum granularity granularity, const char *notice)
{
	g_autoptr(GArray) code = fixture_instructions("program", "main");
	g_autoptr(GArray) start = fixture_instructions("program", "_start");
	struct symbolizer *symbolizer = fixture_symbolizer("program", NULL, NULL);
	uint64_t offset = g_array_index(code, struct fixture_instruction, 0).offset;
	g_autofree char *said = NULL;
	int line = -1;

	symbolizer_set_granularity(symbolizer, granularity);
	if (symbolizer_check_scope(symbolizer, NULL))
		line = (int)fixture_locate(symbolizer, 1, offset)->line;
	g_assert_null(name_at(symbolizer,
			      g_array_index(start, struct fixture_instruction, 0).offset));
	said = object_take_notice(symbolizer_object(symbolizer, 1));
	g_assert_true(notice ? g_pattern_match_simple(notice, said) : !said);
	g_assert_null(object_take_notice(symbolizer_object(symbolizer, 1)));
	symbolizer_free(symbolizer);
	return line;
}

static void test_granularity(void)
{
	fixture_build("gcc -O2 -g", "program");
	g_assert_cmpint(line_of_main(GRANULARITY_AUTO, NULL), >, 0);
	g_assert_cmpint(line_of_main(GRANULARITY_FUNCTION, NULL), ==, 0);
	fixture_build("gcc -O2", "program");
	g_assert_cmpint(line_of_main(GRANULARITY_AUTO, "program *-g*by function."), ==, 0);
	g_assert_cmpint(line_of_main(GRANULARITY_LINE, NULL), ==, -1);
	fixture_build("gcc -O2 -g -fdebug-prefix-map=$PWD=/rustc/1234", "program");
	g_assert_cmpint(line_of_main(GRANULARITY_AUTO, "*system's*-g*by function."), ==, 0);
}

static void test_system_sources(void)
{
	static const char *const systems[] = {
		"/rustc/59807616/library/core/src/ptr/mod.rs", "/rust/deps/hashbrown/src/raw.rs",
		"/usr/local/go/src/runtime/proc.go", "/usr/share/go-1.19/src/runtime/asm_amd64.s",
		"runtime/malloc.go", "/app/coz.h", "coz.h",
	};
	static const char *const own[] = {
		"/app/src/runtime/loop.go", "/go-apps/src/runtime/a.go", "runtime/gc.c", "/mycoz.h",
	};
	struct scope *plain = scope_new(NULL, NULL);
	struct scope *all = scope_new((const char *[]){ "%", NULL }, NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(systems); i++) {
		g_assert_false(scope_has_source(plain, systems[i]));
		g_assert_cmpint(scope_has_source(all, systems[i]), ==,
				!strstr(systems[i], "coz.h"));
	}
	for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
		g_assert_true(scope_has_source(plain, own[i]));
	scope_free(all);
	scope_free(plain);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/functions/names", test_names);
	g_test_add_func("/functions/stripped", test_stripped);
	g_test_add_func("/functions/find", test_find);
	g_test_add_func("/functions/refusals", test_refusals);
	g_test_add_func("/functions/ranges", test_ranges);
	g_test_add_func("/functions/granularity", test_granularity);
	g_test_add_func("/functions/system-sources", test_system_sources);
	return g_test_run();
}
