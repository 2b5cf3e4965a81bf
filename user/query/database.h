/* SPDX-License-Identifier: GPL-2.0 */
/* Profiles, their analysis and a trace as SQLite tables in memory, as docs/query.md describes them. */
#ifndef QUERY_DATABASE_H
#define QUERY_DATABASE_H

#include <sqlite3.h>

#include "perfetto/trace.h"
#include "profile/profile.h"

/* Read into @profile, as ever. A trace among the files goes to @trace, and its notes to @profile. */
struct dataset {
	struct profile *profile;
	struct trace *trace;
};

void dataset_init(struct dataset *dataset);
void dataset_clear(struct dataset *dataset);

/* For sqlite3_close(). It keeps nothing of @dataset, and no statement can reach a file. */
sqlite3 *database_open(const struct dataset *dataset, GError **err);

/* For sqlite3_finalize(). @sql must be one statement that changes nothing, or it is ERROR_USAGE. */
sqlite3_stmt *database_prepare(sqlite3 *database, const char *sql, GError **err);

/* True if @statement has given another row. At the end, or on an error, false. */
bool database_step(sqlite3_stmt *statement, GError **err);

#endif
