// SPDX-License-Identifier: GPL-2.0
/* Both formats of Go's tables, in a program of assembly. No Go is needed. */
#include "symbols/elf/unwind.h"
#include "symbols/go/table.h"
#include "symbols/probe_sites.h"
#include "symbols_fixture.h"

/* Each frame as FUNCTION FILE:LINE, with a star if it is in scope. */
static void assert_frames(struct symbolizer *symbolizer, uint64_t offset, const char *expected)
{
	g_autoptr(GArray) frames = g_array_new(false, false, sizeof(struct frame));
	g_autoptr(GString) text = g_string_new(NULL);

	symbolizer_frames(symbolizer, 1, offset, frames);
	for (unsigned int i = 0; i < frames->len; i++) {
		const struct frame *frame = &g_array_index(frames, struct frame, i);

		g_string_append_printf(text, "%s%s %s:%u%s", i ? ", " : "", frame->function.name,
				       frame->file, frame->line,
				       frame->flags & FRAME_LINE_IN_SCOPE ? "*" : "");
	}
	g_assert_cmpstr(text->str, ==, expected);
}

static void assert_site(struct symbolizer *symbolizer, const char *spec, uint64_t offset)
{
	g_autoptr(GArray) sites = probe_sites_in_object(symbolizer, 1, spec);

	g_assert_cmpuint(sites->len, ==, 1);
	g_assert_cmpuint(g_array_index(sites, struct probe_site, 0).offset, ==, offset);
}

static void assert_row(struct object *object, uint64_t offset, int rule, int base_offset)
{
	g_autoptr(GArray) rows = unwind_rows(object);
	const struct coz_unwind_row *row = &g_array_index(rows, struct coz_unwind_row, 0);

	for (unsigned int i = 1; i < rows->len && row[1].offset <= offset; i++)
		row++;
	g_assert_cmpint(row->rule, ==, rule);
	g_assert_cmpint(row->base_offset, ==, base_offset);
}

static void test_format(const void *flags)
{
	struct symbolizer *symbolizer;
	struct go_table *table;
	struct object *object;
	uint64_t start;

	g_free(fixture_run("gcc %s -nostdlib -s -Wl,-e,0 -o app \"$SRCDIR/selftests/fuzz/seeds/go.S\"",
			   (const char *)flags));
	symbolizer = fixture_symbolizer("app", NULL, NULL);
	object = symbolizer_object(symbolizer, 1);
	table = go_table_new(object);
	g_assert_nonnull(table);
	start = go_table_function(table, 0)->span.start;

	assert_frames(symbolizer, start, "app:main.main /app/main.go:10*");
	assert_frames(symbolizer, start + 9,
		      "app:main.main /app/main.go:11*, app:main.outer /app/main.go:20*, app:main.inner[...] /go/src/sort/sort.go:30");
	assert_site(symbolizer, "main.main", start + 6);
	assert_site(symbolizer, "main.go:10", start + 6);
	assert_site(symbolizer, "main.outer", start + 8);
	assert_site(symbolizer, "main.inner[go.shape.int]", start + 9);
	assert_row(object, start + 6, COZ_FRAME_REGISTER, 8);
	assert_row(object, start + 7, COZ_FRAME_REGISTER, 16);
	assert_row(object, start + 19, COZ_FRAME_GOROUTINE, 192);
	assert_row(object, go_table_function(table, 2)->span.start, COZ_FRAME_OUTERMOST, 0);
	go_table_free(table);
	symbolizer_free(symbolizer);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_data_func("/1.18", "-DOLD -static", test_format);
	g_test_add_data_func("/1.20", "-static", test_format);
	/* It leaves the pointers to be filled in at load time. */
	g_test_add_data_func("/1.20/lld", "-pie -fuse-ld=lld", test_format);
	return g_test_run();
}
