// SPDX-License-Identifier: GPL-2.0
#include "symbols/target_spec.h"

#include <string.h>

#include "base/error.h"
#include "model/wait.h"
#include "symbols/spec.h"
#include "symbols/syscall.h"

#define FORMS	"FILE:LINE, [LIB:]FUNCTION, CALLER>CALLEE, file:PATTERN, binary:PATTERN, " \
		"process:NAME, kernel, syscall:NAME, kernel:FUNCTION or wait:KIND"

#define MAX_PROCESS_PATTERN 31

static enum target_kind kind_of(const char *spec, const char **name)
{
	enum target_kind kind = target_kind_by_prefix(spec, name);

	return kind == TARGET_FUNCTION && spec_form(spec) == SPEC_LINE ? TARGET_LINE : kind;
}

static struct target *parse_one(const char *spec)
{
	struct target target = { 0 };
	g_autofree char *file = NULL;

	target.kind = kind_of(spec, &target.name);
	if (target.kind == TARGET_LINE) {
		target.line = (unsigned int)g_ascii_strtoull(spec_split(spec, &file), NULL, 10);
		target.name = file;
	}
	return target_copy(&target);
}

struct target *target_spec_parse(const char *spec)
{
	if (target_find_call(spec))
		return target_copy(&(struct target){ .kind = TARGET_CALL, .name = spec });
	return parse_one(spec);
}

/* Returns the caller. Both are new strings, and the callee is empty if there is no call. */
static char *split_call(const char *spec, char **callee)
{
	const char *sign = target_find_call(spec);

	*callee = g_strstrip(g_strdup(sign ? sign + 1 : ""));
	return g_strstrip(g_strndup(spec, sign ? (size_t)(sign - spec) : strlen(spec)));
}

void target_spec_parse_call(const char *name, struct target **caller, struct target **callee)
{
	g_autofree char *inner = NULL;
	g_autofree char *outer = split_call(name, &inner);

	*caller = parse_one(outer);
	*callee = parse_one(inner);
}

static bool check_function(const char *spec, GError **err)
{
	g_autofree char *lib = NULL;
	const char *name = spec_split(spec, &lib);

	if (spec_form(spec) == SPEC_OFFSET)
		return spec_check(spec, err);
	if (spec_form(spec) == SPEC_USDT)
		return error_set(err, ERROR_USAGE,
				 "'%s' is a probe, which takes no time. Give " FORMS ".", spec);
	return (name[0] && (!lib || lib[0])) ||
	       error_set(err, ERROR_USAGE,
			 "'%s' has nothing on one side of its colon. Give " FORMS ".", spec);
}

static bool check_wait(const char *spec, enum coz_wait wait, GError **err)
{
	return wait == COZ_WAIT_DISK || wait == COZ_WAIT_NETWORK || wait == COZ_WAIT_TIMER ||
	       wait == COZ_WAIT_CPU ||
	       error_set(err, ERROR_USAGE,
			 "'%s' is no wait that can be sped up. Give wait:disk, wait:network, wait:timer or wait:cpu.",
			 spec);
}

static bool check_one(const char *spec, GError **err)
{
	const char *name;
	enum target_kind kind = kind_of(spec, &name);

	if (!spec[0])
		return error_set(err, ERROR_USAGE, "The target is empty. Give " FORMS ".");
	if (kind == TARGET_LINE)
		return spec_check(spec, err);
	if (kind == TARGET_FUNCTION)
		return check_function(spec, err);
	if (kind == TARGET_WAIT)
		return check_wait(spec, wait_named(name), err);
	if (kind != TARGET_KERNEL && !name[0])
		return error_set(err, ERROR_USAGE,
				 "'%s' has nothing after its colon. Give " FORMS ".", spec);
	if (kind == TARGET_PROCESS && strlen(name) > MAX_PROCESS_PATTERN)
		return error_set(err, ERROR_USAGE,
				 "'%s' has %zu bytes after its colon, and the limit is %d. Give the start of the name, and then %%.",
				 spec, strlen(name), MAX_PROCESS_PATTERN);
	return true;
}

static bool can_call(enum target_kind kind)
{
	return kind == TARGET_LINE || kind == TARGET_FUNCTION || kind == TARGET_FILES ||
	       kind == TARGET_BINARIES;
}

static bool check_call(const char *spec, GError **err)
{
	g_autofree char *callee = NULL;
	g_autofree char *caller = split_call(spec, &callee);
	const char *name;

	if (!caller[0] || !callee[0])
		return error_set(err, ERROR_USAGE,
				 "'%s' has nothing on one side of its '>'. Give CALLER>CALLEE, as in 'parse>malloc'.",
				 spec);
	if (target_find_call(callee))
		return error_set(err, ERROR_USAGE,
				 "'%s' has more than one '>'. Give one caller and one callee: any calls may lie between them.",
				 spec);
	if (!can_call(kind_of(caller, &name)))
		return error_set(err, ERROR_USAGE,
				 "'%s' can't be a caller. Give a line, a function, file:PATTERN or binary:PATTERN before the '>'.",
				 caller);
	if (kind_of(callee, &name) == TARGET_PROCESS || g_str_equal(callee, "wait:cpu"))
		return error_set(err, ERROR_USAGE,
				 "'%s' can't be a callee. Give it by itself, or name code after the '>'.",
				 callee);
	return check_one(caller, err) && check_one(callee, err);
}

bool target_spec_check_form(const char *spec, GError **err)
{
	return target_find_call(spec) ? check_call(spec, err) : check_one(spec, err);
}

bool target_spec_check(const char *spec, GError **err)
{
	g_autofree char *callee = NULL;
	const char *name;

	if (!target_spec_check_form(spec, err))
		return false;
	g_free(split_call(spec, &callee));
	return kind_of(callee[0] ? callee : spec, &name) != TARGET_SYSCALL ||
	       syscall_find(name, ERROR_USAGE, err) >= 0;
}
