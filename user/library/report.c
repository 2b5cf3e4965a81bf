// SPDX-License-Identifier: GPL-2.0
#include <cozctl.h>

#include "library/boundary.h"
#include "library/printer.h"
#include "library/reading.h"
#include "view/html.h"
#include "view/json.h"
#include "view/table.h"

#define FORMATS PRINTER_FORMATS(COZCTL_AS_TABLE, COZCTL_AS_JSON, COZCTL_AS_HTML)

static bool choose(const struct cozctl_report_config *config, struct view_choice *choice,
		   GError **err)
{
	if (!boundary_check_reserved(config->reserved, sizeof(config->reserved), err))
		return false;
	*choice = (struct view_choice){ .point = config->point, .top = config->top };
	if (config->no_source)
		return true;
	choice->sources = sources_new(config->source_map, err);
	return choice->sources;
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

static void show(const struct analysis *analysis, const struct view_choice *choice,
		 const struct printer *printer, GError **err)
{
	/* A verdict is an answer too. */
	bool ranked = profile_has_verdicts(analysis->profile) || analysis_check(analysis, err);

	if (printer->format == COZCTL_AS_JSON)
		view_json_print(printer->terminal.out, view_json(analysis, choice, NULL));
	else if (printer->format == COZCTL_AS_TABLE && (ranked || analysis_has_paths(analysis)))
		view_table(&printer->terminal, analysis, choice);
	else if (ranked)
		view_html(printer->terminal.out, analysis, choice);
	else
		printer_tell_notes(printer, analysis->profile);
	/* So that the words of a failure come after what there is. */
	if (!ranked)
		fflush(printer->terminal.out);
}

static void report(const char *const *files, const struct view_choice *choice,
		   const struct printer *printer, GError **err)
{
	struct profile *profile = profile_new();

	if (reading_add(profile, files, err)) {
		struct analysis *analysis = analysis_new(profile);

		if (check_point(analysis, choice->point, err))
			show(analysis, choice, printer, err);
		analysis_free(analysis);
	}
	profile_free(profile);
}

static void tell_quoted(const struct sources *sources, const struct cozctl_report_config *config)
{
	const GPtrArray *used = sources_used(sources);

	for (unsigned int i = 0; i < used->len; i++)
		config->quoted(used->pdata[i], config->data);
}

int cozctl_report(const char *const *files, const struct cozctl_report_config *config,
		  const struct cozctl_printer *printer)
{
	struct cozctl_report_config given = { 0 };
	struct view_choice choice = { 0 };
	g_autoptr(GError) error = NULL;
	struct printer ours;
	int result;

	if ((config && !boundary_copy_in(&given, sizeof(given), config, "config", &error)) ||
	    !printer_open(&ours, printer, FORMATS, &error))
		return boundary_error(error);
	if (choose(&given, &choice, &error))
		report(files, &choice, &ours, &error);
	result = printer_close(&ours, error);
	if (!result && ours.format == COZCTL_AS_HTML && choice.sources && given.quoted)
		tell_quoted(choice.sources, &given);
	sources_free(choice.sources);
	return result;
}
