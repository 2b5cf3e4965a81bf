// SPDX-License-Identifier: GPL-2.0
#include "profile/export.h"

#include <cozctl.h>

#include "library/boundary.h"
#include "library/printer.h"
#include "library/reading.h"
#include "perfetto/outline.h"
#include "profile/reader.h"
#include "view/programs.h"

#define FORMATS PRINTER_FORMATS(COZCTL_AS_V1, COZCTL_AS_COZ, COZCTL_AS_COZ_JSON, COZCTL_AS_PERFETTO)

static bool convert(struct profile *profile, const char *const *files,
		    const struct printer *printer, GError **err)
{
	static const enum export_format formats[] = {
		[COZCTL_AS_V1] = EXPORT_V1,
		[COZCTL_AS_COZ] = EXPORT_COZ,
		[COZCTL_AS_COZ_JSON] = EXPORT_COZ_JSON,
	};
	FILE *out = printer->terminal.out;

	if (printer->format != COZCTL_AS_PERFETTO)
		return profile_export(profile, files, formats[printer->format], out, err);
	if (!profile_read_files(profile, files, err))
		return false;
	outline_write(profile, out);
	return true;
}

static void check_content(struct profile *profile, const struct printer *printer, GError **err)
{
	struct programs *programs = programs_new(profile);

	if (programs && (printer->format == COZCTL_AS_COZ || printer->format == COZCTL_AS_COZ_JSON))
		profile_note(profile, "Coz's formats don't name binaries, so %s",
			     "lines of the same name in several are merged.");
	programs_free(programs);
	printer_tell_notes(printer, profile);
	if (!profile->runs->len)
		error_set(err, ERROR_FAILED, "nothing to export: there is no run\n%s",
			  "Name a profile that cozctl or Coz wrote.");
}

int cozctl_export(const char *const *files, const struct cozctl_printer *printer)
{
	g_autoptr(GError) error = NULL;
	struct profile *profile;
	struct printer ours;

	if (!reading_check(files, &error) || !printer_open(&ours, printer, FORMATS, &error))
		return boundary_error(error);
	profile = profile_new();
	if (convert(profile, files, &ours, &error))
		check_content(profile, &ours, &error);
	profile_free(profile);
	return printer_close(&ours, error);
}
