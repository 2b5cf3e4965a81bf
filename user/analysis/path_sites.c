// SPDX-License-Identifier: GPL-2.0
#include "analysis/path_sites.h"

#include <string.h>

/* Parts of the names of library functions and system calls. The first that fits counts. */
static const struct {
	const char *word;
	enum lock_kind kind;
} calls[] = {
	{ "cond", LOCK_HANDOVER },	{ "cnd_", LOCK_HANDOVER },
	{ "barrier", LOCK_HANDOVER },	{ "join", LOCK_HANDOVER },
	{ "sem_", LOCK_SEMAPHORE },	{ "semop", LOCK_SEMAPHORE },
	{ "semtimedop", LOCK_SEMAPHORE }, { "semaphore", LOCK_SEMAPHORE },
	{ "mutex", LOCK_MUTEX },	{ "mtx_", LOCK_MUTEX },
	{ "rwlock", LOCK_MUTEX },	{ "lll_lock", LOCK_MUTEX },
	{ "flock", LOCK_MUTEX },	{ "lockf", LOCK_MUTEX },
};

/* A program's own functions with such names take all its locks, so they don't tell which. */
#define WRAPPER_NAMES "mutex|(?<!b|c)lock|latch|semaphore|sem_"

/* Without its binary's. */
static const char *bare_name(const struct target *function)
{
	const char *colon = function->kind == TARGET_FUNCTION ? strchr(function->name, ':') : NULL;

	return colon ? colon + 1 : function->name;
}

static enum lock_kind kind_of(const struct target *call)
{
	g_autofree char *name = g_ascii_strdown(bare_name(call), -1);

	for (size_t i = 0; i < G_N_ELEMENTS(calls); i++)
		if (strstr(name, calls[i].word))
			return calls[i].kind;
	return LOCK_UNKNOWN;
}

static bool is_named_call(const struct target *target)
{
	return target->kind == TARGET_SYSCALL ||
	       (target->kind == TARGET_FUNCTION && !g_str_has_prefix(bare_name(target), "0x"));
}

static bool is_lock_wrapper(const struct target *function)
{
	static GRegex *names;

	if (g_once_init_enter(&names))
		g_once_init_leave(&names, g_regex_new(WRAPPER_NAMES,
						      G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL));
	return g_regex_match(names, bare_name(function), 0, NULL);
}

static const struct attribution *find_caller(const struct attributions *all, struct stack stack,
					     uint32_t site)
{
	const struct target *own = attributions_at(all, stack.entries[site].target)->function;

	for (uint32_t i = site + 1; i < stack.count; i++) {
		const struct attribution *code = attributions_at(all, stack.entries[i].target);

		if (code->target->kind == TARGET_FUNCTION && code->target != own &&
		    (stack.entries[i].in_scope || stack.entries[i - 1].in_scope) &&
		    !is_lock_wrapper(code->target))
			return code;
	}
	return NULL;
}

/* The outermost call counts: a condition variable takes a mutex too. */
struct path_site path_site_of(const struct profile *profile, const struct attributions *all,
			      uint32_t node)
{
	struct stack stack = stack_index_list(profile->stacks, node);
	struct path_site site = { 0 };
	const struct target *innermost = NULL;

	for (uint32_t i = 0; i < stack.count; i++) {
		const struct attribution *code = attributions_at(all, stack.entries[i].target);

		if (stack.entries[i].in_scope) {
			site.code = code;
			site.is_in_wrapper = is_lock_wrapper(code->function ?: code->target);
			site.caller = find_caller(all, stack, i);
			return site;
		}
		if (!is_named_call(code->target))
			continue;
		site.call = code->target;
		site.kind = kind_of(code->target) ?: site.kind;
		innermost = innermost ?: code->target;
	}
	/* With no code in scope, the outermost function is only where every thread starts. */
	return (struct path_site){ .call = innermost, .kind = innermost ? kind_of(innermost) :
									  LOCK_UNKNOWN };
}

const char *lock_kind_name(enum lock_kind kind)
{
	if (kind == LOCK_MUTEX)
		return "lock";
	return kind == LOCK_SEMAPHORE ? "semaphore" : "handover";
}
