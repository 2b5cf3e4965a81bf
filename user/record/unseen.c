// SPDX-License-Identifier: GPL-2.0
#include "record/unseen.h"

/* A runtime that has its flags has written its map long before this. */
#define MIN_SAMPLES		1000
#define HOPELESS_SHARE		0.8
#define NOTEWORTHY_SHARE	0.01

static char *describe(const struct unseen *unseen, uint64_t total)
{
	return g_strdup_printf("%.0f%% of the CPU time is in %s (%s, pid %d)",
			       100.0 * (double)unseen->samples / (double)total, unseen->sight.code,
			       unseen->name, unseen->pid);
}

bool unseen_check(const struct spaces *spaces, const struct settings *settings, bool is_final,
		  GError **err)
{
	uint64_t total;
	g_autoptr(GArray) all = spaces_unseen(spaces, &total);
	const struct unseen *most = (void *)all->data;
	g_autofree char *cause = NULL;

	if (!all->len || most->sight.level != SIGHT_NONE || (total < MIN_SAMPLES && !is_final) ||
	    (double)most->samples < HOPELESS_SHARE * (double)total || settings->binary_scope ||
	    settings_fix_code(settings) || settings_have_domain(settings))
		return true;
	cause = describe(most, total);
	return error_set(err, ERROR_FAILED,
			 "%s\n%s\nTo profile the runtime's own code instead, give: --binary-scope MAIN",
			 cause, most->sight.remedy);
}

void unseen_review(const struct spaces *spaces, struct messages *messages)
{
	uint64_t total;
	g_autoptr(GArray) all = spaces_unseen(spaces, &total);

	for (unsigned int i = 0; i < all->len; i++) {
		const struct unseen *unseen = &g_array_index(all, struct unseen, i);
		g_autofree char *cause = describe(unseen, total);

		if ((double)unseen->samples >= NOTEWORTHY_SHARE * (double)total)
			messages_warn_and_keep(messages, "%s. %s", cause, unseen->sight.remedy);
	}
}
