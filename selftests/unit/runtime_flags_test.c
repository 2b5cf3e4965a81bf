// SPDX-License-Identifier: GPL-2.0
/* Which commands of cozctl run get the runtimes' flags. */
#include <glib.h>
#include <stdbool.h>
#include <sys/stat.h>

#include "launch/runtimes.h"

static char **environment_of(const char *line)
{
	g_auto(GStrv) command = NULL;

	g_assert_true(g_shell_parse_argv(line, NULL, &command, NULL));
	return runtimes_introduce(command, g_strsplit("NODE_OPTIONS=--mine,PYTHONPERFSUPPORT=0", ",", -1));
}

static void test_only_what_may_start_a_runtime_gets_flags(void)
{
	static const struct {
		const char *line;
		bool gets_flags;
	} commands[] = {
		{ "java -jar shop.jar", true },
		{ "'/my programs/python3.12' shop.py", true },
		{ "timeout 5 node shop.js", true },
		{ "sh -c 'cd shop&&node shop.js'", true },
		{ "./start", true },
		{ "bash start", true },
		{ "sh -c 'env | sort'", false },
		{ "./server --nodes 3 --name javadoc", false },
		{ "cat notes pipe", false },
	};

	g_assert_true(g_file_set_contents("start", "#!/bin/sh\n", -1, NULL));
	g_assert_true(g_file_set_contents("notes", "#", -1, NULL));
	g_assert_cmpint(mkfifo("pipe", 0600), ==, 0);
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
		g_auto(GStrv) environment = environment_of(commands[i].line);

		g_test_message("%s", commands[i].line);
		g_assert_cmpuint(g_strv_length(environment), ==, 2 + commands[i].gets_flags);
	}
}

static void test_the_users_own_options_win(void)
{
	g_auto(GStrv) environment = environment_of("node shop.js");
	const char *options = g_environ_getenv(environment, "NODE_OPTIONS");

	g_assert_true(g_str_has_prefix(options, "--perf-prof "));
	g_assert_true(g_str_has_suffix(options, " --mine"));
	g_assert_cmpstr(g_environ_getenv(environment, "PYTHONPERFSUPPORT"), ==, "0");
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/runtime-flags/commands", test_only_what_may_start_a_runtime_gets_flags);
	g_test_add_func("/runtime-flags/own", test_the_users_own_options_win);
	return g_test_run();
}
