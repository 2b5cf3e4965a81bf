// SPDX-License-Identifier: GPL-2.0
/* Opening objects, whole and damaged. */
#include <stdlib.h>

#include "base/error.h"
#include "symbols/probe_sites.h"
#include "symbols_fixture.h"

#define DAMAGED_COPIES 500
/* So that the seed picks the same bytes wherever the checkout is. */
#define SAME_ANYWHERE " -ffile-prefix-map=\"$PWD\"=/source"

static void assert_kind(const char *compiler, bool is_executable, const char *build_id)
{
	struct object *object;

	fixture_build(compiler, "program");
	object = fixture_open("program", NULL);
	g_assert_cmpint(object_is_executable(object), ==, is_executable);
	g_assert_cmpstr(object_build_id(object), ==, build_id);
	object_free(object);
}

static void test_kinds(void)
{
	assert_kind("gcc -fPIE -pie -Wl,--build-id=0x00c0ffee", true, "00c0ffee");
	assert_kind("gcc -no-pie -Wl,--build-id=none", true, NULL);
	assert_kind("gcc -static-pie -Wl,--build-id=none", true, NULL);
	assert_kind("gcc -fPIC -shared -Wl,--build-id=none", false, NULL);
}

static void test_not_programs(void)
{
	GError *err = NULL;

	fixture_build("gcc -g", "program");
	g_free(fixture_run(": > empty; echo text > text; head -c 4200 program > cut"));
	g_assert_null(fixture_open("empty", &err));
	fixture_assert_error(&err, ERROR_DAMAGED, "empty is not an ELF*");
	g_assert_null(fixture_open("text", &err));
	fixture_assert_error(&err, ERROR_DAMAGED, "text is not an ELF*");
	g_assert_null(fixture_open("cut", &err));
	fixture_assert_error(&err, ERROR_DAMAGED, "cut is damaged*");
}

/* Every question gets an answer or an error. Returns whether the copy still has lines. */
static bool question_copy(size_t size)
{
	static const char *const specs[] = { "step", "mix.h:15", "main.c:12" };
	g_autoptr(GError) err = NULL;
	struct object *object = fixture_open("copy", &err);
	struct symbolizer *symbolizer;
	bool has_lines;

	g_assert_true(!object != !err);
	if (!object)
		return false;
	symbolizer = symbolizer_new((const char *[]){ "%.c", NULL }, (const char *[]){ "%", NULL });
	symbolizer_add(symbolizer, 1, object);
	for (size_t offset = 0; offset < size; offset += 7) {
		const struct target *location = fixture_locate(symbolizer, 1, offset);
		g_autoptr(GArray) ranges =
			location ? fixture_ranges(symbolizer, location) : NULL;

		g_assert_true(!ranges || ranges->len);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(specs); i++) {
		g_autoptr(GArray) sites = probe_sites_find(symbolizer, specs[i], &err);

		g_assert_true(sites ? sites->len > 0 : !!err);
		g_clear_error(&err);
	}
	has_lines = symbolizer_check_scope(symbolizer, &err);
	g_assert_true(has_lines == !err);
	symbolizer_free(symbolizer);
	return has_lines;
}

static void test_damage(const void *compiler)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(atoi(g_getenv("SEED") ?: "1"));
	g_autofree char *whole = NULL;
	unsigned int readable = 0;
	size_t size;

	fixture_build(compiler, "program");
	g_assert_true(g_file_get_contents("program", &whole, &size, NULL));
	for (int i = 0; i < DAMAGED_COPIES; i++) {
		g_autofree char *copy = g_memdup2(whole, size);
		size_t kept = i % 10 ? size : g_rand_int(random) % size;

		for (int j = 0; j <= i % 64; j++)
			copy[g_rand_int(random) % size] = (char)g_rand_int(random);
		g_assert_true(g_file_set_contents_full("copy", copy, (ssize_t)kept,
						       G_FILE_SET_CONTENTS_NONE, 0600, NULL));
		readable += question_copy(size);
	}
	g_assert_cmpuint(readable, >, 0);
	g_assert_cmpuint(readable, <, DAMAGED_COPIES);
}

/* No string in the table ends. Lines can do without names, but not without files. */
static void test_endless_strings(const void *section)
{
	fixture_build("clang -O2 -gdwarf-5", "program");
	g_free(fixture_run("objcopy --dump-section %s=table program && tr '\\0' x <table >endless",
			   (const char *)section));
	g_free(fixture_run("objcopy --update-section %s=endless program copy", (const char *)section));
	g_assert_cmpint(question_copy(1 << 14), ==, g_str_equal(section, ".debug_str"));
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/object/kinds", test_kinds);
	g_test_add_func("/object/not-programs", test_not_programs);
	g_test_add_data_func("/object/damage/gcc", "gcc -O2 -gdwarf-4" SAME_ANYWHERE, test_damage);
	g_test_add_data_func("/object/damage/clang", "clang -O2 -gdwarf-5" SAME_ANYWHERE,
			     test_damage);
	g_test_add_data_func("/object/endless/names", ".debug_str", test_endless_strings);
	g_test_add_data_func("/object/endless/files", ".debug_line_str", test_endless_strings);
	return g_test_run();
}
