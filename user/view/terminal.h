/* SPDX-License-Identifier: GPL-2.0 */
/* Where a view is printed: its width, and whether it takes colour and UTF-8. */
#ifndef VIEW_TERMINAL_H
#define VIEW_TERMINAL_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

struct terminal {
	FILE *out;
	int width;	/* G_MAXINT for a file or a pipe, where nothing is cut or wrapped */
	bool colour;
	bool unicode;
};

enum style {
	STYLE_PLAIN,
	STYLE_BOLD,
	STYLE_FAINT,
	STYLE_GOOD,
	STYLE_BAD,
	STYLE_DOUBTFUL,
};

struct terminal terminal_of(FILE *out);

/* These two take text that is safe already. */
int terminal_width_of(const char *text);
void terminal_put(const struct terminal *terminal, enum style style, const char *text);

/* A new string, safe, and at most @width wide: it loses its start if @keep_end, or else its end. */
char *terminal_fit(const char *text, int width, bool keep_end);

/* A paragraph, made safe and wrapped. */
void terminal_say(const struct terminal *terminal, enum style style, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

/* A plain one for each of @sentences, which NULL ends. */
void terminal_say_all(const struct terminal *terminal, char *const *sentences);

/* One faint line, made safe and cut to fit; nothing if @text is empty. */
void terminal_put_aside(const struct terminal *terminal, int indent, const char *text);

#endif
