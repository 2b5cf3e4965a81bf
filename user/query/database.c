// SPDX-License-Identifier: GPL-2.0
#include "query/database.h"

#include "base/error.h"
#include "perfetto/reader.h"
#include "query/table.h"

static bool read_trace(FILE *stream, const char *name, void *data, GError **err)
{
	g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
	struct dataset *dataset = data;

	if (dataset->trace)
		return error_set(err, ERROR_USAGE, "%s is a second trace\n%s", name,
				 "Query one at a time, with any profiles.");
	dataset->trace = trace_read(stream, name, notes, err);
	for (unsigned int i = 0; i < notes->len; i++)
		profile_note(dataset->profile, "%s", (const char *)notes->pdata[i]);
	return dataset->trace;
}

void dataset_init(struct dataset *dataset)
{
	*dataset = (struct dataset){ .profile = profile_new() };
	dataset->profile->read_trace = read_trace;
	dataset->profile->trace_data = dataset;
}

void dataset_clear(struct dataset *dataset)
{
	trace_free(dataset->trace);
	profile_free(dataset->profile);
}

sqlite3 *database_open(const struct dataset *dataset, GError **err)
{
	sqlite3 *database = NULL;
	int status = sqlite3_open(":memory:", &database) ?:
		     sqlite3_exec(database, "BEGIN", NULL, NULL, NULL) ?:
		     tables_add_profile(database, dataset->profile);

	if (!status && dataset->trace)
		status = tables_add_trace(database, dataset->trace);
	status = status ?: sqlite3_exec(database, "COMMIT", NULL, NULL, NULL);
	if (!status) {
		sqlite3_limit(database, SQLITE_LIMIT_ATTACHED, 0);
		return database;
	}
	error_set(err, ERROR_FAILED, "can't make the tables: %s\nQuery fewer profiles at a time.",
		  sqlite3_errstr(status));
	sqlite3_close(database);
	return NULL;
}

static const char *fault_in(sqlite3 *database, sqlite3_stmt *statement, const char *rest)
{
	sqlite3_stmt *second = NULL;
	bool is_alone = !sqlite3_prepare_v2(database, rest, -1, &second, NULL) && !second;

	sqlite3_finalize(second);
	if (!statement || !is_alone)
		return "it must be exactly one statement";
	if (!sqlite3_stmt_readonly(statement) || !sqlite3_column_count(statement))
		return "it must be a query, such as SELECT";
	return NULL;
}

sqlite3_stmt *database_prepare(sqlite3 *database, const char *sql, GError **err)
{
	sqlite3_stmt *statement = NULL;
	const char *rest, *fault;

	if (sqlite3_prepare_v2(database, sql, -1, &statement, &rest))
		fault = sqlite3_errmsg(database);
	else
		fault = fault_in(database, statement, rest);
	if (!fault)
		return statement;
	error_set(err, ERROR_USAGE, "the SQL is wrong: %s\n%s", fault,
		  "List the tables and their columns with: SELECT sql FROM sqlite_schema");
	sqlite3_finalize(statement);
	return NULL;
}

bool database_step(sqlite3_stmt *statement, GError **err)
{
	int status = sqlite3_step(statement);

	if (status == SQLITE_ROW || status == SQLITE_DONE)
		return status == SQLITE_ROW;
	return error_set(err, ERROR_FAILED, "the query failed: %s\nChange the SQL.",
			 sqlite3_errmsg(sqlite3_db_handle(statement)));
}
