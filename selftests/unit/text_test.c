// SPDX-License-Identifier: GPL-2.0
#include <glib.h>

#include "base/text.h"
#include "symbols/intern.h"

static void check(char *actual, const char *expected)
{
	g_assert_cmpstr(actual, ==, expected);
	g_free(actual);
}

static void test_examples(void)
{
	check(text_for_terminal("src/größe 日本.c"), "src/größe 日本.c");
	check(text_for_terminal("\033[2J\t\n"), "\\x1b[2J\\x09\\x0a");
	check(text_for_terminal("\xc2\x9b \xe2\x80\xae\xe2\x80\xac"), "\\u009b \\u202e\\u202c");
	check(text_for_terminal("\xff.c"), "\xef\xbf\xbd.c");
	check(text_lines_for_terminal("cause\r\nremedy"), "cause\\x0d\nremedy");
}

static void test_any_bytes_become_printable(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (int round = 0; round < 2000; round++) {
		g_autofree char *safe = NULL;
		char bytes[17] = "";

		for (size_t i = 0; i < sizeof(bytes) - 1; i++)
			bytes[i] = (char)g_rand_int_range(random, 1, 256);
		safe = text_for_terminal(bytes);
		g_assert_true(g_utf8_validate(safe, -1, NULL));
		for (const char *at = safe; *at; at = g_utf8_next_char(at))
			g_assert_false(g_unichar_iscntrl(g_utf8_get_char(at)));
	}
}

static void test_interning(void)
{
	g_autofree char *text = g_strdup("main.c");
	const char *first = intern_get(text);

	g_assert_cmpstr(first, ==, text);
	g_assert_true(first != text && intern_get("main.c") == first);
	g_assert_null(intern_find("other.c"));
	intern_put((void *)first);
	g_assert_true(intern_find(text) == first);
	intern_put((void *)first);
	g_assert_null(intern_find(text));
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/text/examples", test_examples);
	g_test_add_func("/text/any-bytes-become-printable", test_any_bytes_become_printable);
	g_test_add_func("/text/interning", test_interning);
	return g_test_run();
}
