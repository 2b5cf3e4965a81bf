// SPDX-License-Identifier: GPL-2.0
#include "profile/export.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/reading.h"
#include "library/saving.h"
#include "perfetto/outline.h"
#include "profile/reader.h"
#include "view/programs.h"

#define FORMATS "coz, coz-json, perfetto or v1"

static bool find_format(const char *name, enum export_format *format, GError **err)
{
	static const char *const names[] = {
		[EXPORT_V1] = "v1", [EXPORT_COZ] = "coz", [EXPORT_COZ_JSON] = "coz-json",
		[EXPORT_PERFETTO] = "perfetto",
	};

	for (*format = 0; *format < G_N_ELEMENTS(names); (*format)++)
		if (!g_strcmp0(name, names[*format]))
			return true;
	return error_set(err, ERROR_USAGE, "--format is '%s': it must be " FORMATS, name ?: "");
}

static bool check_content(struct profile *profile, enum export_format format, GError **err)
{
	struct programs *programs = programs_new(profile);

	if (programs && (format == EXPORT_COZ || format == EXPORT_COZ_JSON))
		profile_note(profile, "Coz's formats don't name binaries, so %s",
			     "lines of the same name in several are merged.");
	programs_free(programs);
	reading_tell_notes(profile);
	return profile->runs->len ||
	       error_set(err, ERROR_FAILED, "nothing to export: there is no run\n%s",
			 "Name a profile that cozctl or Coz wrote.");
}

static bool write_draft(struct profile *profile, const char *const *paths,
			enum export_format format, FILE *draft, GError **err)
{
	if (format != EXPORT_PERFETTO)
		return profile_export(profile, paths, format, draft, err);
	if (!profile_read_files(profile, paths, err))
		return false;
	outline_write(profile, draft);
	return true;
}

static bool convert(char **paths, enum export_format format, const char *output, GError **err)
{
	FILE *draft = saving_begin(err);
	struct profile *profile;
	bool ok;

	if (!draft)
		return false;
	profile = profile_new();
	ok = write_draft(profile, (const char *const *)paths, format, draft, err) &&
	     check_content(profile, format, err) && saving_finish(draft, output, NULL, err);
	profile_free(profile);
	fclose(draft);
	return ok;
}

int command_export(int argc, char **argv, GError **err)
{
	g_autofree char *name = NULL, *output = NULL;
	const GOptionEntry options[] = {
		{ "format", 0, 0, G_OPTION_ARG_FILENAME, &name, FORMATS, "FORMAT" },
		{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
		  "A new file (default: standard output)", "FILE" },
		{ 0 }
	};
	g_auto(GStrv) paths = reading_parse(argc, argv, options, "FILE...",
					    "Convert profiles, and join them into one.", 1, err);
	enum export_format format;

	if (!paths || !find_format(name, &format, err))
		return EXIT_USAGE;
	output = output ?: g_strdup("-");
	if (format == EXPORT_PERFETTO && g_str_equal(output, "-") && isatty(STDOUT_FILENO)) {
		error_set(err, ERROR_USAGE, "a trace is binary, and not for a terminal\nGive -o FILE.");
		return EXIT_USAGE;
	}
	return convert(paths, format, output, err) ? EXIT_SUCCESS : EXIT_FAILURE;
}
