// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/message.h"
#include "cli/options.h"
#include "cli/reading.h"
#include "library/saving.h"
#include "view/html.h"
#include "view/json.h"
#include "view/table.h"

#define MAX_TOP 1000000

struct request {
	int json;
	int no_source;
	char *html;
	char *top;
	char *point;
	char **maps;
	char **paths;
	struct view_choice choice;
};

static bool parse(int argc, char **argv, struct request *request, GError **err)
{
	const GOptionEntry options[] = {
		{ "json", 0, 0, G_OPTION_ARG_NONE, &request->json, "Print it as JSON", NULL },
		{ "html", 0, 0, G_OPTION_ARG_FILENAME, &request->html, "Write it as a web page",
		  "FILE" },
		{ "top", 0, 0, G_OPTION_ARG_FILENAME, &request->top,
		  "Show this many lines of each ranking", "N" },
		{ "point", 0, 0, G_OPTION_ARG_FILENAME, &request->point,
		  "Show only this progress point", "NAME" },
		{ "source-map", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request->maps,
		  "Find the sources that were under OLD in NEW; repeatable", "OLD=NEW" },
		{ "no-source", 0, 0, G_OPTION_ARG_NONE, &request->no_source, "Read no source file",
		  NULL },
		{ 0 }
	};
	uint64_t top = 0;

	request->paths = reading_parse(argc, argv, options, "FILE...",
				       "Rank lines by their predicted gain.", 1, err);
	if (!request->paths ||
	    (request->top && !options_number("--top", request->top, 1, MAX_TOP, &top, err)))
		return false;
	if (request->json && request->html)
		return error_set(err, ERROR_USAGE, "--json and --html exclude each other\n%s",
				 "Run the report once for each.");
	request->choice = (struct view_choice){ .point = request->point, .top = top };
	if (request->no_source)
		return true;
	request->choice.sources = sources_new((const char *const *)request->maps, err);
	return request->choice.sources;
}

static bool check_point(const struct analysis *analysis, const char *name, GError **err)
{
	g_autoptr(GString) names = g_string_new(NULL);

	if (!name || !analysis->points->len || analysis_find_point(analysis, name) >= 0)
		return true;
	for (unsigned int i = 0; i < analysis->points->len; i++)
		g_string_append_printf(names, "%s%s", i ? ", " : "", analysis_point(analysis, i)->name);
	return error_set(err, ERROR_NOT_FOUND, "the profile has no point '%s'\nIt has: %s", name,
			 names->str);
}

static bool save_page(const struct analysis *analysis, const struct request *request, GError **err)
{
	struct sources *sources = request->choice.sources;
	FILE *draft = saving_begin(err);
	bool saved;

	if (!draft)
		return false;
	view_html(draft, analysis, &request->choice);
	saved = saving_finish(draft, request->html, VIEW_HTML_START, err);
	fclose(draft);
	if (!saved)
		return false;
	/* Whoever wrote the profile chose these files, and the page may be passed on. */
	for (unsigned int i = 0; sources && i < sources_used(sources)->len; i++)
		message("the page has lines of %s", (char *)sources_used(sources)->pdata[i]);
	if (!g_str_equal(request->html, "-"))
		message("wrote %s", request->html);
	return true;
}

static bool show(const struct analysis *analysis, const struct request *request, GError **err)
{
	struct terminal terminal = terminal_of(stdout);
	/* A verdict is an answer too. */
	bool ranked = profile_has_verdicts(analysis->profile) || analysis_check(analysis, err);

	if (ranked && request->html)
		return save_page(analysis, request, err);
	if (request->json)
		view_json_print(stdout, view_json(analysis, &request->choice, NULL));
	else if (!ranked)
		reading_tell_notes(analysis->profile);
	else
		view_table(&terminal, analysis, &request->choice);
	return ranked;
}

static bool report(const struct request *request, GError **err)
{
	struct profile *profile = reading_load(request->paths, err);
	struct analysis *analysis;
	bool ok;

	if (!profile)
		return false;
	analysis = analysis_new(profile);
	ok = check_point(analysis, request->point, err) && show(analysis, request, err);
	analysis_free(analysis);
	profile_free(profile);
	return ok;
}

int command_report(int argc, char **argv, GError **err)
{
	struct request request = { 0 };
	bool ok = parse(argc, argv, &request, err) && report(&request, err);

	sources_free(request.choice.sources);
	g_strfreev(request.paths);
	g_strfreev(request.maps);
	g_free(request.point);
	g_free(request.top);
	g_free(request.html);
	return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
