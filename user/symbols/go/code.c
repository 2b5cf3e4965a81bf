// SPDX-License-Identifier: GPL-2.0
#include "symbols/go/code.h"

#include <string.h>
#include <unistd.h>

#include "symbols/elf/instruction.h"

#define MAX_CHECK_SIZE	64
#define MAX_SWITCH_SIZE	512

static size_t read_start(const struct go_table *table, const struct go_function *function,
			 uint8_t *code, size_t room)
{
	ssize_t size = pread(object_fd(table->object), code,
			     MIN(room, function->span.end - function->span.start),
			     (off_t)function->span.start);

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
	size_t size = read_start(table, function, code, sizeof(code));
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
	struct bytes rest = { code, code + read_start(table, function, code, sizeof(code)), false };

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
