// SPDX-License-Identifier: GPL-2.0
/* The library's SQL, as a program would use it. */
#include <cozctl.h>
#include <errno.h>
#include <glib.h>

static const char profile[] = "startup\ttime=1\n"
	"experiment\tselected=a.c:7\tspeedup=0.50\tduration=100\tselected-samples=3\n"
	"throughput-point\tname=served\tdelta=5\n"
	"experiment\tselected=b.c:9\tspeedup=0.00\tduration=200\tselected-samples=4\n"
	"throughput-point\tname=served\tdelta=6\n";

static struct cozctl_rows *ask(const char *sql, int expected)
{
	struct cozctl_processor *processor;
	struct cozctl_rows *rows;

	g_assert_cmpint(cozctl_processor_open(profile, strlen(profile), &processor), ==, 0);
	g_assert_cmpint(cozctl_processor_query(processor, sql, &rows), ==, expected);
	cozctl_processor_close(processor);
	return rows;
}

static struct cozctl_column column_at(const struct cozctl_rows *rows, size_t index,
				      enum cozctl_type type)
{
	struct cozctl_column column = { .size = sizeof(column) };

	g_assert_cmpint(cozctl_rows_column(rows, index, &column), ==, 0);
	g_assert_cmpuint(column.type, ==, type);
	return column;
}

static void test_typed_columns(void)
{
	struct cozctl_rows *rows = ask("SELECT file, line, speedup, paused_ns, nullif(line, 7),\n"
				       "iif(id = 1, 1, 2.5) FROM experiments", 0);
	struct cozctl_column beyond = { .size = sizeof(beyond) };

	g_assert_cmpuint(cozctl_rows_columns(rows), ==, 6);
	g_assert_cmpuint(column_at(rows, 0, COZCTL_TEXT).nr_rows, ==, 2);
	g_assert_cmpstr(column_at(rows, 0, COZCTL_TEXT).texts[1], ==, "b.c");
	g_assert_cmpstr(column_at(rows, 1, COZCTL_INTEGER).name, ==, "line");
	g_assert_cmpint(column_at(rows, 1, COZCTL_INTEGER).integers[1], ==, 9);
	g_assert_cmpfloat(column_at(rows, 2, COZCTL_REAL).reals[0], ==, 0.5);
	g_assert_true(column_at(rows, 3, COZCTL_NULL).is_null[1]);
	g_assert_true(column_at(rows, 4, COZCTL_INTEGER).is_null[0]);
	g_assert_false(column_at(rows, 4, COZCTL_INTEGER).is_null[1]);
	g_assert_cmpfloat(column_at(rows, 5, COZCTL_REAL).reals[0], ==, 1);
	g_assert_cmpint(cozctl_rows_column(rows, 6, &beyond), ==, -EINVAL);
	cozctl_rows_free(rows);

	rows = ask("SELECT * FROM results", 0);
	g_assert_cmpuint(column_at(rows, 1, COZCTL_NULL).nr_rows, ==, 0);
	cozctl_rows_free(rows);
}

static void test_refusals(void)
{
	struct cozctl_processor *processor;

	g_assert_null(ask("SELECT nothing_here", -EINVAL));
	g_assert_nonnull(strstr(cozctl_last_error(), "no such column"));
	g_assert_cmpint(cozctl_processor_open(NULL, 0, &processor), ==, -EBADMSG);
	g_assert_cmpint(cozctl_processor_open("\177ELF", 4, &processor), ==, -EBADMSG);
	g_assert_nonnull(strstr(cozctl_last_error(), "input:1: "));
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/processor/typed-columns", test_typed_columns);
	g_test_add_func("/processor/refusals", test_refusals);
	return g_test_run();
}
