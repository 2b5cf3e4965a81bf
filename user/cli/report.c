// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/message.h"
#include "cli/options.h"
#include "cli/printing.h"
#include "cli/reading.h"

#define MAX_TOP 1000000

struct request {
	int json;
	int no_source;
	char *html;
	char *top;
	char *point;
	char **maps;
	char **paths;
	uint64_t nr_rows;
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

	request->paths = reading_parse(argc, argv, options, "FILE...",
				       "Rank lines by their predicted gain.", 1, err);
	if (!request->paths ||
	    (request->top &&
	     !options_number("--top", request->top, 1, MAX_TOP, &request->nr_rows, err)))
		return false;
	if (request->json && request->html)
		return error_set(err, ERROR_USAGE, "--json and --html exclude each other\n%s",
				 "Run the report once for each.");
	return true;
}

/* Whoever wrote the profile chose these files, and the page may be passed on. */
static void show_quoted(const char *path, void *data G_GNUC_UNUSED)
{
	message("the page has lines of %s", path);
}

static int report(const struct request *request, GError **err)
{
	enum cozctl_format format = request->json ? COZCTL_AS_JSON : COZCTL_AS_TABLE;
	struct cozctl_printer printer = printing_to(request->html,
						    request->html ? COZCTL_AS_HTML : format);
	const struct cozctl_report_config config = {
		.size = sizeof(config),
		.point = request->point,
		.source_map = (const char *const *)request->maps,
		.quoted = show_quoted,
		.top = (uint32_t)request->nr_rows,
		.no_source = request->no_source,
	};
	int result = cozctl_report((const char *const *)request->paths, &config, &printer);

	if (!result && request->html && !g_str_equal(request->html, "-"))
		message("wrote %s", request->html);
	return printing_status(result, err);
}

int command_report(int argc, char **argv, GError **err)
{
	struct request request = { 0 };
	int status = parse(argc, argv, &request, err) ? report(&request, err) : EXIT_FAILURE;

	g_strfreev(request.paths);
	g_strfreev(request.maps);
	g_free(request.point);
	g_free(request.top);
	g_free(request.html);
	return status;
}
