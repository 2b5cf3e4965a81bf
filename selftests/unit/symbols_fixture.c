// SPDX-License-Identifier: GPL-2.0
#include "symbols_fixture.h"

#include <fcntl.h>
#include <string.h>

#include "base/error.h"
#include "symbols/intern.h"

char *fixture_run(const char *format, ...)
{
	char *output, *argv[] = { "/bin/sh", "-c", NULL, NULL };
	GError *err = NULL;
	va_list args;
	int status;

	va_start(args, format);
	argv[2] = g_strdup_vprintf(format, args);
	va_end(args);
	if (g_spawn_sync(NULL, argv, NULL, 0, NULL, NULL, &output, NULL, &status, &err))
		g_spawn_check_wait_status(status, &err);
	g_assert_no_error(err);
	g_free(argv[2]);
	return output;
}

void fixture_build(const char *compiler, const char *output)
{
	g_free(fixture_run("out=$PWD/%s && cd \"$SRCDIR/selftests/fixtures/symbols\" && %s %s",
			   output, compiler, "main.c one/part.c ./two/../two/part.c -o \"$out\""));
}

void fixture_add_matrix(const char *prefix, const char *const *links, GTestDataFunc test)
{
	static const char *const compilers[] = {
		"gcc -O2 -gdwarf-4", "gcc -O2 -gdwarf-5", "gcc -O0 -g",
		/* addr2line 2.40 misnames the first file of an LTO unit in DWARF 5. */
		"gcc -O2 -gdwarf-4 -flto -gz",
		"clang -O2 -gdwarf-4", "clang -O2 -gdwarf-5", "clang -O0 -g",
	};

	for (size_t i = 0; i < G_N_ELEMENTS(compilers); i++) {
		for (const char *const *link = links; *link; link++) {
			char *command = g_strjoin(" ", compilers[i], *link, NULL);
			g_autofree char *name = g_strjoin("/", prefix, command, NULL);

			g_test_add_data_func_full(g_strdelimit(name, " ", '_'), command, test,
						  g_free);
		}
	}
}

const char *fixture_mark(const char *file, const char *mark)
{
	g_autofree char *found =
		fixture_run("grep -n '@%s ' \"$SRCDIR/selftests/fixtures/symbols/%s\"", mark, file);
	g_autofree char *spec = g_strdup_printf("%s:%.*s", file, (int)strcspn(found, ":"), found);

	return intern_get(spec);
}

struct object *fixture_open(const char *path, GError **err)
{
	return object_open(open(path, O_RDONLY | O_CLOEXEC), path, "/", err);
}

struct symbolizer *fixture_symbolizer(const char *path, const char *sources, const char *binaries)
{
	struct symbolizer *symbolizer = symbolizer_new((const char *[]){ sources, NULL },
						       (const char *[]){ binaries, NULL });
	struct object *object = fixture_open(path, NULL);

	g_assert_nonnull(object);
	symbolizer_add(symbolizer, 1, object);
	symbolizer_mark_main(symbolizer, 1);
	return symbolizer;
}

/* Takes over @target. */
static const struct target *unique(struct target *target)
{
	static GHashTable *all;
	const struct target *known;

	all = all ?: g_hash_table_new(target_hash, target_equal);
	known = target ? g_hash_table_lookup(all, target) : NULL;
	if (known)
		g_free(target);
	else if (target)
		g_hash_table_add(all, target);
	return known ?: target;
}

const struct target *fixture_locate(struct symbolizer *symbolizer, uint32_t id, uint64_t offset)
{
	g_autoptr(GArray) frames = g_array_new(false, false, sizeof(struct frame));

	symbolizer_frames(symbolizer, id, offset, frames);
	for (unsigned int i = frames->len; i--;) {
		const struct frame *frame = &g_array_index(frames, struct frame, i);
		struct target line = frame_line(frame);

		if (frame->flags & FRAME_LINE_IN_SCOPE)
			return unique(target_copy(&line));
		if (frames->len == 1 && (frame->flags & FRAME_FUNCTION_IN_SCOPE))
			return unique(target_copy(&frame->function));
	}
	return NULL;
}

const struct target *fixture_find_line(struct symbolizer *symbolizer, const char *spec,
				       GError **err)
{
	return unique(symbolizer_find_fixed_line(symbolizer, spec, err));
}

const struct target *fixture_find_function(struct symbolizer *symbolizer, const char *spec,
					   GError **err)
{
	return unique(symbolizer_find_fixed_function(symbolizer, spec, err));
}

GArray *fixture_ranges(struct symbolizer *symbolizer, const struct target *target)
{
	const struct coz_range *all;
	struct selector selector;
	GArray *ranges;

	g_assert_nonnull(target);
	selector_init(&selector);
	g_assert_true(symbolizer_select(symbolizer, target, &selector, NULL));
	ranges = g_array_ref(selector.ranges);
	selector_clear(&selector);
	all = (void *)ranges->data;
	for (unsigned int i = 0; i < ranges->len; i++) {
		g_assert_cmpuint(all[i].start, <, all[i].end);
		g_assert_true(!i || all[i - 1].end < all[i].start);
	}
	return ranges;
}

bool fixture_covers(const GArray *ranges, uint32_t id, uint64_t offset)
{
	for (unsigned int i = 0; i < ranges->len; i++) {
		const struct coz_range *range = &g_array_index(ranges, struct coz_range, i);

		if (range->start <= COZ_PLACE(id, offset) && COZ_PLACE(id, offset) < range->end)
			return true;
	}
	return false;
}

void fixture_assert_objects(const GArray *ranges, uint32_t first, uint32_t last)
{
	const struct coz_range *all = (void *)ranges->data;

	g_assert_cmpuint(ranges->len ? COZ_PLACE_OBJECT(all[0].start) : 0, ==, first);
	g_assert_cmpuint(ranges->len ? COZ_PLACE_OBJECT(all[ranges->len - 1].end) : 0, ==, last);
}

GArray *fixture_instructions(const char *path, const char *function)
{
	GArray *instructions = g_array_new(false, false, sizeof(struct fixture_instruction));
	g_autofree char *listing = fixture_run("objdump -Fw -j .text --disassemble%s%s %s",
					       function ? "=" : "", function ?: "", path);
	g_auto(GStrv) lines = g_strsplit(listing, "\n", -1);
	uint64_t bias = 0;

	for (char **line = lines; *line; line++) {
		const char *label = strstr(*line, "(File Offset: ");
		char *rest;
		uint64_t address = g_ascii_strtoull(*line, &rest, 16);
		struct fixture_instruction instruction = { address - bias, address };

		if (g_str_has_prefix(rest, ":\t"))
			g_array_append_val(instructions, instruction);
		else if (label)
			bias = address - g_ascii_strtoull(strchr(label, ':') + 1, NULL, 16);
	}
	g_assert_cmpuint(instructions->len, >, 0);
	return instructions;
}

void fixture_assert_error(GError **err, int kind, const char *pattern)
{
	g_assert_error(*err, error_domain(), kind);
	if (!g_pattern_match_simple(pattern, (*err)->message))
		g_error("'%s' does not match '%s'", (*err)->message, pattern);
	g_clear_error(err);
}
