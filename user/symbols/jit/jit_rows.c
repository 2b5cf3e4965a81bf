// SPDX-License-Identifier: GPL-2.0
#include "symbols/jit/jit_rows.h"

#include <coz_abi.h>
#include <string.h>
#include <unistd.h>

#define WORD		8
#define DWARF_FP	6
#define DWARF_SP	7
#define PUSH_FP		0x55
#define ENDBR_BYTES	4

/* Its caller's stack pointer is saved apart, since compiled callers' arguments are copied between. */
static const struct coz_unwind_row interpreter_row = {
	.rule = COZ_FRAME_REALIGNED, .reg = DWARF_FP, .base_offset = -WORD, .fp_offset = 0,
	.return_rule = COZ_RETURN_NEAR_REG, .return_offset = WORD,
};

static struct coz_unwind_row fixed_row(uint32_t frame_bytes, bool saves_fp)
{
	return (struct coz_unwind_row){
		.rule = COZ_FRAME_REGISTER, .reg = DWARF_SP, .base_offset = (int32_t)frame_bytes,
		.fp_offset = saves_fp ? -2 * WORD : COZ_FP_NOT_SAVED, .return_offset = -WORD,
	};
}

/* A later row at the same offset takes the place of the earlier. */
static void add_row(GHashTable *rows, uint64_t offset, struct coz_unwind_row row)
{
	row.offset = (uint32_t)offset;
	g_hash_table_insert(rows, GUINT_TO_POINTER(row.offset), g_memdup2(&row, sizeof(row)));
}

static void add_java_rows(GHashTable *rows, struct hotspot *hotspot, struct jit_code *code)
{
	const char *label = code->function->target.name;

	if (!code->has_layout)
		hotspot_frame_size(hotspot, code->address, &code->frame_bytes, &code->prologue_bytes);
	code->has_layout = true;
	if (g_str_equal(label, "jit:Interpreter")) {
		add_row(rows, code->span.start, interpreter_row);
	} else if (code->frame_bytes || strstr(label, "table ") || strstr(label, "adapters")) {
		add_row(rows, code->span.start, fixed_row(WORD, false));
		if (code->frame_bytes && code->span.start + code->prologue_bytes < code->span.end)
			add_row(rows, code->span.start + code->prologue_bytes,
				fixed_row(code->frame_bytes, true));
	}
	add_row(rows, code->span.end, (struct coz_unwind_row){ .rule = COZ_FRAME_UNKNOWN });
}

static int compare_rows(const void *left, const void *right)
{
	const struct coz_unwind_row *a = left, *b = right;

	return (a->offset > b->offset) - (a->offset < b->offset);
}

GArray *jit_rows_of_java(struct generated *generated)
{
	struct hotspot *hotspot = generated_hotspot(generated);
	g_autoptr(GHashTable) by_offset = NULL;
	GHashTableIter iterator;
	struct jit_code *code;
	GArray *rows;
	void *row;

	if (!hotspot || !hotspot_flags(hotspot)->is_understood ||
	    hotspot_flags(hotspot)->keeps_frame_pointers)
		return NULL;
	by_offset = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	code_table_for_each(code, generated_table(generated, JIT_PERF_MAP))
		add_java_rows(by_offset, hotspot, code);
	rows = g_array_new(false, false, sizeof(struct coz_unwind_row));
	g_hash_table_iter_init(&iterator, by_offset);
	while (g_hash_table_iter_next(&iterator, NULL, &row))
		g_array_append_vals(rows, row, 1);
	g_array_sort(rows, compare_rows);
	return rows;
}

/* Each function has a copy of one trampoline, whose frame is a word. Later ones push the frame pointer. */
GArray *jit_rows_of_python(struct generated *generated, int memory_fd)
{
	const struct jit_code *code = code_table_next(generated_table(generated, JIT_PERF_MAP), 0) ?:
				      code_table_next(generated_table(generated, JIT_DUMP), 0);
	uint8_t start[ENDBR_BYTES + 1];
	struct coz_unwind_row row;

	if (!code || pread(memory_fd, start, sizeof(start), (off_t)code->address) != sizeof(start))
		return NULL;
	row = fixed_row(2 * WORD, start[0] == PUSH_FP || start[ENDBR_BYTES] == PUSH_FP);
	return g_array_append_val(g_array_new(false, false, sizeof(row)), row);
}
