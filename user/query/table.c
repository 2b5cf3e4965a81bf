// SPDX-License-Identifier: GPL-2.0
#include "query/table.h"

static int add_table(sqlite3 *database, const struct table *table, const void *source)
{
	g_autofree char *create = g_strdup_printf("CREATE TABLE %s (%s)", table->name,
						  table->columns);
	g_autoptr(GString) insert = g_string_new(NULL);
	struct table_row row = { 0 };

	g_string_printf(insert, "INSERT INTO %s VALUES (?", table->name);
	for (const char *comma = strchr(table->columns, ','); comma; comma = strchr(comma + 1, ','))
		g_string_append(insert, ", ?");
	g_string_append_c(insert, ')');
	row.status = sqlite3_exec(database, create, NULL, NULL, NULL) ?:
		     sqlite3_prepare_v2(database, insert->str, -1, &row.insert, NULL);
	if (!row.status)
		table->fill(&row, source);
	sqlite3_finalize(row.insert);
	return row.status;
}

int tables_add(sqlite3 *database, const struct table *tables, size_t count, const void *source)
{
	int status = SQLITE_OK;

	for (size_t i = 0; !status && i < count; i++)
		status = add_table(database, &tables[i], source);
	return status;
}
