// SPDX-License-Identifier: GPL-2.0
#include "base/text.h"

#include <glib.h>
#include <stdbool.h>

static char *spell_out_controls(const char *text, bool keep_breaks)
{
	char *valid = g_utf8_make_valid(text, -1);
	GString *safe = g_string_new(NULL);

	for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
		gunichar c = g_utf8_get_char(at);

		if (g_unichar_isprint(c) || (keep_breaks && c == '\n'))
			g_string_append_unichar(safe, c);
		else
			g_string_append_printf(safe, c < 0x80 ? "\\x%02x" : "\\u%04x", c);
	}
	g_free(valid);
	return g_string_free(safe, FALSE);
}

char *text_for_terminal(const char *text)
{
	return spell_out_controls(text, false);
}

char *text_lines_for_terminal(const char *text)
{
	return spell_out_controls(text, true);
}
