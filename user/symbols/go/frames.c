// SPDX-License-Identifier: GPL-2.0
#include "symbols/go/frames.h"

#include "symbols/elf/unwind_program.h"
#include "symbols/go/code.h"

#define WORD 8

void go_frames_init(struct go_frames *frames, const struct go_table *table)
{
	const struct go_function *function =
		table ? go_table_find(table, "runtime.systemstack") : NULL;

	*frames = (struct go_frames){ .table = table };
	if (function &&
	    !go_code_read_switch(table, function, &frames->switched, &frames->goroutine_offset))
		frames->switched = (struct span){ 0 };
}

static struct coz_unwind_row bare_row(uint64_t offset, enum coz_frame_rule rule)
{
	return (struct coz_unwind_row){
		.offset = (uint32_t)offset,
		.rule = rule,
		.fp_offset = COZ_FP_NOT_SAVED,
	};
}

/* A frame begins with the caller's frame pointer. */
static struct coz_unwind_row sized_row(uint64_t offset, int32_t size)
{
	struct coz_unwind_row row = bare_row(offset, COZ_FRAME_REGISTER);

	if (size < 0 || size > INT32_MAX - WORD)
		return bare_row(offset, COZ_FRAME_UNKNOWN);
	row.reg = UNWIND_SP;
	row.base_offset = size + WORD;
	row.return_offset = -WORD;
	if (size)
		row.fp_offset = -2 * WORD;
	return row;
}

/* Calls of C and of the vDSO leave the frame pointer on the goroutine's stack. */
static struct coz_unwind_row frame_pointer_row(uint64_t offset)
{
	struct coz_unwind_row row = sized_row(offset, WORD);

	row.rule = COZ_FRAME_OTHER_STACK;
	row.reg = UNWIND_FP;
	return row;
}

static struct coz_unwind_row goroutine_row(const struct go_frames *frames, uint64_t offset,
					   int16_t return_offset)
{
	struct coz_unwind_row row = bare_row(offset, COZ_FRAME_GOROUTINE);

	row.base_offset = frames->goroutine_offset;
	row.return_offset = return_offset;
	return row;
}

static void append_sized(const struct go_frames *frames, const struct go_function *function,
			 GArray *rows)
{
	g_autoptr(GArray) sizes = go_table_runs(frames->table, function, GO_FRAME_SIZE);
	const struct span *switched = &frames->switched;

	for (unsigned int i = 0; i < sizes->len; i++) {
		const struct go_run *run = &g_array_index(sizes, struct go_run, i);

		unwind_append(rows, sized_row(run->span.start, run->value));
		if (switched->start < run->span.start || switched->start >= run->span.end)
			continue;
		/* The goroutine stops at the first byte of a stand-in, not after a call in it. */
		unwind_append(rows, goroutine_row(frames, switched->start, 1));
		if (switched->end < run->span.end)
			unwind_append(rows, sized_row(switched->end, run->value));
	}
}

static void append_switching(const struct go_frames *frames, const struct go_function *function,
			     GArray *rows)
{
	g_autofree char *name = go_table_function_name(frames->table, function);
	uint64_t start = function->span.start;

	/* Beneath mcall is the scheduler, and the goroutine may run on another thread by now. */
	if (g_str_equal(name, "runtime.mcall"))
		unwind_append(rows, bare_row(start, COZ_FRAME_OUTERMOST));
	else if (frames->switched.end && g_str_equal(name, "runtime.systemstack"))
		append_sized(frames, function, rows);
	else if (frames->switched.end && g_str_equal(name, "runtime.morestack"))
		unwind_append(rows, goroutine_row(frames, start, 0));
	else
		unwind_append(rows, frame_pointer_row(start));
}

void go_frames_append(struct go_frames *frames, uint64_t end, GArray *rows)
{
	for (; frames->table && frames->next < frames->table->functions->len; frames->next++) {
		const struct go_function *function = go_table_function(frames->table, frames->next);

		if (function->span.start >= end)
			break;
		if (function->is_outermost)
			unwind_append(rows, bare_row(function->span.start, COZ_FRAME_OUTERMOST));
		else if (function->writes_sp)
			append_switching(frames, function, rows);
		else
			append_sized(frames, function, rows);
		unwind_append_gap(rows, function->span.end);
	}
}
