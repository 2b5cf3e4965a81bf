// SPDX-License-Identifier: GPL-2.0
#include <cozctl.h>
#include <errno.h>

#include "library/boundary.h"
#include "library/printer.h"
#include "library/reading.h"
#include "view/query_rows.h"

#define FORMATS PRINTER_FORMATS(COZCTL_AS_TABLE, COZCTL_AS_JSON, COZCTL_AS_CSV)

static sqlite3 *open_database(const char *const *files, const struct printer *printer, GError **err)
{
	sqlite3 *database = NULL;
	struct dataset dataset;

	dataset_init(&dataset);
	if (reading_add(dataset.profile, files, err)) {
		printer_tell_notes(printer, dataset.profile);
		database = database_open(&dataset, err);
	}
	dataset_clear(&dataset);
	return database;
}

static void show(sqlite3_stmt *statement, const struct printer *printer, GError **err)
{
	if (printer->format == COZCTL_AS_CSV)
		view_query_csv(printer->terminal.out, statement, err);
	else if (printer->format == COZCTL_AS_JSON)
		view_query_json(printer->terminal.out, statement, err);
	else
		view_query_table(printer->terminal.out, statement, err);
}

int cozctl_query(const char *sql, const char *const *files, const struct cozctl_printer *printer)
{
	g_autoptr(GError) error = NULL;
	sqlite3_stmt *statement;
	struct printer ours;
	sqlite3 *database;

	if (!sql)
		return boundary_fail(EINVAL, "the SQL is NULL");
	if (!printer_open(&ours, printer, FORMATS, &error))
		return boundary_error(error);
	database = open_database(files, &ours, &error);
	statement = database ? database_prepare(database, sql, &error) : NULL;
	if (statement)
		show(statement, &ours, &error);
	sqlite3_finalize(statement);
	sqlite3_close(database);
	return printer_close(&ours, error);
}
