// SPDX-License-Identifier: GPL-2.0
/* Lines and inlined calls in Go and Rust, built by Debian's compilers. */
#include <string.h>

#include "symbols/elf/object.h"
#include "symbols_fixture.h"

#define GO "GOCACHE=$PWD/go-cache GOPROXY=off /usr/bin/go build -o program"
#define RUST "/usr/bin/rustc -O -g -o program"

struct language {
	const char *name;
	const char *compiler;
	const char *file;
	const char *outer;	/* a regular expression for the symbol */
};

static const struct language languages[] = {
	{ "/go/plain", GO, "spin.go", "main.step" },
	{ "/go/pie", GO " -buildmode=pie", "spin.go", "main.step" },
	{ "/rust/plain", RUST, "spin.rs", "_ZN4spin4step.*" },
	{ "/rust/lto", RUST " -Clto", "spin.rs", "_ZN4spin4step.*" },
};

/* The marked line has one stretch of code, or more, and all of it is within @code. */
static struct coz_range check_line(struct symbolizer *symbolizer, const char *file,
				    const char *mark, GArray *code)
{
	g_autofree char *path = g_strconcat("../debug/", file, NULL);
	const char *spec = strrchr(fixture_mark(path, mark), '/') + 1;
	const struct fixture_instruction *first = (void *)code->data;
	const struct target *line = fixture_find_line(symbolizer, spec, NULL);
	g_autoptr(GArray) ranges = NULL;
	struct coz_range all;

	g_assert_nonnull(line);
	g_assert_true(line->name[0] == '/' && g_file_test(line->name, G_FILE_TEST_IS_REGULAR));
	ranges = fixture_ranges(symbolizer, line);
	g_assert_cmpuint(ranges->len, >, 0);
	all = g_array_index(ranges, struct coz_range, 0);
	all.end = g_array_index(ranges, struct coz_range, ranges->len - 1).end;
	g_assert_cmpuint(COZ_PLACE_OFFSET(all.start), >=, first->offset);
	g_assert_cmpuint(COZ_PLACE_OFFSET(all.end), <=, first[code->len - 1].offset);
	return all;
}

static void test_language(const void *data)
{
	const struct language *language = data;
	g_autofree char *symbol = NULL;
	g_autoptr(GArray) code = NULL;
	struct symbolizer *symbolizer;
	struct coz_range mix, call;
	struct object *object;

	symbol = fixture_run("%s \"$SRCDIR/selftests/fixtures/debug/%s\" && %s '%s'",
			     language->compiler, language->file, "nm -j program | grep -x",
			     language->outer);
	code = fixture_instructions("program", g_strchomp(symbol));
	symbolizer = fixture_symbolizer("program", "%/spin.%", NULL);
	mix = check_line(symbolizer, language->file, "mix", code);
	call = check_line(symbolizer, language->file, "call", code);
	g_assert_true(call.start <= mix.start && mix.end <= call.end);

	object = symbolizer_object(symbolizer, 1);
	g_assert_null(object_take_notice(object));
	symbolizer_free(symbolizer);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(languages); i++)
		g_test_add_data_func(languages[i].name, &languages[i], test_language);
	return g_test_run();
}
