// SPDX-License-Identifier: GPL-2.0
/*
 * Two threads share one connection to SQLite, whose mutex lets one of them in at a time. Each sums a
 * range of rows, and then works on the answer by itself. It runs until killed, calling progress().
 */
#include "../workload/work.h"

#include <err.h>
#include <pthread.h>
#include <sqlite3.h>
#include <stdio.h>

#define ROWS		10000
#define RANGE		1000
#define OWN_WORK_US	300

static const char schema[] =
	"CREATE TABLE items (id INTEGER PRIMARY KEY, price INTEGER);\n"
	"WITH ids(id) AS (SELECT 0 UNION ALL SELECT id + 1 FROM ids LIMIT " QUOTED(ROWS) ")\n"
	"INSERT INTO items SELECT id, id % 100 FROM ids";
static const char sql[] = "SELECT sum(price) FROM items WHERE id >= ?1 AND id < ?1 + " QUOTED(RANGE);

static sqlite3 *db;

static void require(int status, int expected)
{
	if (status != expected)
		errx(1, "SQLite failed: %s", sqlite3_errstr(status));
}

static void *serve(void *unused)
{
	sqlite3_stmt *query;

	require(sqlite3_prepare_v2(db, sql, -1, &query, NULL), SQLITE_OK);
	for (int first = 0;; first = (first + 7919) % (ROWS - RANGE)) {
		require(sqlite3_bind_int(query, 1, first), SQLITE_OK);
		require(sqlite3_step(query), SQLITE_ROW);
		if (sqlite3_column_int(query, 0) != RANGE * 99 / 2)
			errx(1, "the sum from row %d is wrong", first);
		require(sqlite3_reset(query), SQLITE_OK);
		work_cold(OWN_WORK_US);
		work_done();
	}
	return unused;
}

int main(void)
{
	pthread_t thread;

	work_init(control_map(NULL));
	require(sqlite3_open_v2(":memory:", &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_FULLMUTEX, NULL),
		SQLITE_OK);
	require(sqlite3_exec(db, schema, NULL, NULL, NULL), SQLITE_OK);
	if (pthread_create(&thread, NULL, serve, NULL))
		errx(1, "cannot start a thread");
	puts("ready");
	fflush(stdout);
	serve(NULL);
}
