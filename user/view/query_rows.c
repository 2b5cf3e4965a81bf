// SPDX-License-Identifier: GPL-2.0
#include "view/query_rows.h"

#include "base/text.h"
#include "profile/syntax.h"
#include "view/json.h"
#include "view/terminal.h"

/* A longer value pushes its own row out, rather than widening every row. */
#define MAX_WIDTH 100

static bool is_number(sqlite3_stmt *statement, int column)
{
	int type = sqlite3_column_type(statement, column);

	return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

static const char *text_of(sqlite3_stmt *statement, int column)
{
	return (const char *)sqlite3_column_text(statement, column);
}

static bool succeeded(GError *error, GError **err)
{
	if (error)
		g_propagate_error(err, error);
	return !error;
}

static char *table_cell(sqlite3_stmt *statement, int column)
{
	if (sqlite3_column_type(statement, column) == SQLITE_FLOAT)
		return g_strdup_printf("%.6g", sqlite3_column_double(statement, column));
	return text_for_terminal(text_of(statement, column) ?: "NULL");
}

static void print_cells(FILE *out, const GPtrArray *cells, int columns, const bool *has_text)
{
	g_autofree int *widths = g_new0(int, columns);

	for (unsigned int i = 0; i < cells->len; i++)
		widths[i % columns] = CLAMP(terminal_width_of(cells->pdata[i]), widths[i % columns],
					    MAX_WIDTH);
	for (unsigned int i = 0; i < cells->len; i++) {
		int column = (int)(i % columns);
		int gap = MAX(widths[column] - terminal_width_of(cells->pdata[i]), 0);
		bool is_last = column == columns - 1;

		fprintf(out, "%*s%s%*s%s", has_text[column] ? 0 : gap, "", (char *)cells->pdata[i],
			has_text[column] && !is_last ? gap : 0, "", is_last ? "\n" : "  ");
	}
}

bool view_query_table(FILE *out, sqlite3_stmt *statement, GError **err)
{
	g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
	int columns = sqlite3_column_count(statement);
	g_autofree bool *has_text = g_new0(bool, columns);
	GError *error = NULL;

	for (int i = 0; i < columns; i++)
		g_ptr_array_add(cells, text_for_terminal(sqlite3_column_name(statement, i)));
	while (database_step(statement, &error)) {
		for (int i = 0; i < columns; i++) {
			has_text[i] |= sqlite3_column_type(statement, i) == SQLITE_TEXT;
			g_ptr_array_add(cells, table_cell(statement, i));
		}
	}
	if (!error)
		print_cells(out, cells, columns, has_text);
	return succeeded(error, err);
}

/* A spreadsheet would run text that begins like a formula. */
static void print_csv_text(FILE *out, const char *text)
{
	g_autofree char *safe = text_for_terminal(text);
	g_autoptr(GString) field = g_string_new(safe);

	if (*safe && strchr("=+-@", *safe))
		g_string_prepend_c(field, '\'');
	g_string_replace(field, "\"", "\"\"", 0);
	fprintf(out, strpbrk(safe, ",\"") ? "\"%s\"" : "%s", field->str);
}

bool view_query_csv(FILE *out, sqlite3_stmt *statement, GError **err)
{
	int columns = sqlite3_column_count(statement);
	GError *error = NULL;

	for (int i = 0; i < columns; i++) {
		print_csv_text(out, sqlite3_column_name(statement, i));
		fputc(i + 1 < columns ? ',' : '\n', out);
	}
	while (!ferror(out) && database_step(statement, &error)) {
		for (int i = 0; i < columns; i++) {
			if (is_number(statement, i))
				fputs(text_of(statement, i), out);
			else
				print_csv_text(out, text_of(statement, i) ?: "");
			fputc(i + 1 < columns ? ',' : '\n', out);
		}
	}
	return succeeded(error, err);
}

static json_t *describe_value(sqlite3_stmt *statement, int column)
{
	switch (sqlite3_column_type(statement, column)) {
	case SQLITE_INTEGER:
		return json_integer(sqlite3_column_int64(statement, column));
	case SQLITE_FLOAT:
		return json_real(sqlite3_column_double(statement, column)) ?: json_null();
	default:
		return syntax_string(text_of(statement, column));
	}
}

static json_t *describe_row(sqlite3_stmt *statement)
{
	json_t *row = json_object();

	for (int i = 0; i < sqlite3_column_count(statement); i++) {
		g_autofree char *name = g_utf8_make_valid(sqlite3_column_name(statement, i), -1);
		g_autofree char *numbered = g_strdup_printf("%s:%d", name, i + 1);

		json_object_set_new(row, json_object_get(row, name) ? numbered : name,
				    describe_value(statement, i));
	}
	return row;
}

bool view_query_json(FILE *out, sqlite3_stmt *statement, GError **err)
{
	const char *separator = "\n";
	GError *error = NULL;

	fputc('[', out);
	while (!ferror(out) && database_step(statement, &error)) {
		json_auto_t *row = describe_row(statement);

		fputs(separator, out);
		view_json_write(out, row, PROFILE_DUMP_FLAGS, "");
		separator = ",\n";
	}
	if (!error)
		fputs("\n]\n", out);
	return succeeded(error, err);
}
