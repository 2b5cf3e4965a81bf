// SPDX-License-Identifier: GPL-2.0
#include "view/wait_words.h"

/* Shares of a row's own time. */
#define NAMED_PART	0.005
#define NOTABLE_WAIT	0.1

static const char *call_sign(const struct target *target)
{
	return target->kind == TARGET_CALL ? target_find_call(target->name) : NULL;
}

enum coz_wait wait_of_target(const struct target *target)
{
	const char *sign = call_sign(target), *name = target->name;
	enum target_kind kind = sign ? target_kind_by_prefix(sign + 1, &name) : target->kind;

	return kind == TARGET_WAIT ? wait_named(name) : COZ_WAIT_NONE;
}

char *wait_words_halved(const struct target *target)
{
	static const char *const changes[COZ_NR_WAITS] = {
		[COZ_WAIT_DISK] = "a disk twice as fast",
		[COZ_WAIT_NETWORK] = "half the round trip",
		[COZ_WAIT_TIMER] = "sleeps half as long",
		[COZ_WAIT_CPU] = "twice as many CPUs",
	};
	const char *change = changes[wait_of_target(target)] ?: "waits half as long";
	const char *sign = call_sign(target);

	if (!sign)
		return g_strdup(change);
	return g_strdup_printf("%s for %.*s", change, (int)(sign - target->name), target->name);
}

char *wait_words_split(const struct attribution *code)
{
	GString *text = g_string_new(NULL);

	for (enum coz_wait wait = 0; wait < COZ_NR_WAITS; wait++) {
		double part = attribution_time_in(code, wait);

		if (wait_is_in_call(wait) && part >= NAMED_PART)
			g_string_append_printf(text, "%s%s%s %.0f%%", text->len ? ", " : "",
					       wait ? wait_name(wait) : "CPU",
					       wait == COZ_WAIT_OTHER ? " waits" : "", 100 * part);
	}
	return g_string_free(text, FALSE);
}

const char *wait_words_others(const struct attribution *code)
{
	bool for_threads = code->wait_ns[COZ_WAIT_MEMBER] > NOTABLE_WAIT * code->total_ns;
	bool for_input = code->wait_ns[COZ_WAIT_IDLE] > NOTABLE_WAIT * code->total_ns;

	if (for_threads && for_input)
		return "other threads and for input from outside";
	if (for_threads)
		return "other threads";
	return for_input ? "input from outside" : NULL;
}
