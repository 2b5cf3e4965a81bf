// SPDX-License-Identifier: GPL-2.0
/*
 * Two threads serve requests from SQLite. Each searches a catalogue on a connection of its own, and
 * then joins on one that they share, and so under its mutex. A third thread exports now and then,
 * and nothing waits for it. They are pinned, since their moves would blur the truth.
 */
#include "../../overhead/cpus.h"
#include "../twice/twice.h"

#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <sqlite3.h>
#include <unistd.h>

#define EXPORT_PAUSE_US 2000

static const char schema[] =
	"CREATE TABLE items (id INTEGER PRIMARY KEY, code TEXT UNIQUE, related TEXT, about TEXT);\n"
	"WITH ids(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM ids LIMIT 2000)\n"
	"INSERT INTO items SELECT id, 'item-' || id, 'item-' || (id * 7919 % 2000 + 1),\n"
	"  'a sturdy and handsome article of everyday use, in size ' || (id % 10) FROM ids";

struct query {
	const char *sql;
	int answer;
};

static const struct query search = {
	"SELECT count(*) FROM items WHERE id <= 300 AND about LIKE '%a%e%size 7'", 30
};

static const struct query join = {
	"SELECT count(*) FROM items a JOIN items b ON b.code = a.related WHERE a.id <= 100", 100
};

static const struct query export = {
	"SELECT count(replace(about, 'size', 'fit')) FROM items WHERE id <= 100", 100
};

static sqlite3 *shared;

static sqlite3 *open_database(int mutex)
{
	sqlite3 *db;

	if (sqlite3_open_v2(":memory:", &db, SQLITE_OPEN_READWRITE | mutex, NULL) ||
	    sqlite3_exec(db, schema, NULL, NULL, NULL))
		errx(1, "cannot fill a database: %s", sqlite3_errmsg(db));
	return db;
}

static sqlite3_stmt *prepare(sqlite3 *db, const struct query *query)
{
	sqlite3_stmt *statement;

	if (sqlite3_prepare_v2(db, query->sql, -1, &statement, NULL))
		errx(1, "%s: %s", query->sql, sqlite3_errmsg(db));
	return statement;
}

static void run(sqlite3_stmt *statement, const struct query *query)
{
	if (sqlite3_step(statement) != SQLITE_ROW || sqlite3_column_int(statement, 0) != query->answer)
		errx(1, "%s: the answer is wrong", query->sql);
	sqlite3_reset(statement);
}

static void *serve(void *own)
{
	sqlite3_stmt *searching = prepare(own, &search), *joining = prepare(shared, &join);

	for (;;) {
		run(searching, &search);
		run(joining, &join);
		work_done();
	}
	return NULL;
}

static void *keep_exporting(void *own)
{
	sqlite3_stmt *exporting = prepare(own, &export);

	for (;;) {
		run(exporting, &export);
		usleep(EXPORT_PAUSE_US);
	}
	return NULL;
}

static void start_thread(void *(*function)(void *own), sqlite3 *own)
{
	pthread_t thread;

	errno = pthread_create(&thread, NULL, function, own);
	if (errno)
		err(1, "cannot start a thread");
}

int main(void)
{
	sqlite3 *first = open_database(SQLITE_OPEN_NOMUTEX);

	shared = open_database(SQLITE_OPEN_FULLMUTEX);
	cpus_init();
	cpus_use(1, 1);
	start_thread(keep_exporting, open_database(SQLITE_OPEN_NOMUTEX));
	start_thread(serve, open_database(SQLITE_OPEN_NOMUTEX));
	cpus_use(0, 0);
	serve(first);
}
