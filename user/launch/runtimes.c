// SPDX-License-Identifier: GPL-2.0
#include "launch/runtimes.h"

#include <glib.h>
#include <string.h>
#include <unistd.h>

#include "model/runtime_flags.h"
#include "symbols/root.h"

#define RUNTIME_NAME	"(^|/)(java|node|nodejs|python[0-9.]*t?)$"
/* An argument may be a shell's whole command. */
#define SEPARATORS	" \t\n;&|()<>\"'`"
#define MAX_WORDS	256

static bool is_script(const char *path)
{
	const char *fault;
	int fd = path ? root_open_file(NULL, path, &fault) : -1;
	char start[2] = { 0 };
	bool is_read;

	if (fd < 0)
		return false;
	is_read = read(fd, start, sizeof(start)) == sizeof(start);
	close(fd);
	return is_read && !memcmp(start, "#!", sizeof(start));
}

static bool may_start_runtime(const char *word)
{
	g_autofree char *program = g_find_program_in_path(word);

	return g_regex_match_simple(RUNTIME_NAME, word, G_REGEX_RAW, 0) || is_script(program) ||
	       is_script(word);
}

static bool any_may_start_runtime(char *const *command)
{
	unsigned int left = MAX_WORDS;

	/* Its path may have separators in it. */
	if (may_start_runtime(*command))
		return true;
	for (command++; *command && left; command++) {
		g_auto(GStrv) words = g_strsplit_set(*command, SEPARATORS, -1);

		for (char **word = words; *word && left; word++, left--) {
			if (**word && may_start_runtime(*word))
				return true;
		}
	}
	return false;
}

/* The user's own options come later, so they win. */
static char **put_first(char **environment, const char *variable, const char *flags)
{
	g_autofree char *value = g_strjoin(" ", flags, g_environ_getenv(environment, variable), NULL);

	return g_environ_setenv(environment, variable, value, true);
}

char **runtimes_introduce(char *const *command, char **environment)
{
	if (!any_may_start_runtime(command))
		return environment;
	environment = put_first(environment, JAVA_VARIABLE, JAVA_FRAMES_FLAG " " JAVA_INLINING_FLAGS);
	environment = put_first(environment, NODE_VARIABLE, NODE_FLAGS);
	return g_environ_setenv(environment, PYTHON_VARIABLE, "1", false);
}
