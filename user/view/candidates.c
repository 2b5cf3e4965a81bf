// SPDX-License-Identifier: GPL-2.0
#include "view/candidates.h"

#include "base/text.h"
#include "discover/survey_rank.h"
#include "profile/syntax.h"

#define MAX_COMMANDS		3
#define STEADY			0.75
#define JSON_SCHEMA		"coz.points/v1"
#define PLAIN_CHARACTERS	G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+./:"

static const char *const kinds[CANDIDATE_KINDS] = {
	[CANDIDATE_MARK] = "mark",
	[CANDIDATE_USDT] = "usdt",
	[CANDIDATE_FUNCTION] = "function",
	[CANDIDATE_SYSCALL] = "syscall",
};

/* @word for a shell, in a form that can't drive a terminal either. */
static char *quote(const char *word)
{
	g_autofree char *safe = text_for_terminal(word);
	GString *quoted;

	if (g_str_equal(safe, word))
		return word[strspn(word, PLAIN_CHARACTERS)] ? g_shell_quote(word) : g_strdup(word);
	quoted = g_string_new("$'");
	for (; *word; word++)
		g_string_append_printf(quoted, strchr(PLAIN_CHARACTERS, *word) ? "%c" : "\\x%02x",
				       (unsigned char)*word);
	return g_string_free(g_string_append_c(quoted, '\''), FALSE);
}

static char *command_for(const struct point_candidate *candidate, const pid_t *pids, size_t nr_pids)
{
	GString *command = g_string_new(g_getenv("SUDO_USER") ? "sudo " : "");
	g_autofree char *spec = candidate->spec ? quote(candidate->spec) : NULL;

	g_string_append(command, "cozctl attach");
	if (spec)
		g_string_append_printf(command, " -p %s", spec);
	g_string_append(command, " -d 60");
	for (size_t i = 0; i < nr_pids; i++)
		g_string_append_printf(command, " %d", pids[i]);
	return g_string_free(command, FALSE);
}

static const char *remark_on(const struct point_candidate *candidate)
{
	if (candidate->rate < CANDIDATE_LOW_RATE)
		return "  (rare: needs a long run)";
	if (candidate->rate > CANDIDATE_HIGH_RATE && candidate->kind != CANDIDATE_MARK)
		return "  (frequent: counting it slows the program)";
	return candidate->steadiness < STEADY ? "  (comes in bursts)" : "";
}

static void print_row(FILE *out, const struct point_candidate *candidate)
{
	g_autofree char *name = text_for_terminal(candidate->name);
	char cover[8] = "-";

	if (candidate->kind == CANDIDATE_FUNCTION)
		g_snprintf(cover, sizeof(cover), "%.0f%%", 100 * candidate->cover);
	fprintf(out, "%10.*f  %4s  %-8s  %s%s\n", candidate->rate < CANDIDATE_LOW_RATE,
		candidate->rate, cover, kinds[candidate->kind], name, remark_on(candidate));
}

void view_candidates(FILE *out, const GPtrArray *candidates, const pid_t *pids, size_t nr_pids)
{
	g_autoptr(GPtrArray) commands = g_ptr_array_new_with_free_func(g_free);

	fprintf(out, "%10s  %4s  %-8s  %s\n", "VISITS/S", "TIME", "KIND", "POINT");
	for (unsigned int i = 0; i < candidates->len; i++)
		print_row(out, candidates->pdata[i]);
	fputs("\nChoose one that is visited once per unit of work. For example:\n", out);
	for (unsigned int i = 0; i < candidates->len && commands->len < MAX_COMMANDS; i++) {
		g_autofree char *command = command_for(candidates->pdata[i], pids, nr_pids);

		/* All marks have the same command. */
		if (g_ptr_array_find_with_equal_func(commands, command, g_str_equal, NULL))
			continue;
		fprintf(out, "  %s\n", command);
		g_ptr_array_add(commands, g_steal_pointer(&command));
	}
}

void view_candidates_json(FILE *out, const GPtrArray *candidates, const pid_t *pids, size_t nr_pids)
{
	json_t *points = json_array();
	json_t *listing = json_pack("{ss so}", "schema", JSON_SCHEMA, "points", points);

	for (unsigned int i = 0; i < candidates->len; i++) {
		const struct point_candidate *candidate = candidates->pdata[i];
		g_autofree char *command = command_for(candidate, pids, nr_pids);
		bool has_cover = candidate->kind == CANDIDATE_FUNCTION;

		json_array_append_new(points, json_pack("{so, ss, so, sf, sf, so, ss}",
			"name", syntax_string(candidate->name),
			"kind", kinds[candidate->kind],
			"spec", syntax_string(candidate->spec),
			"rate", candidate->rate,
			"steadiness", candidate->steadiness,
			"time_share", has_cover ? json_real(candidate->cover) : json_null(),
			"command", command));
	}
	json_dumpf(listing, out, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6));
	fputc('\n', out);
	json_decref(listing);
}
