// SPDX-License-Identifier: GPL-2.0
#include "symbols/go/code.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "symbols/elf/instruction.h"

#define MAX_CHECK_SIZE	64
#define MAX_ROW_SIZE	128
#define MAX_SWITCH_SIZE	512

static size_t read_start(const struct go_table *table, struct span span, uint8_t *code, size_t room)
{
	ssize_t size = pread(object_fd(table->object), code, MIN(room, span.end - span.start),
			     (off_t)span.start);

	return size < 0 ? 0 : (size_t)size;
}

/* cmp 16(%r14), %rsp; or with %r12 for a large frame, or with 24 on the thread's own stack. */
static bool compares_with_guard(const uint8_t *code, unsigned int size)
{
	return size == 4 && (code[0] == 0x49 || code[0] == 0x4d) && code[1] == 0x3b &&
	       code[2] == 0x66 && (code[3] == 16 || code[3] == 24);
}

uint64_t go_code_past_stack_check(const struct go_table *table, const struct go_function *function)
{
	uint8_t code[MAX_CHECK_SIZE];
	size_t size = read_start(table, function->span, code, sizeof(code));
	g_autoptr(GArray) all = instructions_decode(code, size, 0, MAX_CHECK_SIZE);

	for (unsigned int i = 0; i + 2 < all->len; i++) {
		const struct instruction *next = &g_array_index(all, struct instruction, i);

		if (compares_with_guard(code + next->address, next->size) &&
		    next[1].kind == INSTRUCTION_BRANCH)
			return function->span.start + next[2].address;
		if (next->kind != INSTRUCTION_PLAIN && next->kind != INSTRUCTION_NOP &&
		    next->kind != INSTRUCTION_BRANCH)
			break;
	}
	return function->span.start;
}

static enum go_sureness sureness_of(const char *instruction)
{
	static const struct {
		const char *glob;
		enum go_sureness sureness;
	} kinds[] = {
		{ "mov* %*, *(%rsp)", GO_SAVES_REGISTER },
		{ "mov* *(%rsp), %*", GO_COPIES_VALUE },
		{ "mov* %*, %*", GO_COPIES_VALUE },
		{ "xchg* %*, %*", GO_COPIES_VALUE },
		{ "mov* $*, %*", GO_LOADS_CONSTANT },
		{ "lea* *(%r[is]p), %*", GO_LOADS_CONSTANT },
		{ "xor[lp]* %*, %*", GO_LOADS_CONSTANT },
		{ "jmp*", GO_LOADS_CONSTANT },
		{ "nop*", GO_LOADS_CONSTANT },
	};

	/* An indexed operand has commas of its own. */
	if (strchr(instruction, ',') != strrchr(instruction, ',') &&
	    !g_str_has_prefix(instruction, "nop"))
		return GO_DOES_WORK;
	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
		if (!fnmatch(kinds[i].glob, instruction, 0))
			return kinds[i].sureness;
	}
	return GO_DOES_WORK;
}

enum go_sureness go_code_sureness(const struct go_table *table, struct span span, uint64_t *offset)
{
	uint8_t code[MAX_ROW_SIZE];
	size_t size = read_start(table, span, code, sizeof(code));
	g_autoptr(GArray) all = instructions_decode(code, size, 0, MAX_ROW_SIZE);
	enum go_sureness surest = GO_SAVES_REGISTER;

	*offset = span.start;
	for (unsigned int i = 0; i < all->len && surest != GO_DOES_WORK; i++) {
		const struct instruction *next = &g_array_index(all, struct instruction, i);
		g_autofree char *text = instruction_text(code + next->address, next->size, 0);
		enum go_sureness sureness = sureness_of(text);

		if (sureness > surest) {
			surest = sureness;
			*offset = span.start + next->address;
		}
	}
	return surest;
}

/* Moves @code past the next @pattern. */
static bool skip_past(struct bytes *code, const char *pattern)
{
	const uint8_t *found = memmem(code->next, bytes_left(code), pattern, strlen(pattern));

	if (found)
		code->next = found + strlen(pattern);
	return found;
}

bool go_code_read_switch(const struct go_table *table, const struct go_function *function,
			 struct span *switched, int32_t *goroutine_offset)
{
	uint8_t code[MAX_SWITCH_SIZE];
	size_t size = read_start(table, function->span, code, sizeof(code));
	struct bytes rest = { code, code + size, false };

	/* mov %rdx, %r14 */
	if (!skip_past(&rest, "\x49\x89\xd6"))
		return false;
	switched->start = function->span.start + (uint64_t)(rest.next - code);
	/* call *%rdi, and then mov OFFSET(%rbx), %rax */
	if (!skip_past(&rest, "\xff\xd7") || !skip_past(&rest, "\x48\x8b\x83"))
		return false;
	*goroutine_offset = (int32_t)bytes_fixed(&rest, sizeof(*goroutine_offset));
	/* mov 56(%rax), %rsp */
	if (!skip_past(&rest, "\x48\x8b\x60\x38"))
		return false;
	switched->end = function->span.start + (uint64_t)(rest.next - code);
	return true;
}
