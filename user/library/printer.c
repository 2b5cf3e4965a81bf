// SPDX-License-Identifier: GPL-2.0
#include "library/printer.h"

#include <errno.h>

#include "library/boundary.h"
#include "library/saving.h"
#include "view/html.h"
#include "view/table.h"

static bool check_format(uint32_t format, const enum cozctl_format *formats, GError **err)
{
	static const char *const names[] = {
		[COZCTL_AS_TABLE] = "TABLE",
		[COZCTL_AS_JSON] = "JSON",
		[COZCTL_AS_CSV] = "CSV",
		[COZCTL_AS_HTML] = "HTML",
		[COZCTL_AS_V1] = "V1",
		[COZCTL_AS_COZ] = "COZ",
		[COZCTL_AS_COZ_JSON] = "COZ_JSON",
		[COZCTL_AS_PERFETTO] = "PERFETTO",
	};
	g_autoptr(GString) known = g_string_new("COZCTL_AS_DEFAULT");

	for (; *formats; formats++) {
		if (format == *formats)
			return true;
		g_string_append_printf(known, ", COZCTL_AS_%s", names[*formats]);
	}
	return error_set(err, ERROR_USAGE, "the printer's format is %u: this function takes %s",
			 format, known->str);
}

bool printer_open(struct printer *printer, const struct cozctl_printer *theirs,
		  const enum cozctl_format *formats, GError **err)
{
	struct cozctl_printer given;
	FILE *out;

	if (!boundary_copy_in(&given, sizeof(given), theirs, "printer", err))
		return false;
	if (given.reserved)
		return error_set(err, ERROR_USAGE, "the printer's reserved field must be zero");
	if (!given.stream == !given.path)
		return error_set(err, ERROR_USAGE, "the printer must have one of stream and path");
	if (given.format && !check_format(given.format, formats, err))
		return false;
	out = given.stream ?: saving_begin(err);
	if (!out)
		return false;
	*printer = (struct printer){
		.terminal = terminal_of(out),
		.format = given.format ?: *formats,
		.path = given.path,
		.notes = given.notes,
	};
	return true;
}

static bool complete(const struct printer *printer, GError **err)
{
	const char *own_start = printer->format == COZCTL_AS_HTML ? VIEW_HTML_START : NULL;
	FILE *out = printer->terminal.out;

	if (printer->path)
		return saving_finish(out, printer->path, own_start, err);
	if (fflush(out) || ferror(out))
		return error_set(err, ERROR_FAILED, "can't write to %s: %s",
				 out == stdout ? "standard output" : "the printer's stream",
				 g_strerror(errno));
	return true;
}

int printer_close(struct printer *printer, const GError *error)
{
	g_autoptr(GError) later = NULL;

	if (!error && !complete(printer, &later))
		error = later;
	if (printer->path)
		fclose(printer->terminal.out);
	return error ? boundary_error(error) : 0;
}

void printer_tell_notes(const struct printer *printer, const struct profile *profile)
{
	struct terminal terminal;

	if (!printer->notes)
		return;
	terminal = terminal_of(printer->notes);
	view_notes(&terminal, profile);
	fflush(printer->notes);
}
