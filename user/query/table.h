/* SPDX-License-Identifier: GPL-2.0 */
/* Filling a table, a row at a time. Private to this folder. */
#ifndef QUERY_TABLE_H
#define QUERY_TABLE_H

#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>

#include "perfetto/trace.h"
#include "profile/profile.h"

/* An INSERT whose values are given in the order of the table's columns. */
struct table_row {
	sqlite3_stmt *insert;
	int column;
	int status;	/* the first failure's, or SQLITE_OK */
};

struct table {
	const char *name;
	const char *columns;
	void (*fill)(struct table_row *row, const void *source);
};

/* These three return SQLite's status. */
int tables_add(sqlite3 *database, const struct table *tables, size_t count, const void *source);
int tables_add_profile(sqlite3 *database, const struct profile *profile);
int tables_add_trace(sqlite3 *database, const struct trace *trace);

static inline void put_integer(struct table_row *row, int64_t value)
{
	sqlite3_bind_int64(row->insert, ++row->column, value);
}

static inline void put_if(struct table_row *row, bool known, int64_t value)
{
	if (known)
		put_integer(row, value);
	else
		sqlite3_bind_null(row->insert, ++row->column);
}

/* NAN is NULL to SQLite. */
static inline void put_real(struct table_row *row, double value)
{
	sqlite3_bind_double(row->insert, ++row->column, value);
}

static inline void put_text(struct table_row *row, const char *text)
{
	sqlite3_bind_text(row->insert, ++row->column, text, -1, SQLITE_STATIC);
}

/* Takes over @text. */
static inline void put_new_text(struct table_row *row, char *text)
{
	sqlite3_bind_text(row->insert, ++row->column, text, -1, g_free);
}

static inline void end_row(struct table_row *row)
{
	sqlite3_step(row->insert);
	row->status = row->status ?: sqlite3_reset(row->insert);
	row->column = 0;
}

#endif
