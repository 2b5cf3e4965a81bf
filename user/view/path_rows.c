// SPDX-License-Identifier: GPL-2.0
#include "view/path_rows.h"

#include "view/path_words.h"
#include "view/programs.h"
#include "view/words.h"

/* The rank and the share. */
#define INDENT			14
#define ROWS_BESIDE_GAINS	5
#define SHOWN_LOCKS		3

static void print_row(const struct terminal *terminal, const struct programs *programs,
		      struct path_share row, struct sources *sources)
{
	const struct target *target = row.code->target;
	g_autofree char *program = programs ? programs_name(programs, target) : NULL;
	g_autofree char *own = words_short_name(target);
	g_autofree char *whole = g_strconcat(own, program ? "  " : NULL, program, NULL);
	g_autofree char *name = terminal_fit(whole, terminal->width - INDENT, false);
	g_autofree char *source = g_strdup(sources_line(sources, target, 0) ?: "");
	g_autofree char *context = words_context(row.code);
	g_autofree char *time = words_row_time(row.code, row.share, false);

	fprintf(terminal->out, "  %5.1f%%  %s\n", words_percent(row.share), name);
	terminal_put_aside(terminal, INDENT, g_strchug(g_strdelimit(source, "\t", ' ')));
	terminal_put_aside(terminal, INDENT, context);
	terminal_put_aside(terminal, INDENT, time);
}

void view_path_rows(const struct terminal *terminal, const struct profile *profile,
		    const struct critical_path *path, const GPtrArray *ranking, size_t most,
		    struct sources *sources)
{
	g_autoptr(GArray) rows = path_words_unmeasured(path, ranking);
	size_t shown = MIN(rows->len, ranking->len ? MIN(most, ROWS_BESIDE_GAINS) : most);
	struct programs *programs;

	if (!shown)
		return;
	if (ranking->len)
		fputc('\n', terminal->out);
	terminal_say(terminal, STYLE_PLAIN, "Share of the critical path, %s:",
		     ranking->len ? "for code with no gain measured yet" :
				    "which is a first estimate and not a gain");
	fprintf(terminal->out, "\n%s   share  code\n", ranking->len ? "    " : "rank");
	programs = programs_new(profile);
	for (size_t i = 0; i < shown; i++) {
		/* Beside gains, a second series of ranks would be taken for theirs. */
		if (ranking->len)
			fputs("    ", terminal->out);
		else
			fprintf(terminal->out, "%4zu", i + 1);
		print_row(terminal, programs, path_share_at(rows, i), sources);
	}
	programs_free(programs);
	if (rows->len > shown && !ranking->len)
		terminal_say(terminal, STYLE_PLAIN, "Showing %zu of %u; --top N shows more.", shown,
			     rows->len);
}

void view_path_locks(const struct terminal *terminal, const struct critical_path *path)
{
	for (unsigned int i = 0, shown = 0; i < path->locks->len && shown < SHOWN_LOCKS; i++) {
		const struct path_lock *lock = &g_array_index(path->locks, struct path_lock, i);
		g_auto(GStrv) sentences = path_words_lock(lock);

		if (!*sentences)
			continue;
		shown++;
		fputc('\n', terminal->out);
		terminal_say_all(terminal, sentences);
	}
}
