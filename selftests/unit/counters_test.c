// SPDX-License-Identifier: GPL-2.0
/* Both sides of the table of counters, in one process. */
#include "record/counters.h"

#include "record/preload/library.c"

#define RACERS 8

static struct counters *start(void)
{
	struct counters *counters = counters_new(NULL);

	table = (struct counter_table *)counters_page(counters);
	return counters;
}

static void expect_next(struct counters *counters, enum mark_kind kind, const char *name,
			const void *count)
{
	struct counter counter;

	g_assert_true(counters_next(counters, &counter));
	g_assert_cmpint(counter.kind, ==, kind);
	g_assert_cmpstr(counter.name, ==, name);
	g_assert_true((const uint64_t *)counters_page(counters) + counter.word == count);
}

static void expect_no_more(struct counters *counters)
{
	struct counter counter;

	g_assert_false(counters_next(counters, &counter));
	counters_free(counters);
}

static void test_names_and_kinds(void)
{
	struct counters *counters = start();
	void *end = _coz_get_counter(COUNTER_END, "a");
	void *throughput = _coz_get_counter(COUNTER_THROUGHPUT, "a");

	g_assert_true(_coz_get_counter(COUNTER_END, "a") == end);
	expect_next(counters, MARK_BEGIN, "a", _coz_get_counter(COUNTER_BEGIN, "a"));
	expect_next(counters, MARK_END, "a", end);
	expect_next(counters, MARK_THROUGHPUT, "a", throughput);
	g_assert_nonnull(_coz_get_counter(4, "a"));
	g_assert_nonnull(_coz_get_counter(COUNTER_BEGIN, NULL));
	expect_no_more(counters);
}

static void *ask_for_too_many(void *unused)
{
	for (int i = 0; i < 2 * COUNTER_SLOTS; i++) {
		g_autofree char *name = g_strdup_printf("%d", i);

		__atomic_fetch_add((uint64_t *)_coz_get_counter(COUNTER_THROUGHPUT, name), 1,
				   __ATOMIC_RELAXED);
	}
	return unused;
}

static void test_race_past_the_limit(void)
{
	struct counters *counters = start();
	GThread *racers[RACERS];

	for (int i = 0; i < RACERS; i++)
		racers[i] = g_thread_new(NULL, ask_for_too_many, NULL);
	for (int i = 0; i < RACERS; i++)
		g_thread_join(racers[i]);
	for (int i = 0; i < COUNTER_SLOTS; i++) {
		g_autofree char *name = g_strdup_printf("%d", i);

		expect_next(counters, MARK_THROUGHPUT, name, table->counts[i]);
		g_assert_cmpuint(table->counts[i][0], ==, RACERS);
	}
	expect_no_more(counters);
}

static void test_no_agent(void)
{
	table = NULL;
	g_setenv(COUNTER_TABLE_VARIABLE, "missing", true);
	errno = 0;
	g_assert_nonnull(_coz_get_counter(COUNTER_THROUGHPUT, "a"));
	g_assert_cmpint(errno, ==, 0);
}

static void test_scribbled_table(void)
{
	struct counters *counters = start();
	g_autofree char *longest = g_strnfill(COUNTER_NAME_SIZE - 1, 'x');

	memset(table, 'x', sizeof(*table));
	table->slots[3] = 1;
	table->slots[5] = COUNTER_LABELS;
	table->labels[COUNTER_LABELS - 1].kind = COUNTER_BEGIN;
	g_assert_nonnull(_coz_get_counter(COUNTER_END, "a"));
	expect_next(counters, MARK_BEGIN, longest, table->counts[5]);
	expect_no_more(counters);
}

static void test_other_preloads_stay_first(void)
{
	struct counters *counters = start();
	g_auto(GStrv) environment =
		counters_offer(counters, g_environ_setenv(NULL, "LD_PRELOAD", "a.so b.so", true));

	g_assert_true(g_str_has_prefix(g_environ_getenv(environment, "LD_PRELOAD"),
				       "a.so b.so:/proc/"));
	counters_free(counters);
}

static void test_wanted_wherever_the_name_lies(void)
{
	for (size_t offset = 65500; offset < 65540; offset++) {
		g_autofree char *padding = g_strnfill(offset, ' ');
		g_autofree char *text = g_strconcat(padding, "_coz_get_counter", NULL);

		g_file_set_contents_full("program", text, -1, 0, 0600, NULL);
		g_assert_true(counters_wanted_by("program"));
		g_assert_no_errno(truncate("program", (off_t)strlen(text) - 1));
		g_assert_false(counters_wanted_by("program"));
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/counters/names-and-kinds", test_names_and_kinds);
	g_test_add_func("/counters/race-past-the-limit", test_race_past_the_limit);
	g_test_add_func("/counters/no-agent", test_no_agent);
	g_test_add_func("/counters/scribbled-table", test_scribbled_table);
	g_test_add_func("/counters/other-preloads", test_other_preloads_stay_first);
	g_test_add_func("/counters/wanted", test_wanted_wherever_the_name_lies);
	return g_test_run();
}
