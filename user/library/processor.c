// SPDX-License-Identifier: GPL-2.0
#include <cozctl.h>
#include <errno.h>
#include <stdio.h>

#include "library/boundary.h"
#include "profile/reader.h"
#include "query/database.h"

struct cozctl_processor {
	GMutex lock;
	sqlite3 *database;
	char **notes;
};

struct cozctl_rows {
	GArray *columns;	/* struct cozctl_column */
	GPtrArray *blocks;	/* all that they point to */
};

static sqlite3 *open_database(const void *bytes, size_t size, struct dataset *dataset, GError **err)
{
	FILE *stream = fmemopen((void *)bytes, size, "r");
	bool whole;

	if (!stream) {
		error_set(err, ERROR_FAILED, "can't read the input: %s", g_strerror(errno));
		return NULL;
	}
	whole = profile_read_stream(dataset->profile, stream, "input", err) &&
		(dataset->profile->runs->len || dataset->trace ||
		 error_set(err, ERROR_DAMAGED, "the input is empty\nRecord it with cozctl."));
	fclose(stream);
	return whole ? database_open(dataset, err) : NULL;
}

int cozctl_processor_open(const void *bytes, size_t size, struct cozctl_processor **opened)
{
	g_autoptr(GError) error = NULL;
	struct dataset dataset;
	sqlite3 *database;

	if (!opened || (!bytes && size))
		return boundary_fail(EINVAL, "the bytes, or the place for the processor, is NULL");
	dataset_init(&dataset);
	database = open_database(size ? bytes : "\n", size ?: 1, &dataset, &error);
	if (database) {
		*opened = g_new0(struct cozctl_processor, 1);
		g_mutex_init(&(*opened)->lock);
		(*opened)->database = database;
		g_ptr_array_add(dataset.profile->notes, NULL);
		(*opened)->notes = g_strdupv((char **)dataset.profile->notes->pdata);
	}
	dataset_clear(&dataset);
	return database ? 0 : boundary_error(error);
}

const char *const *cozctl_processor_notes(const struct cozctl_processor *processor)
{
	return (const char *const *)processor->notes;
}

void cozctl_processor_close(struct cozctl_processor *processor)
{
	if (!processor)
		return;
	sqlite3_close(processor->database);
	g_strfreev(processor->notes);
	g_mutex_clear(&processor->lock);
	g_free(processor);
}

static void *keep(struct cozctl_rows *rows, void *block)
{
	g_ptr_array_add(rows->blocks, block);
	return block;
}

static enum cozctl_type type_of(sqlite3_value *value)
{
	switch (sqlite3_value_type(value)) {
	case SQLITE_NULL:
		return COZCTL_NULL;
	case SQLITE_INTEGER:
		return COZCTL_INTEGER;
	case SQLITE_FLOAT:
		return COZCTL_REAL;
	default:
		return COZCTL_TEXT;
	}
}

/* The column's values are every @stride'th of @values. */
static void fill_column(struct cozctl_rows *rows, struct cozctl_column *column,
			sqlite3_value *const *values, size_t stride)
{
	size_t count = column->nr_rows;
	bool *is_null = keep(rows, g_new(bool, count));
	int64_t *integers = NULL;
	const char **texts = NULL;
	double *reals = NULL;

	for (size_t i = 0; i < count; i++)
		column->type = MAX(column->type, type_of(values[i * stride]));
	if (column->type == COZCTL_INTEGER)
		column->integers = integers = keep(rows, g_new(int64_t, count));
	else if (column->type == COZCTL_REAL)
		column->reals = reals = keep(rows, g_new(double, count));
	else if (column->type == COZCTL_TEXT)
		column->texts = texts = keep(rows, g_new(const char *, count));
	column->is_null = is_null;

	for (size_t i = 0; i < count; i++) {
		sqlite3_value *value = values[i * stride];

		is_null[i] = type_of(value) == COZCTL_NULL;
		if (integers)
			integers[i] = sqlite3_value_int64(value);
		else if (reals)
			reals[i] = sqlite3_value_double(value);
		else if (texts)
			texts[i] = keep(rows, g_strdup((const char *)sqlite3_value_text(value)));
	}
}

static struct cozctl_rows *collect(sqlite3_stmt *statement, GError **err)
{
	g_autoptr(GPtrArray) values = g_ptr_array_new_full(1, (GDestroyNotify)sqlite3_value_free);
	int count = sqlite3_column_count(statement);
	struct cozctl_rows *rows;

	while (database_step(statement, err))
		for (int i = 0; i < count; i++)
			g_ptr_array_add(values, sqlite3_value_dup(sqlite3_column_value(statement, i)));
	if (*err)
		return NULL;
	rows = g_new(struct cozctl_rows, 1);
	rows->columns = g_array_new(FALSE, FALSE, sizeof(struct cozctl_column));
	rows->blocks = g_ptr_array_new_with_free_func(g_free);
	for (int i = 0; i < count; i++) {
		struct cozctl_column column = {
			.name = keep(rows, g_strdup(sqlite3_column_name(statement, i))),
			.nr_rows = values->len / count,
		};

		fill_column(rows, &column, (sqlite3_value **)values->pdata + (values->len ? i : 0),
			    count);
		g_array_append_val(rows->columns, column);
	}
	return rows;
}

int cozctl_processor_query(struct cozctl_processor *processor, const char *sql,
			   struct cozctl_rows **rows)
{
	g_autoptr(GError) error = NULL;
	sqlite3_stmt *statement;

	if (!processor || !sql || !rows)
		return boundary_fail(EINVAL, "the processor, the SQL or the place for rows is NULL");
	g_mutex_lock(&processor->lock);
	statement = database_prepare(processor->database, sql, &error);
	*rows = statement ? collect(statement, &error) : NULL;
	sqlite3_finalize(statement);
	g_mutex_unlock(&processor->lock);
	return error ? boundary_error(error) : 0;
}

size_t cozctl_rows_columns(const struct cozctl_rows *rows)
{
	return rows ? rows->columns->len : 0;
}

int cozctl_rows_column(const struct cozctl_rows *rows, size_t index, struct cozctl_column *column)
{
	g_autoptr(GError) error = NULL;

	if (!boundary_check_out(column, "column", &error))
		return boundary_error(error);
	if (index >= cozctl_rows_columns(rows))
		return boundary_fail(EINVAL, "there is no column %zu: the rows have %zu", index,
				     cozctl_rows_columns(rows));
	boundary_copy_out(column, &g_array_index(rows->columns, struct cozctl_column, index),
			  sizeof(*column));
	return 0;
}

void cozctl_rows_free(struct cozctl_rows *rows)
{
	if (!rows)
		return;
	g_array_unref(rows->columns);
	g_ptr_array_unref(rows->blocks);
	g_free(rows);
}
