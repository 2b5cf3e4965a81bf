// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/printing.h"
#include "cli/reading.h"

#define FORMATS "coz, coz-json, perfetto or v1"

static bool find_format(const char *name, enum cozctl_format *format, GError **err)
{
	static const char *const names[] = {
		[COZCTL_AS_V1] = "v1", [COZCTL_AS_COZ] = "coz", [COZCTL_AS_COZ_JSON] = "coz-json",
		[COZCTL_AS_PERFETTO] = "perfetto",
	};

	for (*format = COZCTL_AS_V1; *format < G_N_ELEMENTS(names); (*format)++)
		if (!g_strcmp0(name, names[*format]))
			return true;
	return error_set(err, ERROR_USAGE, "--format is '%s': it must be " FORMATS, name ?: "");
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
	struct cozctl_printer printer;
	enum cozctl_format format;

	if (!paths || !find_format(name, &format, err))
		return EXIT_USAGE;
	output = output ?: g_strdup("-");
	if (format == COZCTL_AS_PERFETTO && g_str_equal(output, "-") && isatty(STDOUT_FILENO)) {
		error_set(err, ERROR_USAGE, "a trace is binary, and not for a terminal\nGive -o FILE.");
		return EXIT_USAGE;
	}
	printer = printing_to(output, format);
	return printing_status(cozctl_export((const char *const *)paths, &printer), err);
}
