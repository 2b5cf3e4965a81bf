// SPDX-License-Identifier: GPL-2.0
/* Unwind rows, against the frames that readelf interprets. */
#include <gelf.h>
#include <stdio.h>
#include <string.h>

#include "symbols/elf/elf_file.h"
#include "symbols/elf/unwind.h"
#include "symbols/elf/unwind_fde.h"
#include "symbols_fixture.h"

#define NO_TABLES	"gcc -O2 -g -fno-asynchronous-unwind-tables"
#define DAMAGED_COPIES	1000
#define MAX_COLUMNS	40

static const char *const register_names[COZ_UNWIND_REGISTERS] = {
	"rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp",
	"r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15",
};

struct oracle {
	struct object *object;
	GArray *rows;
	struct span fde;	/* empty within a CIE */
	uint64_t fde_address;
	int fp_column;
	int return_column;
	unsigned int nr_fdes;
	unsigned int nr_compared;
};

static void build(const char *compiler)
{
	g_free(fixture_run("%s \"$SRCDIR/selftests/fixtures/frames.c\" -o frames", compiler));
}

static struct coz_unwind_row row_at(const GArray *rows, uint64_t offset)
{
	unsigned int low = 0, high = rows->len;

	while (low < high) {
		unsigned int middle = (low + high) / 2;

		if (g_array_index(rows, struct coz_unwind_row, middle).offset <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? g_array_index(rows, struct coz_unwind_row, low - 1) :
		     (struct coz_unwind_row){};
}

static GArray *checked(GArray *rows)
{
	for (unsigned int i = 0; i < rows->len; i++) {
		const struct coz_unwind_row *row = &g_array_index(rows, struct coz_unwind_row, i);
		struct coz_unwind_row moved = *row;

		g_assert_cmpuint(row->rule, <=, COZ_FRAME_OUTERMOST);
		g_assert_cmpuint(row->reg, <, COZ_UNWIND_REGISTERS);
		if (i == rows->len - 1)
			g_assert_cmpuint(row->rule, ==, COZ_FRAME_UNKNOWN);
		if (!i)
			continue;
		g_assert_cmpuint(row->offset, >, row[-1].offset);
		moved.offset = row[-1].offset;
		g_assert_true(memcmp(&moved, row - 1, sizeof(moved)));
	}
	return rows;
}

static GArray *rows_of(const char *path)
{
	struct object *object = fixture_open(path, NULL);
	GArray *rows = checked(unwind_rows(object));

	object_free(object);
	return rows;
}

static void compare_row(struct oracle *oracle, char **columns)
{
	uint64_t offset = oracle->fde.start + g_ascii_strtoull(columns[0], NULL, 16) -
			  oracle->fde_address;
	const char *fp = oracle->fp_column ? columns[oracle->fp_column] : "u";
	const char *return_address = columns[oracle->return_column];
	struct coz_unwind_row row = row_at(oracle->rows, offset);
	char base[32];

	if (offset >= oracle->fde.end)
		return;
	oracle->nr_compared++;
	if (!strcmp(return_address, "u")) {
		g_assert_cmpuint(row.rule, ==, COZ_FRAME_OUTERMOST);
	} else if (!strcmp(columns[1], "exp")) {
		g_assert_cmpuint(row.rule, !=, COZ_FRAME_REGISTER);
	} else if (*return_address != 'c' && *return_address != 'r') {
		g_assert_cmpuint(row.rule, ==, COZ_FRAME_UNKNOWN);
	} else {
		g_assert_cmpuint(row.rule, ==, COZ_FRAME_REGISTER);
		if (row.return_rule == COZ_RETURN_SAVED)
			g_snprintf(base, sizeof(base), "c%+d", row.return_offset);
		else
			g_snprintf(base, sizeof(base), "r%d", row.return_reg);
		g_assert_cmpstr(base, ==, return_address);
		g_snprintf(base, sizeof(base), "%s%+d", register_names[row.reg], row.base_offset);
		g_assert_cmpstr(base, ==, columns[1]);
		g_assert_cmpint(row.fp_offset, ==,
				*fp == 'c' ? g_ascii_strtoll(fp + 1, NULL, 10) : COZ_FP_NOT_SAVED);
	}
}

static void begin_fde(struct oracle *oracle, const char *range)
{
	char *dots;
	uint64_t start = g_ascii_strtoull(range, &dots, 16);
	uint64_t end = g_ascii_strtoull(dots + 2, NULL, 16);

	oracle->fde_address = start;
	g_assert_true(object_code_span(oracle->object, start, end - start, &oracle->fde));
	oracle->nr_fdes += end > start;
}

static void read_line(struct oracle *oracle, char *line)
{
	char *columns[MAX_COLUMNS], *rest;
	int count = 0;

	/* A register's name in brackets is part of the column before it. */
	for (char *word = strtok_r(line, " ", &rest); word && count < MAX_COLUMNS;
	     word = strtok_r(NULL, " ", &rest)) {
		if (*word != '(')
			columns[count++] = word;
	}
	if (count > 3 && !strcmp(columns[3], "CIE")) {
		oracle->fde = (struct span){};
	} else if (count > 5 && !strcmp(columns[3], "FDE")) {
		begin_fde(oracle, columns[5] + strlen("pc="));
	} else if (count && !strcmp(columns[0], "LOC")) {
		oracle->fp_column = 0;
		for (int i = 0; i < count; i++) {
			if (!strcmp(columns[i], "rbp"))
				oracle->fp_column = i;
			if (!strcmp(columns[i], "ra"))
				oracle->return_column = i;
		}
	} else if (count > 2 && strlen(columns[0]) == 16 && oracle->fde.end) {
		compare_row(oracle, columns);
	}
}

static void compare_with_readelf(const char *path, unsigned int least_rows)
{
	g_autofree char *listing = fixture_run("readelf -wN --debug-dump=frames-interp %s", path);
	struct oracle oracle = { .object = fixture_open(path, NULL), .rows = rows_of(path) };
	g_autoptr(GArray) extents = unwind_extents(oracle.object);
	char *rest;

	for (char *line = strtok_r(listing, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
		read_line(&oracle, line);
	g_assert_cmpuint(oracle.nr_compared, >=, least_rows);
	g_assert_cmpuint(extents->len, ==, oracle.nr_fdes);
	g_array_unref(oracle.rows);
	object_free(oracle.object);
}

static void test_compiled(const void *compiler)
{
	build(compiler);
	compare_with_readelf("frames", 8);
}

static void test_library(const void *name)
{
	g_autofree char *path = fixture_run("gcc -print-file-name=%s", (const char *)name);

	compare_with_readelf(g_strchomp(path), 10000);
}

static unsigned int count_rule(const GArray *rows, int rule, struct coz_unwind_row *last)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < rows->len; i++) {
		if (g_array_index(rows, struct coz_unwind_row, i).rule != rule)
			continue;
		*last = g_array_index(rows, struct coz_unwind_row, i);
		count++;
	}
	return count;
}

static void test_expressions(void)
{
	g_autoptr(GArray) rows = NULL;
	struct coz_unwind_row row = {};

	build("gcc -O2 -fcf-protection=none");
	rows = rows_of("frames");
	g_assert_cmpuint(count_rule(rows, COZ_FRAME_PLT, &row), ==, 1);
	g_assert_cmpstr(register_names[row.reg], ==, "rsp");
	g_assert_cmpint(row.base_offset, ==, 11);
	g_assert_cmpuint(count_rule(rows, COZ_FRAME_OUTERMOST, &row), ==, 1);
	g_assert_cmpuint(count_rule(rows, COZ_FRAME_SAVED_SP, &row), ==, 1);
	g_assert_cmpstr(register_names[row.reg], ==, "rsp");
	g_assert_cmpint(row.base_offset, ==, 40);
	g_assert_cmpuint(row_at(rows, row.offset + 1).rule, ==, COZ_FRAME_UNKNOWN);
}

static void test_realigned(void)
{
	g_autoptr(GArray) rows = NULL;
	struct coz_unwind_row row = {};

	build("gcc -O2");
	rows = rows_of("frames");
	g_assert_cmpuint(count_rule(rows, COZ_FRAME_REALIGNED, &row), >, 0);
	g_assert_cmpstr(register_names[row.reg], ==, "rbp");
	g_assert_cmpint(row.base_offset, <, 0);
	g_assert_cmpint(row.fp_offset, ==, 0);
}

static GElf_Shdr section_of(const char *path, const char *name)
{
	struct object *object = fixture_open(path, NULL);
	GElf_Shdr header;

	g_assert_nonnull(gelf_getshdr(elf_file_section(object_elf(object), name), &header));
	object_free(object);
	return header;
}

static void test_undescribed_stubs(void)
{
	g_autoptr(GArray) rows = NULL;
	struct coz_unwind_row row;

	build("gcc -O2 -Wl,--no-ld-generated-unwind-info");
	rows = rows_of("frames");
	row = row_at(rows, section_of("frames", ".plt").sh_offset + 16);
	g_assert_cmpuint(row.rule, ==, COZ_FRAME_REGISTER);
	g_assert_cmpstr(register_names[row.reg], ==, "rsp");
	g_assert_cmpint(row.base_offset, ==, 8);
}

static void test_repackaged(const void *command)
{
	g_autoptr(GArray) before = NULL;
	g_autoptr(GArray) after = NULL;

	build(NO_TABLES " -static -nostdlib -e main -Wl,--unresolved-symbols=ignore-all");
	before = rows_of("frames");
	g_free(fixture_run("%s", (const char *)command));
	after = rows_of("frames");
	g_assert_cmpuint(before->len, >, 8);
	g_assert_cmpmem(before->data, before->len * sizeof(struct coz_unwind_row),
			after->data, after->len * sizeof(struct coz_unwind_row));
}

static void test_vdso(void)
{
	g_autoptr(GArray) rows = checked(unwind_rows_of_vdso());
	struct coz_unwind_row row;

	g_assert_cmpuint(count_rule(rows, COZ_FRAME_REGISTER, &row), >, 3);
}

static void test_damaged(const void *section)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(4);
	g_autoptr(GArray) intact = NULL;
	g_autofree char *image = NULL;
	unsigned int changed = 0;
	GElf_Shdr header;
	size_t size;

	build(strcmp(section, ".eh_frame") ? NO_TABLES : "gcc -O2");
	header = section_of("frames", section);
	intact = rows_of("frames");
	g_assert_true(g_file_get_contents("frames", &image, &size, NULL));
	for (int i = 0; i < DAMAGED_COPIES; i++) {
		g_autofree char *copy = g_memdup2(image, size);
		g_autoptr(GArray) rows = NULL;

		for (int bytes = 1 + i % 16; bytes; bytes--)
			copy[header.sh_offset + g_rand_int(random) % header.sh_size] =
				(char)g_rand_int(random);
		g_assert_true(g_file_set_contents_full("damaged", copy, size, 0, 0600, NULL));
		rows = rows_of("damaged");
		changed += rows->len != intact->len;
	}
	g_assert_cmpuint(changed, >, DAMAGED_COPIES / 4);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_data_func("/unwind/readelf/gcc", "gcc -O2", test_compiled);
	g_test_add_data_func("/unwind/readelf/clang", "clang -O0 -no-pie", test_compiled);
	g_test_add_data_func("/unwind/readelf/static", "gcc -O2 -static", test_compiled);
	g_test_add_data_func("/unwind/readelf/debug-frame", NO_TABLES, test_compiled);
	g_test_add_data_func("/unwind/readelf/libc", "libc.so.6", test_library);
	g_test_add_data_func("/unwind/readelf/libstdc++", "libstdc++.so.6", test_library);
	g_test_add_func("/unwind/expressions", test_expressions);
	g_test_add_func("/unwind/realigned", test_realigned);
	g_test_add_func("/unwind/undescribed-stubs", test_undescribed_stubs);
	g_test_add_data_func("/unwind/compressed", "objcopy --compress-debug-sections=zlib frames",
			     test_repackaged);
	g_test_add_data_func("/unwind/compressed-gnu",
			     "objcopy --compress-debug-sections=zlib-gnu frames", test_repackaged);
	g_test_add_data_func("/unwind/debug-file",
			     "cp frames symbols && objcopy -g --add-gnu-debuglink=symbols frames",
			     test_repackaged);
	g_test_add_func("/unwind/vdso", test_vdso);
	g_test_add_data_func("/unwind/damaged/eh-frame", ".eh_frame", test_damaged);
	g_test_add_data_func("/unwind/damaged/debug-frame", ".debug_frame", test_damaged);
	return g_test_run();
}
