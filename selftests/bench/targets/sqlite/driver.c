// SPDX-License-Identifier: GPL-2.0
/*
 * Looks rows up in an in-memory table of SQLite, preparing each statement anew. The control block's
 * speedup is the share of queries that reuse the last statement instead. That also saves a little
 * outside the preparing, chiefly a finalizing, which is measured at the start and burnt again.
 */
#include "../target/cases.h"

#include <err.h>
#include <sqlite3.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define ROWS			10000
#define QUERIES_PER_VISIT	20
#define CALIBRATION_QUERIES	2000

static const char usage[] =
	"usage: targets-sqlite sqlite [CONTROL_FILE]   run until killed, calling progress()\n"
	"       targets-sqlite --target sqlite         the names of the preparing\n";

static const char schema[] =
	"CREATE TABLE items (id INTEGER PRIMARY KEY, name TEXT, price INTEGER);\n"
	"WITH ids(id) AS (SELECT 0 UNION ALL SELECT id + 1 FROM ids LIMIT " QUOTED(ROWS) ")\n"
	"INSERT INTO items SELECT id, 'item ' || id, id % 100 FROM ids";
static const char sql[] = "SELECT name, price FROM items WHERE id = ?";

static sqlite3 *db;
static sqlite3_stmt *query;

static void expect(int status, int expected)
{
	if (status != expected)
		errx(1, "SQLite failed: %s", sqlite3_errmsg(db));
}

static void prepare_unless_kept(void)
{
	int status = SQLITE_OK;

	if (!query)
		NAMED_LINE(prepare_line, status = sqlite3_prepare_v2(db, sql, -1, &query, NULL));
	expect(status, SQLITE_OK);
}

static void look_up(bool keep)
{
	static int id;

	id = (id + 7919) % ROWS;
	expect(sqlite3_bind_int(query, 1, id), SQLITE_OK);
	expect(sqlite3_step(query), SQLITE_ROW);
	if (!sqlite3_column_text(query, 0) || sqlite3_column_int(query, 1) != id % 100)
		errx(1, "row %d is wrong", id);
	expect(sqlite3_step(query), SQLITE_DONE);
	if (keep) {
		sqlite3_reset(query);
	} else {
		sqlite3_finalize(query);
		query = NULL;
	}
}

/* The mean time of a query without its preparing. */
static double ns_beside_preparing(bool keep_every_other)
{
	int64_t total = 0;

	for (int i = 0; i < CALIBRATION_QUERIES; i++) {
		int64_t began;

		prepare_unless_kept();
		began = thread_cpu_ns();
		look_up(keep_every_other && i % 2 == 0);
		total += thread_cpu_ns() - began;
	}
	return (double)total / CALIBRATION_QUERIES;
}

static void serve(struct control *control)
{
	double saved_ns = 2 * (ns_beside_preparing(false) - ns_beside_preparing(true));
	unsigned int percent = 0;

	for (;;) {
		int kept = 0;

		for (int i = 0; i < QUERIES_PER_VISIT; i++) {
			percent = percent % 100 + control->speedup;
			prepare_unless_kept();
			look_up(percent >= 100);
			kept += percent >= 100;
		}
		BURN(kept * saved_ns * control->turns_per_ns);
		work_done();
	}
}

int main(int argc, char **argv)
{
	struct control *control;

	if (argc == 3 && !strcmp(argv[1], "--target")) {
		printf("%s\nsqlite3_prepare_v2\nsqlite3LockAndPrepare\nsqlite3Prepare\n",
		       prepare_line);
		return 0;
	}
	if (argc < 2 || argc > 3 || strcmp(argv[1], "sqlite")) {
		fputs(usage, stderr);
		return 2;
	}
	control = control_map(argv[2]);
	work_init(control);
	expect(sqlite3_open(":memory:", &db), SQLITE_OK);
	expect(sqlite3_exec(db, schema, NULL, NULL, NULL), SQLITE_OK);
	serve(control);
}
