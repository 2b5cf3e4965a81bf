// SPDX-License-Identifier: GPL-2.0
/* Code in different binaries stays apart, whatever names they share, and a SPEC can choose one. */
#include <fcntl.h>

#include "base/error.h"
#include "symbols/probe_sites.h"
#include "symbols/spec.h"
#include "symbols_fixture.h"

static void add_as(struct symbolizer *symbolizer, uint32_t id, const char *file, const char *path)
{
	symbolizer_add(symbolizer, id, object_open(open(file, O_RDONLY), path, "/", NULL));
	symbolizer_mark_main(symbolizer, id);
}

/* Asserts that the code of @location is in the objects @first to @last, and leads back to it. */
static void assert_in(struct symbolizer *symbolizer, const struct target *location,
		      uint32_t first, uint32_t last)
{
	g_autoptr(GArray) ranges = NULL;

	g_assert_nonnull(location);
	ranges = fixture_ranges(symbolizer, location);
	fixture_assert_objects(ranges, first, last);
	for (unsigned int i = 0; i < ranges->len; i++) {
		uint64_t place = g_array_index(ranges, struct coz_range, i).start;

		g_assert_true(fixture_locate(symbolizer, COZ_PLACE_OBJECT(place),
					     COZ_PLACE_OFFSET(place)) == location);
	}
}

static const struct target *find_in(struct symbolizer *symbolizer, const char *lib, GError **err)
{
	g_autofree char *spec = g_strjoin(":", lib, fixture_mark("mix.h", "mix"), NULL);

	return fixture_find_line(symbolizer, spec, err);
}

static void test_lines(void)
{
	struct symbolizer *symbolizer =
		symbolizer_new(NULL, (const char *[]){ "MAIN", "l%[1].*", 0 });
	GError *err = NULL;

	fixture_build("clang -O2 -g -shared -fPIC", "lib[1].so");
	symbolizer_add(symbolizer, 7, fixture_open("lib[1].so", NULL));
	symbolizer_add(symbolizer, 9, fixture_open("first", NULL));
	add_as(symbolizer, 2, "first", "/bin/app");
	add_as(symbolizer, 3, "first", "/bin/app");
	g_assert_null(fixture_find_line(symbolizer, fixture_mark("mix.h", "mix"), &err));
	fixture_assert_error(&err, ERROR_USAGE, "*2 binaries*/bin/app (build ID aaaa1111)*lib*");
	assert_in(symbolizer, find_in(symbolizer, "/bin/app", NULL), 2, 3);
	assert_in(symbolizer, find_in(symbolizer, "lib[1]", NULL), 7, 7);
	g_assert_null(fixture_locate(symbolizer, 8, 0x1100));
	g_assert_null(find_in(symbolizer, "first", &err));
	fixture_assert_error(&err, ERROR_NOT_FOUND, "*--binary-scope 'first'*");
	g_assert_null(find_in(symbolizer, "/absent", &err));
	fixture_assert_error(&err, ERROR_NOT_FOUND, "No binary*'/absent'*");

	add_as(symbolizer, 4, "second", "/bin/app");
	g_assert_null(find_in(symbolizer, "/bin/app", &err));
	fixture_assert_error(&err, ERROR_USAGE, "*2 binaries*aaaa1111*bbbb2222*");
	assert_in(symbolizer, find_in(symbolizer, "bbbb2222", NULL), 4, 4);
	symbolizer_free(symbolizer);
}

static void test_functions(void)
{
	struct symbolizer *symbolizer = symbolizer_new(NULL, NULL);
	GError *err = NULL;

	symbolizer_set_granularity(symbolizer, GRANULARITY_FUNCTION);
	add_as(symbolizer, 1, "first", "/a/app");
	add_as(symbolizer, 2, "second", "/b/app");
	g_assert_null(fixture_find_function(symbolizer, "app:main", &err));
	fixture_assert_error(&err, ERROR_USAGE, "*2 binaries*/a/app*/b/app*");
	assert_in(symbolizer, fixture_find_function(symbolizer, "/b/app:main", NULL), 2, 2);
	symbolizer_free(symbolizer);
}

/* As in containers that each have a Go program at /app. */
static void test_no_build_id(void)
{
	struct symbolizer *symbolizer = symbolizer_new(NULL, NULL);
	const struct target *location;

	fixture_build("gcc -O2 -g -Wl,--build-id=none", "plain");
	fixture_build("gcc -O1 -g -Wl,--build-id=none", "other");
	g_free(fixture_run("cp plain copy"));
	add_as(symbolizer, 1, "plain", "/app");
	location = find_in(symbolizer, "/app", NULL);
	add_as(symbolizer, 2, "copy", "/app");
	add_as(symbolizer, 3, "other", "/app");
	assert_in(symbolizer, location, 1, 2);
	g_assert_cmpuint(strlen(symbolizer_target_binary(symbolizer, location)->checksum), ==, 8);
	symbolizer_free(symbolizer);
}

static void test_points(void)
{
	const char *const sites[] = { "main", fixture_mark("main.c", "outer_call") };
	struct symbolizer *symbolizer = fixture_symbolizer("first", NULL, NULL);

	g_free(fixture_run("ln -s second link"));
	add_as(symbolizer, 2, "second", "/elsewhere/second");
	for (size_t i = 0; i < G_N_ELEMENTS(sites); i++) {
		g_autofree char *linked = g_strconcat("./link:", sites[i], NULL);
		g_autofree char *absent = g_strconcat("/absent:", sites[i], NULL);
		g_autoptr(GArray) found = probe_sites_find(symbolizer, linked, NULL);

		g_assert_nonnull(found);
		g_assert_cmpuint(g_array_index(found, struct probe_site, 0).object, ==, 2);
		g_assert_false(probe_sites_may_come(symbolizer, linked));
		g_assert_true(probe_sites_may_come(symbolizer, absent));
		g_assert_null(probe_sites_find(symbolizer, absent, NULL));
	}
	symbolizer_free(symbolizer);
}

static void test_syntax(void)
{
	static const char *const cases[][3] = {
		{ "/bin/a:shop::sell", "/bin/a", "shop::sell" },
		{ "/bin/a:0x40", "/bin/a", "0x40" },
		{ "/bin/a:/src/main.c:4", "/bin/a", "/src/main.c:4" },
		{ "usdt:/bin/a:db:done", "/bin/a", "usdt:db:done" },
		{ "usdt:a:db:done", NULL, "usdt:db:done" },
		{ "/src/main.c:4", NULL, "/src/main.c:4" },
		{ "usdt:db:done", NULL, "usdt:db:done" },
		{ "syscall:read", NULL, "syscall:read" },
	};
	static const char *const malformed[] = {
		":main.c:4", "/bin/a::4:1", "usdt::db:done", "usdt:/bin/a::done", "usdt:a:b:c:d",
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *lib = NULL, *path = spec_binary_path(cases[i][0]);
		g_autofree char *rest = spec_without_lib(cases[i][0], &lib);

		g_assert_true(spec_check(cases[i][0], NULL));
		g_assert_cmpstr(path, ==, cases[i][1]);
		g_assert_cmpstr(rest, ==, cases[i][2]);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(malformed); i++)
		g_assert_false(spec_check(malformed[i], NULL));
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	fixture_build("gcc -O2 -g -Wl,--build-id=0xaaaa1111", "first");
	fixture_build("gcc -O2 -g -Wl,--build-id=0xbbbb2222", "second");
	g_test_add_func("/binaries/lines", test_lines);
	g_test_add_func("/binaries/functions", test_functions);
	g_test_add_func("/binaries/no-build-id", test_no_build_id);
	g_test_add_func("/binaries/points", test_points);
	g_test_add_func("/binaries/syntax", test_syntax);
	return g_test_run();
}
