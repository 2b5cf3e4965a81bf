// SPDX-License-Identifier: GPL-2.0
#include "symbols/notices.h"

#include <glib.h>

struct notices {
	GPtrArray *texts;
	unsigned int taken;
};

struct notices *notices_new(void)
{
	struct notices *notices = g_new0(struct notices, 1);

	notices->texts = g_ptr_array_new_with_free_func(g_free);
	return notices;
}

void notices_free(struct notices *notices)
{
	g_ptr_array_unref(notices->texts);
	g_free(notices);
}

void notices_add(struct notices *notices, char *text)
{
	if (g_ptr_array_find_with_equal_func(notices->texts, text, g_str_equal, NULL))
		g_free(text);
	else
		g_ptr_array_add(notices->texts, text);
}

char *notices_take(struct notices *notices)
{
	if (notices->taken == notices->texts->len)
		return NULL;
	return g_strdup(notices->texts->pdata[notices->taken++]);
}
