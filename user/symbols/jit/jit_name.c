// SPDX-License-Identifier: GPL-2.0
#include "symbols/jit/jit_name.h"

#include <string.h>

#define PYTHON_PREFIX "py::"

static bool has_any(const char *text, const char *const *parts)
{
	while (*parts && !strstr(text, *parts))
		parts++;
	return *parts;
}

/* The length of the one that it has, or 0. */
static size_t any_prefix(const char *text, const char *const *prefixes)
{
	while (*prefixes && !g_str_has_prefix(text, *prefixes))
		prefixes++;
	return *prefixes ? strlen(*prefixes) : 0;
}

static void name_in_script(struct jit_name *name, const char *function, const char *path)
{
	g_autofree char *base = g_path_get_basename(path);

	name->label = g_strconcat(g_strdelimit(base, ":", '/'), ":", function, NULL);
	name->object = g_strdup(path);
	name->source = g_strdup(path);
}

/* py::Cart.price:/srv/shop.py */
static bool parse_python(struct jit_name *name, const char *text)
{
	static const char *const installed[] = {
		"/lib/python3", "/lib64/python3", "/site-packages/", "/dist-packages/", "<frozen ", NULL
	};
	g_autofree char *function = NULL;
	const char *colon;

	if (!g_str_has_prefix(text, PYTHON_PREFIX))
		return false;
	text += strlen(PYTHON_PREFIX);
	colon = strchr(text, ':');
	if (!colon)
		return false;
	function = g_strndup(text, (size_t)(colon - text));
	name_in_script(name, function, colon + 1);
	name->is_users = !has_any(colon + 1, installed);
	return true;
}

char *jit_script_path(const char *script)
{
	char *path = g_str_has_prefix(script, "file:///") ? g_filename_from_uri(script, NULL, NULL) :
							    NULL;

	if (path && g_utf8_validate(path, -1, NULL))
		return path;
	g_free(path);
	return g_strdup(script);
}

/* Cuts ":NUMBER" off the end of @text. 0 if it is not there. */
static uint32_t cut_number(char *text)
{
	char *colon = strrchr(text, ':');
	guint64 number;

	if (!colon || !g_ascii_string_to_unsigned(colon + 1, 10, 1, UINT32_MAX, &number, NULL))
		return 0;
	*colon = '\0';
	return (uint32_t)number;
}

/* Both a function's name and its script's may hold spaces. */
static char *find_script(char *text)
{
	return strstr(text, " file://") ?: strstr(text, " /") ?: strrchr(text, ' ');
}

/* JS:*price /srv/shop.js:2:15 */
static bool parse_v8(struct jit_name *name, const char *text)
{
	static const char *const tags[] = {
		"JS:", "Eval:", "Script:", "Function:", "LazyCompile:", "InterpretedFunction:", NULL
	};
	size_t tag = any_prefix(text, tags);
	g_autofree char *function = NULL, *path = NULL, *nameless = NULL;
	uint32_t line, column;
	char *space, tier;

	if (!tag)
		return false;
	tier = text[tag];
	function = g_strdup(text + tag + (tier && strchr("~^+*", tier)));
	column = cut_number(function);
	line = cut_number(function);
	space = find_script(function);
	if (!column || !space)
		return false;
	name->position = line ? JIT_POSITION(line, column) : JIT_POSITION(column, 0);
	*space = '\0';
	name->script = g_strdup(space + 1);
	path = jit_script_path(space + 1);
	nameless = g_strdup_printf("anonymous@%u.%u", (uint32_t)(name->position >> 32),
				   (uint32_t)name->position);
	name_in_script(name, function[0] ? function : nameless, path);
	name->tier = tier == '^' ? TIER_V8_BASELINE :
		     tier == '*' || tier == '+' ? TIER_V8_OPTIMISED : TIER_V8_INTERPRETED;
	name->is_users = !g_str_has_prefix(path, "node:") && !strstr(path, "/node_modules/");
	return true;
}

/* long com.shop.Cart.price(int), of which the type and the arguments may be missing. */
static bool parse_java(struct jit_name *name, const char *text)
{
	static const char *const platform[] = { "java.", "javax.", "jdk.", "sun.", "com.sun.",
						"kotlin.", "scala.", NULL };
	g_autofree char *head = g_strndup(text, strcspn(text, "("));
	char *space = strrchr(head, ' ');
	char *method = space ? space + 1 : head;
	char *dot = strrchr(method, '.'), *lambda = strstr(method, "$$Lambda");
	g_autofree char *holder = NULL;

	if (!dot)
		return false;
	/* The class of a lambda only forwards, and is named by an address. */
	if (lambda)
		lambda[strlen("$$Lambda")] = '\0';
	name->label = g_strconcat("java:", method, NULL);
	name->object = g_strdup("[java]");
	name->is_users = !lambda && !any_prefix(method, platform);
	holder = g_strndup(method, MIN((size_t)(dot - method), strcspn(method, "$")));
	name->source = g_strconcat(g_strdelimit(holder, ".", '/'), ".java", NULL);
	return true;
}

void jit_name_parse(struct jit_name *name, const char *text, enum runtime runtime)
{
	*name = (struct jit_name){ 0 };
	if (parse_python(name, text) || parse_v8(name, text) ||
	    (runtime == RUNTIME_JAVA && parse_java(name, text)))
		return;
	name->label = g_strconcat("jit:", text, NULL);
	name->object = g_strdup("[jit]");
	/* All else that those runtimes generate is their interpreters and stubs, or WebAssembly. */
	name->is_users = !runtime_generates_code(runtime) || g_str_has_prefix(text, "JS:");
}

void jit_name_clear(struct jit_name *name)
{
	g_free(name->label);
	g_free(name->object);
	g_free(name->script);
	g_free(name->source);
}
