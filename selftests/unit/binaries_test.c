// SPDX-License-Identifier: GPL-2.0
/* Code in different binaries stays apart, whatever names they share, and a SPEC can choose one. */
#include <fcntl.h>

#include "base/error.h"
#include "symbols/probe_sites.h"
#include "symbols/spec.h"
#include "symbols_fixture.h"

static void add_as(struct catalogue *catalogue, uint32_t id, const char *file, const char *path)
{
	catalogue_add(catalogue, id, object_open(open(file, O_RDONLY), path, "/", NULL));
	catalogue_mark_main(catalogue, id);
}

/* Asserts that the code of @location is in the objects @first to @last, and leads back to it. */
static void assert_in(struct catalogue *catalogue, const struct location *location, uint32_t first,
		      uint32_t last)
{
	g_autoptr(GArray) ranges = NULL;

	g_assert_nonnull(location);
	ranges = catalogue_ranges(catalogue, location);
	g_assert_cmpuint(g_array_index(ranges, struct code_range, 0).object, ==, first);
	g_assert_cmpuint(g_array_index(ranges, struct code_range, ranges->len - 1).object, ==,
			 last);
	for (unsigned int i = 0; i < ranges->len; i++) {
		const struct code_range *range = &g_array_index(ranges, struct code_range, i);

		g_assert_true(catalogue_locate(catalogue, range->object, range->start) == location);
	}
}

static const struct location *find_in(struct catalogue *catalogue, const char *lib, GError **err)
{
	g_autofree char *spec = g_strjoin(":", lib, fixture_mark("mix.h", "mix"), NULL);

	return catalogue_find_line(catalogue, spec, err);
}

static void test_lines(void)
{
	struct catalogue *catalogue = catalogue_new(NULL, (const char *[]){ "MAIN", "l%[1].*", 0 });
	GError *err = NULL;

	fixture_build("clang -O2 -g -shared -fPIC", "lib[1].so");
	catalogue_add(catalogue, 7, fixture_open("lib[1].so", NULL));
	catalogue_add(catalogue, 9, fixture_open("first", NULL));
	add_as(catalogue, 2, "first", "/bin/app");
	add_as(catalogue, 3, "first", "/bin/app");
	g_assert_null(catalogue_find_line(catalogue, fixture_mark("mix.h", "mix"), &err));
	fixture_assert_error(&err, ERROR_USAGE, "*2 binaries*/bin/app (build ID aaaa1111)*lib*");
	assert_in(catalogue, find_in(catalogue, "/bin/app", NULL), 2, 3);
	assert_in(catalogue, find_in(catalogue, "lib[1]", NULL), 7, 7);
	g_assert_null(catalogue_locate(catalogue, 8, 0x1100));
	g_assert_null(find_in(catalogue, "first", &err));
	fixture_assert_error(&err, ERROR_NOT_FOUND, "*--binary-scope 'first'*");
	g_assert_null(find_in(catalogue, "/absent", &err));
	fixture_assert_error(&err, ERROR_NOT_FOUND, "No binary*'/absent'*");

	add_as(catalogue, 4, "second", "/bin/app");
	g_assert_null(find_in(catalogue, "/bin/app", &err));
	fixture_assert_error(&err, ERROR_USAGE, "*2 binaries*aaaa1111*bbbb2222*");
	assert_in(catalogue, find_in(catalogue, "bbbb2222", NULL), 4, 4);
	catalogue_free(catalogue);
}

static void test_functions(void)
{
	struct catalogue *catalogue = catalogue_new(NULL, NULL);
	GError *err = NULL;

	catalogue_set_granularity(catalogue, GRANULARITY_FUNCTION);
	add_as(catalogue, 1, "first", "/a/app");
	add_as(catalogue, 2, "second", "/b/app");
	g_assert_null(catalogue_find_function(catalogue, "app:main", &err));
	fixture_assert_error(&err, ERROR_USAGE, "*2 binaries*/a/app*/b/app*");
	assert_in(catalogue, catalogue_find_function(catalogue, "/b/app:main", NULL), 2, 2);
	catalogue_free(catalogue);
}

/* As in containers that each have a Go program at /app. */
static void test_no_build_id(void)
{
	struct catalogue *catalogue = catalogue_new(NULL, NULL);
	const struct location *location;

	fixture_build("gcc -O2 -g -Wl,--build-id=none", "plain");
	fixture_build("gcc -O1 -g -Wl,--build-id=none", "other");
	g_free(fixture_run("cp plain copy"));
	add_as(catalogue, 1, "plain", "/app");
	location = find_in(catalogue, "/app", NULL);
	add_as(catalogue, 2, "copy", "/app");
	add_as(catalogue, 3, "other", "/app");
	assert_in(catalogue, location, 1, 2);
	g_assert_cmpuint(strlen(location->binary->checksum), ==, 8);
	catalogue_free(catalogue);
}

static void test_points(void)
{
	const char *const sites[] = { "main", fixture_mark("main.c", "outer_call") };
	struct catalogue *catalogue = fixture_catalogue("first", NULL, NULL);

	g_free(fixture_run("ln -s second link"));
	add_as(catalogue, 2, "second", "/elsewhere/second");
	for (size_t i = 0; i < G_N_ELEMENTS(sites); i++) {
		g_autofree char *linked = g_strconcat("./link:", sites[i], NULL);
		g_autofree char *absent = g_strconcat("/absent:", sites[i], NULL);
		g_autoptr(GArray) found = probe_sites_find(catalogue, linked, NULL);

		g_assert_nonnull(found);
		g_assert_cmpuint(g_array_index(found, struct probe_site, 0).object, ==, 2);
		g_assert_false(probe_sites_may_come(catalogue, linked));
		g_assert_true(probe_sites_may_come(catalogue, absent));
		g_assert_null(probe_sites_find(catalogue, absent, NULL));
	}
	catalogue_free(catalogue);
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
