// SPDX-License-Identifier: GPL-2.0
/* Both sides of the table of counters, in one process. */
#include "launch/counters.h"

#include <elf.h>
#include <stdio.h>

#include "launch/preload/library.c"

#define RACERS 8

static struct counter_table *table;

struct counter_table *relay_table(void)
{
	return table;
}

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
	g_assert_nonnull(_coz_get_counter(COUNTER_THROUGHPUT, "a"));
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

/* A source whose files anyone may open. */
static struct offer_source plain_source(void)
{
	static struct counter_table own;
	struct offer_source source = { &own, .library_path = "library", .table_path = "table" };

	own = (struct counter_table){ .loader = file_id_of("/lib64/" LOADABLE_LOADER) };
	g_file_set_contents_full("library", "", 0, 0, 0600, NULL);
	g_file_set_contents_full("table", (char *)&own, sizeof(own), 0, 0600, NULL);
	source.library = file_id_of("library");
	return source;
}

static void test_offer_leaves_no_trace(void)
{
	struct offer_source source = plain_source(), received = { 0 };
	g_auto(GStrv) environment = g_strsplit("LD_PRELOAD=a.so b.so,A=b", ",", -1);
	char *extended[offer_room(environment)];
	struct offer offer;

	g_assert_true(offer_make(&offer, &source, "/bin/sh", environment, extended));
	g_assert_cmpstr(offer.preload, ==, "LD_PRELOAD=a.so b.so:library");
	g_assert_cmpuint(source.table->open_offers, ==, 1);
	g_assert_true(offer_accept(&received, extended));
	g_assert_cmpstrv(extended, environment);
	g_assert_cmpstr(received.library_path, ==, "library");
	g_assert_false(offer_accept(&received, extended));
}

static void test_no_offer_that_could_fail(void)
{
	struct offer_source source = plain_source();
	char *extended[offer_room(NULL)];
	struct offer offer;

	source.table->closed = true;
	g_assert_false(offer_make(&offer, &source, "/bin/sh", NULL, extended));
	source.table->closed = false;
	g_assert_no_errno(rename("table", "library"));
	g_assert_false(offer_make(&offer, &source, "/bin/sh", NULL, extended));
	g_assert_cmpuint(source.table->open_offers, ==, 0);
}

static bool is_loadable(const char *bytes, size_t size)
{
	char first[LOADABLE_NAME_SIZE];

	g_file_set_contents_full("program", bytes, (ssize_t)size, 0, 0700, NULL);
	return loadable_check("program", file_id_of("/lib64/" LOADABLE_LOADER), false, first);
}

static void test_loaders(void)
{
	static const char musl[] = "/lib/ld-musl-x86_64.so.1";
	g_autofree char *bytes = NULL;
	size_t size;

	g_assert_true(g_file_get_contents("/bin/sh", &bytes, &size, NULL));
	g_assert_true(is_loadable(bytes, size));
	memcpy(memmem(bytes, size, "/lib64/", strlen("/lib64/")), musl, sizeof(musl));
	g_assert_false(is_loadable(bytes, size));
	g_assert_true(is_loadable("#! /bin/sh -e\n", 14));
	g_assert_false(is_loadable("#!program\n", 10));
}

static void test_damaged_programs(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	g_autofree char *bytes = NULL;
	size_t size;

	g_assert_true(g_file_get_contents("/bin/sh", &bytes, &size, NULL));
	for (int round = 0; round < 500; round++) {
		g_autofree char *copy = g_memdup2(bytes, size);
		const Elf64_Ehdr *header = (void *)copy;

		for (int i = 0; i < 8; i++)
			copy[g_rand_int_range(random, SELFMAG, 1024)] = (char)g_rand_int(random);
		if (is_loadable(copy, size))
			g_assert_true(header->e_ident[EI_CLASS] == ELFCLASS64 &&
				      header->e_machine == EM_X86_64);
	}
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
	g_test_add_func("/counters/offer-leaves-no-trace", test_offer_leaves_no_trace);
	g_test_add_func("/counters/no-offer-that-could-fail", test_no_offer_that_could_fail);
	g_test_add_func("/counters/loaders", test_loaders);
	g_test_add_func("/counters/damaged-programs", test_damaged_programs);
	g_test_add_func("/counters/wanted", test_wanted_wherever_the_name_lies);
	return g_test_run();
}
