/* SPDX-License-Identifier: GPL-2.0 */
/* Builds selftests/fixtures/symbols in the current directory, and asks binutils about it. */
#ifndef SYMBOLS_FIXTURE_H
#define SYMBOLS_FIXTURE_H

#include "symbols/symbolizer.h"

struct fixture_instruction {
	uint64_t offset;
	uint64_t address;
};

/* Runs a shell command, which must succeed, and returns its output. */
char *fixture_run(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* @compiler comes with its flags, and runs in the fixture's directory. */
void fixture_build(const char *compiler, const char *output);

/* Adds a test at @prefix/NAME for each compiler, DWARF version and @links, given the command. */
void fixture_add_matrix(const char *prefix, const char *const *links, GTestDataFunc test);

/* FILE:LINE of the line of @file marked with "@" and @mark. Interned. */
const char *fixture_mark(const char *file, const char *mark);

struct object *fixture_open(const char *path, GError **err);

/* A symbolizer in which @path is object 1, and main. Each scope is one pattern, or NULL. */
struct symbolizer *fixture_symbolizer(const char *path, const char *sources, const char *binaries);

/* These give one pointer for all equal targets, which is never freed. Or NULL. */

/* The innermost line in scope at @offset, or the function if the object has no lines. */
const struct target *fixture_locate(struct symbolizer *symbolizer, uint32_t id, uint64_t offset);
const struct target *fixture_find_line(struct symbolizer *symbolizer, const char *spec,
				       GError **err);
const struct target *fixture_find_function(struct symbolizer *symbolizer, const char *spec,
					   GError **err);

/* The ranges of @target's selector (struct coz_range), checked to be ascending and apart. */
GArray *fixture_ranges(struct symbolizer *symbolizer, const struct target *target);
bool fixture_covers(const GArray *ranges, uint32_t id, uint64_t offset);

/* Asserts that @ranges begin in object @first and end in @last, or are empty if those are 0. */
void fixture_assert_objects(const GArray *ranges, uint32_t first, uint32_t last);

/* The instructions in .text of @path, or only in @function, according to objdump. */
GArray *fixture_instructions(const char *path, const char *function);

/* Asserts that *@err is of @kind and matches the glob @pattern, then clears it. */
void fixture_assert_error(GError **err, int kind, const char *pattern);

#endif
