// SPDX-License-Identifier: GPL-2.0
/*
 * Go programs, by their own tables. Each is compared with its stripped twin, and with its DWARF.
 * GO names another go command than Debian's.
 */
#include <string.h>

#include "symbols/elf/unwind.h"
#include "symbols/go/table.h"
#include "symbols/probe_sites.h"
#include "symbols_fixture.h"

struct shape {
	const char *name;
	const char *flags;
	bool has_c;
};

static const struct shape shapes[] = {
	{ "pure", "", false },
	{ "cgo", "-buildmode=pie -trimpath", true },
};

/* All have one base name, and so the same labels. */
static struct symbolizer *open_build(const struct shape *shape, const char *kind)
{
	g_autofree char *path = g_strdup_printf("%s/%s/depot", shape->name, kind);

	if (!g_file_test(shape->name, G_FILE_TEST_EXISTS))
		g_free(fixture_run("CGO_ENABLED=%d \"$SRCDIR/selftests/fixtures/go/build.sh\" %s %s",
				   shape->has_c, shape->name, shape->flags));
	return fixture_symbolizer(path, NULL, NULL);
}

static GArray *frames_at(struct symbolizer *symbolizer, uint64_t offset)
{
	GArray *frames = g_array_new(false, false, sizeof(struct frame));

	symbolizer_frames(symbolizer, 1, offset, frames);
	return frames;
}

static const struct frame *frame_at(const GArray *frames, unsigned int i)
{
	return &g_array_index(frames, struct frame, i);
}

static void assert_same_frames(const GArray *ours, const GArray *theirs)
{
	g_assert_cmpuint(ours->len, ==, theirs->len);
	for (unsigned int i = 0; i < ours->len; i++) {
		const struct frame *a = frame_at(ours, i), *b = frame_at(theirs, i);

		g_assert_cmpint(a->function.kind, ==, b->function.kind);
		if (a->function.kind == TARGET_FUNCTION)
			g_assert_cmpstr(a->function.name, ==, b->function.name);
		g_assert_cmpstr(a->file, ==, b->file);
		g_assert_cmpuint(a->line, ==, b->line);
		g_assert_cmpuint(a->flags, ==, b->flags);
	}
}

static void test_stripped(const void *shape)
{
	struct symbolizer *plain = open_build(shape, "plain");
	struct symbolizer *stripped = open_build(shape, "stripped");
	struct go_table *table = go_table_new(symbolizer_object(stripped, 1));
	g_autoptr(GArray) plain_rows = unwind_rows(symbolizer_object(plain, 1));
	g_autoptr(GArray) rows = unwind_rows(symbolizer_object(stripped, 1));

	g_assert_cmpuint(table->functions->len, >, 1000);
	for (unsigned int i = 0; i < table->functions->len; i++) {
		struct span span = go_table_function(table, i)->span;

		for (uint64_t offset = span.start; offset < span.end; offset++) {
			g_autoptr(GArray) ours = frames_at(stripped, offset);
			g_autoptr(GArray) theirs = frames_at(plain, offset);

			assert_same_frames(ours, theirs);
		}
	}
	g_assert_cmpmem(rows->data, rows->len * sizeof(struct coz_unwind_row), plain_rows->data,
			plain_rows->len * sizeof(struct coz_unwind_row));
	g_assert_null(object_take_notice(symbolizer_object(stripped, 1)));
	go_table_free(table);
	symbolizer_free(stripped);
	symbolizer_free(plain);
}

/* @next only moves forwards. */
static const struct coz_unwind_row *row_at(const GArray *rows, unsigned int *next, uint64_t offset)
{
	const struct coz_unwind_row *all = (const void *)rows->data;

	while (*next < rows->len && all[*next].offset <= offset)
		++*next;
	return &all[*next - 1];
}

static bool has_same_lines(const GArray *ours, const GArray *theirs)
{
	for (unsigned int i = 0; i < MIN(ours->len, theirs->len); i++) {
		if (frame_at(ours, i)->line != frame_at(theirs, i)->line ||
		    g_strcmp0(frame_at(ours, i)->file, frame_at(theirs, i)->file))
			return false;
	}
	return ours->len == theirs->len;
}

static void test_dwarf(const void *shape)
{
	struct symbolizer *stripped = open_build(shape, "stripped");
	struct symbolizer *dwarf = open_build(shape, "dwarf");
	struct go_table *table = go_table_new(symbolizer_object(stripped, 1));
	g_autoptr(GArray) our_rows = unwind_rows(symbolizer_object(stripped, 1));
	g_autoptr(GArray) their_rows = unwind_rows(symbolizer_object(dwarf, 1));
	unsigned int our_next = 0, their_next = 0, nr_bytes = 0, nr_same = 0;

	g_assert_null(go_table_new(symbolizer_object(dwarf, 1)));
	for (unsigned int i = 0; i < table->functions->len; i++) {
		const struct go_function *function = go_table_function(table, i);

		if (function->writes_sp || function->is_outermost)
			continue;
		for (uint64_t at = function->span.start; at < function->span.end; at++) {
			g_autoptr(GArray) ours = frames_at(stripped, at);
			g_autoptr(GArray) theirs = frames_at(dwarf, at);

			nr_bytes++;
			nr_same += has_same_lines(ours, theirs);
			g_assert_cmpint(row_at(our_rows, &our_next, at)->base_offset, ==,
					row_at(their_rows, &their_next, at)->base_offset);
		}
	}
	/* Go's DWARF leaves out some inlined calls, and the lines of some instructions. */
	g_test_message("%u of %u bytes have the same lines", nr_same, nr_bytes);
	g_assert_cmpuint(nr_same, >, nr_bytes / 100 * 99);
	go_table_free(table);
	symbolizer_free(dwarf);
	symbolizer_free(stripped);
}

static void test_scope(const void *data)
{
	const struct shape *shape = data;
	struct symbolizer *symbolizer = open_build(shape, "plain");
	g_autoptr(GHashTable) own = g_hash_table_new(g_str_hash, g_str_equal);
	uint64_t size = object_file_size(symbolizer_object(symbolizer, 1));
	bool has_vendored = false;

	for (uint64_t offset = 0; offset < MIN(size, 1 << 20); offset += 2) {
		g_autoptr(GArray) frames = frames_at(symbolizer, offset);

		for (unsigned int i = 0; i < frames->len; i++) {
			const struct frame *frame = frame_at(frames, i);

			has_vendored |= frame->file && g_str_has_suffix(frame->file, "/far.go");
			if (frame->flags & FRAME_IN_SCOPE)
				g_hash_table_add(own, frame->file ? strrchr(frame->file, '/') + 1 :
							    (char *)frame->function.name);
		}
	}
	g_assert_true(has_vendored);
	g_assert_true(g_hash_table_remove(own, "go:garbage-collector"));
	g_assert_true(g_hash_table_remove(own, "main.go"));
	g_assert_true(g_hash_table_remove(own, "stock.go"));
	g_assert_true(g_hash_table_remove(own, "use_far.go"));
	g_assert_true(g_hash_table_remove(own, "use_near.go"));
	/* Unless paths are trimmed, it is just another folder of vendor. */
	g_assert_true(g_hash_table_remove(own, "near.go") == !!strstr(shape->flags, "-trimpath"));
	g_assert_true(g_hash_table_remove(own, "native.go") == shape->has_c);
	g_assert_cmpuint(g_hash_table_size(own), ==, 0);
	symbolizer_free(symbolizer);
}

static bool may_choose(struct symbolizer *symbolizer, const char *name)
{
	struct go_table *table = go_table_new(symbolizer_object(symbolizer, 1));
	g_autoptr(GArray) frames = frames_at(symbolizer, go_table_find(table, name)->span.start);

	go_table_free(table);
	g_assert_true(g_str_has_suffix(frame_at(frames, 0)->function.name, name));
	return frame_at(frames, 0)->flags & FRAME_FUNCTION_IN_SCOPE;
}

static void test_by_function(const void *shape)
{
	struct symbolizer *symbolizer = open_build(shape, "stripped");

	symbolizer_set_granularity(symbolizer, GRANULARITY_FUNCTION);
	g_assert_true(may_choose(symbolizer, "main.roomy"));
	g_assert_false(may_choose(symbolizer, "runtime.newstack"));
	g_assert_false(may_choose(symbolizer, "example.org/far.Call"));
	symbolizer_free(symbolizer);
}

static const char *mark(const char *file, const char *name)
{
	g_autofree char *path = g_strconcat("../go/", file, NULL);

	return strrchr(fixture_mark(path, name), '/') + 1;
}

/* Returns the first site. */
static uint64_t check_sites(const struct shape *shape, const char *spec, unsigned int count)
{
	struct symbolizer *plain = open_build(shape, "plain");
	struct symbolizer *stripped = open_build(shape, "stripped");
	g_autoptr(GArray) ours = probe_sites_in_object(stripped, 1, spec);
	g_autoptr(GArray) theirs = probe_sites_in_object(plain, 1, spec);

	g_assert_cmpuint(ours->len, ==, count);
	g_assert_cmpuint(theirs->len, ==, count);
	for (unsigned int i = 0; i < count; i++)
		g_assert_cmpuint(g_array_index(ours, struct probe_site, i).offset, ==,
				 g_array_index(theirs, struct probe_site, i).offset);
	symbolizer_free(stripped);
	symbolizer_free(plain);
	return g_array_index(ours, struct probe_site, 0).offset;
}

static void test_points(const void *data)
{
	const struct shape *shape = data;
	uint64_t roomy = check_sites(shape, "main.roomy", 1);
	g_autofree char *path = g_strconcat(shape->name, "/plain/depot", NULL);
	g_autoptr(GArray) code = fixture_instructions(path, "main.roomy");

	/* The check of a large frame is mov, sub, jb, cmp and jbe. */
	g_assert_cmpuint(roomy, ==, g_array_index(code, struct fixture_instruction, 5).offset);
	g_assert_cmpuint(check_sites(shape, mark("main.go", "roomy"), 1), ==, roomy);
	check_sites(shape, "depot/stock.Take", 2);
	check_sites(shape, mark("stock/stock.go", "take"), 2);
	check_sites(shape, "depot/stock.Largest[...]", 2);
	/* It has a wrapper of the same name, for calls from assembly. */
	check_sites(shape, "runtime.newstack", 1);
}

static void add_for_shapes(const char *name, GTestDataFunc test)
{
	for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
		g_autofree char *path = g_strdup_printf("/%s/%s", name, shapes[i].name);

		g_test_add_data_func(path, &shapes[i], test);
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	add_for_shapes("stripped", test_stripped);
	add_for_shapes("dwarf", test_dwarf);
	add_for_shapes("scope", test_scope);
	add_for_shapes("by-function", test_by_function);
	add_for_shapes("points", test_points);
	return g_test_run();
}
