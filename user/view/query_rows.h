/* SPDX-License-Identifier: GPL-2.0 */
/* The rows of a query. Each of these steps @statement to its end. */
#ifndef VIEW_QUERY_ROWS_H
#define VIEW_QUERY_ROWS_H

#include <stdio.h>

#include "query/database.h"

bool view_query_table(FILE *out, sqlite3_stmt *statement, GError **err);
bool view_query_csv(FILE *out, sqlite3_stmt *statement, GError **err);
bool view_query_json(FILE *out, sqlite3_stmt *statement, GError **err);

#endif
