// SPDX-License-Identifier: GPL-2.0
#include "cli/points.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/limits.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/message.h"
#include "cli/pids.h"
#include "discover/survey.h"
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

static char *command_for(const struct candidate *candidate, const pid_t *pids, size_t nr_pids)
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

static const char *remark_on(const struct candidate *candidate)
{
	if (candidate->rate < CANDIDATE_LOW_RATE)
		return "  (rare: needs a long run)";
	if (candidate->rate > CANDIDATE_HIGH_RATE && candidate->kind != CANDIDATE_MARK)
		return "  (frequent: counting it slows the program)";
	return candidate->steadiness < STEADY ? "  (comes in bursts)" : "";
}

static void print_row(FILE *out, const struct candidate *candidate)
{
	g_autofree char *name = text_for_terminal(candidate->name);
	char cover[8] = "-";

	if (candidate->kind == CANDIDATE_FUNCTION)
		g_snprintf(cover, sizeof(cover), "%.0f%%", 100 * candidate->cover);
	fprintf(out, "%10.*f  %4s  %-8s  %s%s\n", candidate->rate < CANDIDATE_LOW_RATE,
		candidate->rate, cover, kinds[candidate->kind], name, remark_on(candidate));
}

static void print_table(FILE *out, const GPtrArray *candidates, const pid_t *pids, size_t nr_pids)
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

static void print_json(const GPtrArray *candidates, const pid_t *pids, size_t nr_pids)
{
	json_t *points = json_array();
	json_t *listing = json_pack("{ss so}", "schema", JSON_SCHEMA, "points", points);

	for (unsigned int i = 0; i < candidates->len; i++) {
		const struct candidate *candidate = candidates->pdata[i];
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
	json_dumpf(listing, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6));
	putchar('\n');
	json_decref(listing);
}

void points_suggest(const pid_t *pids, size_t nr_pids)
{
	g_autoptr(GPtrArray) candidates = NULL;
	g_autoptr(GError) error = NULL;

	message("watching for a few seconds, to suggest some");
	candidates = survey_run(pids, nr_pids, LIMIT_DEFAULT_WATCH * NS_PER_SECOND, &error);
	if (candidates)
		print_table(stderr, candidates, pids, nr_pids);
	else
		message("%s", error->message);
}

static bool read_seconds(const char *text, double *seconds, GError **err)
{
	char *end;

	*seconds = g_ascii_strtod(text, &end);
	return (!*end && *seconds >= LIMIT_MIN_WATCH && *seconds <= LIMIT_MAX_WATCH) ||
	       error_set(err, ERROR_USAGE,
			 "--duration is '%s': it must be a number of seconds from %g to %g", text,
			 LIMIT_MIN_WATCH, LIMIT_MAX_WATCH);
}

static bool parse_options(int argc, char **argv, double *seconds, int *json, GArray *pids,
			  GError **err)
{
	g_autoptr(GOptionContext) context = g_option_context_new(NULL);
	g_autofree char *duration = NULL;
	g_auto(GStrv) operands = NULL;
	const GOptionEntry options[] = {
		{ "duration", 'd', 0, G_OPTION_ARG_FILENAME, &duration,
		  "Watch for about this long (" G_STRINGIFY(LIMIT_DEFAULT_WATCH) ")", "SECS" },
		{ "json", 0, 0, G_OPTION_ARG_NONE, json, "Print the list as JSON", NULL },
		{ G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &operands, NULL,
		  "PID..." },
		{ 0 }
	};

	g_option_context_set_summary(context, "List good progress points of running processes.");
	g_option_context_add_main_entries(context, options, NULL);
	return g_option_context_parse(context, &argc, &argv, err) &&
	       (!duration || read_seconds(duration, seconds, err)) &&
	       pids_read(operands, pids, err);
}

int command_points(int argc, char **argv, GError **err)
{
	g_autoptr(GArray) pids = g_array_new(FALSE, FALSE, sizeof(pid_t));
	g_autoptr(GPtrArray) candidates = NULL;
	double seconds = LIMIT_DEFAULT_WATCH;
	int json = false;

	if (!parse_options(argc, argv, &seconds, &json, pids, err))
		return EXIT_FAILURE;
	candidates = survey_run((void *)pids->data, pids->len, (uint64_t)(seconds * NS_PER_SECOND),
				err);
	if (!candidates)
		return EXIT_FAILURE;
	if (json)
		print_json(candidates, (void *)pids->data, pids->len);
	else
		print_table(stdout, candidates, (void *)pids->data, pids->len);
	return EXIT_SUCCESS;
}
