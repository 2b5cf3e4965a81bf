// SPDX-License-Identifier: GPL-2.0

#include "model/target.h"

#include <string.h>

#define WILDCARDS	"*%"

/* The bytes that the kernel keeps of a process's name. */
#define COMM_LENGTH	15

static const struct {
	const char *name;
	const char *prefix;
} kinds[NR_TARGET_KINDS] = {
	[TARGET_LINE] = { "line", "" },
	[TARGET_FUNCTION] = { "function", "" },
	[TARGET_CALL] = { "call", "" },
	[TARGET_FILES] = { "file", "file:" },
	[TARGET_BINARIES] = { "binary", "binary:" },
	[TARGET_PROCESS] = { "process", "process:" },
	[TARGET_KERNEL] = { "kernel", "kernel" },
	[TARGET_SYSCALL] = { "syscall", "syscall:" },
	[TARGET_KERNEL_FUNCTION] = { "kernel_function", "kernel:" },
	[TARGET_WAIT] = { "wait", "wait:" },
};

static int compare_numbers(unsigned int a, unsigned int b)
{
	return (a > b) - (a < b);
}

int target_compare(const struct target *a, const struct target *b)
{
	return g_strcmp0(a->name, b->name) ?: compare_numbers(a->line, b->line) ?:
	       compare_numbers(a->kind, b->kind) ?: g_strcmp0(a->object, b->object) ?:
	       g_strcmp0(a->build_id, b->build_id) ?: g_strcmp0(a->checksum, b->checksum);
}

unsigned int target_hash(const void *key)
{
	const struct target *target = key;
	const char *const parts[] = { target->name, target->object, target->build_id,
				      target->checksum };
	unsigned int hash = target->line * NR_TARGET_KINDS + target->kind;

	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
		hash = hash * 65599 + g_str_hash(parts[i] ?: "");
	return hash;
}

int target_equal(const void *a, const void *b)
{
	return !target_compare(a, b);
}

static size_t size_of(const char *text)
{
	return text ? strlen(text) + 1 : 0;
}

static const char *append(char **room, const char *text)
{
	char *copy = *room;

	if (!text)
		return NULL;
	*room = g_stpcpy(copy, text) + 1;
	return copy;
}

struct target *target_copy(const struct target *target)
{
	struct target *copy = g_malloc(sizeof(*copy) + size_of(target->name) +
				       size_of(target->object) + size_of(target->build_id) +
				       size_of(target->checksum));
	char *room = (char *)(copy + 1);

	*copy = *target;
	copy->name = append(&room, target->name);
	copy->object = append(&room, target->object);
	copy->build_id = append(&room, target->build_id);
	copy->checksum = append(&room, target->checksum);
	return copy;
}

char *target_spelling(const struct target *target)
{
	if (target->kind == TARGET_LINE)
		return g_strdup_printf("%s:%u", target->name, target->line);
	return g_strconcat(kinds[target->kind].prefix, target->name, NULL);
}

enum target_kind target_kind_by_prefix(const char *spelling, const char **name)
{
	for (enum target_kind kind = TARGET_FILES; kind < NR_TARGET_KINDS; kind++) {
		if (!g_str_has_prefix(spelling, kinds[kind].prefix))
			continue;
		*name = spelling + strlen(kinds[kind].prefix);
		/* kernel::run is a function in a namespace. */
		if (kind == TARGET_KERNEL ? !**name : **name != ':')
			return kind;
	}
	*name = spelling;
	return TARGET_FUNCTION;
}

const char *target_kind_name(enum target_kind kind)
{
	return kinds[kind].name;
}

enum target_kind target_kind_named(const char *name)
{
	enum target_kind kind = 0;

	while (kind < NR_TARGET_KINDS && !g_str_equal(name, kinds[kind].name))
		kind++;
	return kind;
}

/* The length of the operator's name that begins at @text, if it has an angle bracket. */
static size_t operator_length(const char *text)
{
	static const char *const signs[] = { "<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=",
					     "->", "<", ">" };

	if (!g_str_has_prefix(text, "operator"))
		return 0;
	for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
		if (g_str_has_prefix(text + strlen("operator"), signs[i]))
			return strlen("operator") + strlen(signs[i]);
	return 0;
}

const char *target_find_call(const char *spelling)
{
	size_t depth = 0;

	for (const char *c = spelling; *c; c += operator_length(c) ?: 1) {
		if (*c == '<' || *c == '(')
			depth++;
		else if (depth && (*c == ')' || (*c == '>' && c[-1] != '-')))
			depth--;
		else if (!depth && *c == '>')
			return c;
	}
	return NULL;
}

/* Whether @pattern matches the start of @text, up to a byte that @ends accepts. */
static bool matches_start(const char *pattern, const char *text, bool (*ends)(const char *rest))
{
	const char *after_wildcard = NULL, *resume = NULL;

	while (*pattern || !ends(text)) {
		if (*pattern && strchr(WILDCARDS, *pattern)) {
			after_wildcard = ++pattern;
			resume = text;
		} else if (*pattern && *pattern == *text) {
			pattern++;
			text++;
		} else if (resume && *resume) {
			pattern = after_wildcard;
			text = ++resume;
		} else {
			return false;
		}
	}
	return true;
}

static bool ends_text(const char *rest)
{
	return !*rest;
}

static bool ends_component(const char *rest)
{
	return !*rest || *rest == '/';
}

/* What may follow a stem: libz.so.1, libc-2.31.so; but libc is not libc-client.so. */
static bool ends_stem(const char *rest)
{
	return !*rest || (!strchr(rest, '/') &&
			  (*rest == '.' || (*rest == '-' && g_ascii_isdigit(rest[1]))));
}

static bool matches_path(const char *pattern, const char *path, bool (*ends)(const char *rest))
{
	for (const char *start = path; !matches_start(pattern, start, ends); start++) {
		start = *pattern == '/' ? NULL : strchr(start, '/');
		if (!start)
			return false;
	}
	return true;
}

bool target_matches_source(const char *pattern, const char *path)
{
	g_autofree char *inside = g_str_has_suffix(pattern, "/") ? g_strconcat(pattern, "*", NULL) :
								   NULL;

	return matches_path(inside ?: pattern, path, ends_component);
}

bool target_matches_binary(const char *pattern, const char *path)
{
	return matches_path(pattern, path, ends_stem);
}

bool target_matches_process(const char *pattern, const char *name)
{
	if (strcspn(pattern, WILDCARDS) >= COMM_LENGTH)
		return !strncmp(pattern, name, COMM_LENGTH);
	return matches_start(pattern, name, ends_text);
}
