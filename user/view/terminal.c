// SPDX-License-Identifier: GPL-2.0
#include "view/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"

#define USUAL_WIDTH	80
#define ELLIPSIS	"..."

struct terminal terminal_of(FILE *out)
{
	struct terminal terminal = { out, G_MAXINT, .unicode = g_get_charset(NULL) };
	struct winsize size = { 0 };

	if (!isatty(fileno(out)))
		return terminal;
	ioctl(fileno(out), TIOCGWINSZ, &size);
	terminal.width = size.ws_col ?: USUAL_WIDTH;
	terminal.colour = g_str_equal(g_getenv("NO_COLOR") ?: "", "") &&
			  g_strcmp0(g_getenv("TERM"), "dumb");
	return terminal;
}

static int width_at(const char *character)
{
	gunichar c = g_utf8_get_char(character);

	return g_unichar_iszerowidth(c) ? 0 : 1 + g_unichar_iswide(c);
}

int terminal_width_of(const char *text)
{
	int width = 0;

	for (; *text; text = g_utf8_next_char(text))
		width += width_at(text);
	return width;
}

void terminal_put(const struct terminal *terminal, enum style style, const char *text)
{
	static const int codes[] = {
		[STYLE_BOLD] = 1, [STYLE_FAINT] = 2, [STYLE_GOOD] = 32, [STYLE_BAD] = 31,
		[STYLE_DOUBTFUL] = 33,
	};

	if (terminal->colour && style != STYLE_PLAIN)
		fprintf(terminal->out, "\033[%dm%s\033[0m", codes[style], text);
	else
		fputs(text, terminal->out);
}

/* The end of the longest start of @text that is at most @width wide. */
static const char *end_within(const char *text, int width)
{
	for (; *text && width_at(text) <= width; text = g_utf8_next_char(text))
		width -= width_at(text);
	return text;
}

char *terminal_fit(const char *text, int width, bool keep_end)
{
	g_autofree char *safe = text_for_terminal(text);
	int room = MAX(width - (int)strlen(ELLIPSIS), 0), left = terminal_width_of(safe);
	const char *start = safe;

	if (left <= width)
		return g_steal_pointer(&safe);
	if (!keep_end)
		return g_strdup_printf("%.*s" ELLIPSIS, (int)(end_within(safe, room) - safe), safe);
	for (; left > room; start = g_utf8_next_char(start))
		left -= width_at(start);
	return g_strconcat(ELLIPSIS, start, NULL);
}

void terminal_say(const struct terminal *terminal, enum style style, const char *format, ...)
{
	g_autofree char *text = NULL, *safe = NULL;
	va_list arguments;

	va_start(arguments, format);
	text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	safe = text_for_terminal(text);
	for (const char *rest = safe; *rest; rest += strspn(rest, " ")) {
		const char *end = end_within(rest, MAX(terminal->width, 2));
		g_autofree char *line = NULL;

		if (*end)
			end = g_strrstr_len(rest, end - rest + 1, " ") ?: end;
		line = g_strndup(rest, end - rest);
		terminal_put(terminal, style, line);
		fputc('\n', terminal->out);
		rest = end;
	}
}

void terminal_say_all(const struct terminal *terminal, char *const *sentences)
{
	for (; *sentences; sentences++)
		terminal_say(terminal, STYLE_PLAIN, "%s", *sentences);
}

void terminal_put_aside(const struct terminal *terminal, int indent, const char *text)
{
	g_autofree char *fitted = terminal_fit(text, terminal->width - indent, false);

	if (!*fitted)
		return;
	fprintf(terminal->out, "%*s", indent, "");
	terminal_put(terminal, STYLE_FAINT, fitted);
	fputc('\n', terminal->out);
}
