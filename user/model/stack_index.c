// SPDX-License-Identifier: GPL-2.0

#include "model/stack_index.h"

#include <string.h>

/* The halves of a pattern that a frame meets: as its function, or as its line. */
enum {
	CALLEE_FUNCTION = 1 << 0,
	CALLEE_LINE = 1 << 1,
	CALLER_FUNCTION = 1 << 2,
	CALLER_LINE = 1 << 3,
};

/* What a stack has met of a pattern. */
enum {
	HAS_CALLER = 1 << 0,
	HAS_CALLEE = 1 << 1,	/* beneath that */
	IS_SELF = 1 << 2,
	IS_PROCESS = 1 << 3,	/* all that it runs is its own */
	HAS_SCOPE = 1 << 4,	/* a frame of a binary in scope */
};

/* A target that is no frame's line or function. Only a call has a caller. */
struct pattern {
	uint32_t target;
	char *caller;
	char *callee;
	bool no_callbacks;
	GByteArray *meetings;	/* by frame */
	GByteArray *states;	/* by node */
};

struct indexed_frame {
	uint32_t function;
	uint32_t line;		/* or NO_TARGET */
	unsigned int flags;
	enum target_kind kind;
	enum coz_wait wait;
	bool is_spin;
};

struct indexed_target {
	uint64_t listed;	/* in which call of stack_index_list() it last was */
	uint32_t function;
	bool is_pattern;
	bool is_process;
};

struct stack_index {
	const struct call_tree *tree;
	struct target_table *table;
	GArray *targets;	/* struct indexed_target */
	GArray *frames;		/* struct indexed_frame */
	GArray *patterns;
	GArray *entries;
	uint64_t nr_lists;
};

static void clear_pattern(void *data)
{
	struct pattern *pattern = data;

	g_free(pattern->caller);
	g_free(pattern->callee);
	g_byte_array_unref(pattern->meetings);
	g_byte_array_unref(pattern->states);
}

struct stack_index *stack_index_new(const struct call_tree *tree)
{
	struct stack_index *index = g_new(struct stack_index, 1);

	*index = (struct stack_index){
		.tree = tree,
		.table = target_table_new(),
		.targets = g_array_new(FALSE, FALSE, sizeof(struct indexed_target)),
		.frames = g_array_new(FALSE, FALSE, sizeof(struct indexed_frame)),
		.patterns = g_array_new(FALSE, FALSE, sizeof(struct pattern)),
		.entries = g_array_new(FALSE, FALSE, sizeof(struct stack_entry)),
	};
	g_array_set_clear_func(index->patterns, clear_pattern);
	return index;
}

void stack_index_free(struct stack_index *index)
{
	g_array_unref(index->entries);
	g_array_unref(index->patterns);
	g_array_unref(index->frames);
	g_array_unref(index->targets);
	target_table_free(index->table);
	g_free(index);
}

static struct indexed_target *target_at(const struct stack_index *index, uint32_t number)
{
	return &g_array_index(index->targets, struct indexed_target, number);
}

static const struct indexed_frame *frame_at(const struct stack_index *index, uint32_t number)
{
	return &g_array_index(index->frames, struct indexed_frame, number);
}

static uint32_t number_of(struct stack_index *index, const struct target *target)
{
	uint32_t number = target_table_add(index->table, target);
	struct indexed_target fresh = { .function = NO_TARGET,
					.is_process = target->kind == TARGET_PROCESS };

	if (number == index->targets->len)
		g_array_append_val(index->targets, fresh);
	return number;
}

static void catch_up(struct stack_index *index)
{
	for (uint32_t count = call_tree_size(index->tree).frames; index->frames->len < count;) {
		struct frame frame = call_tree_frame(index->tree, index->frames->len);
		struct target line = frame_line(&frame);
		struct indexed_frame indexed = {
			.function = number_of(index, &frame.function),
			.line = frame.file ? number_of(index, &line) : NO_TARGET,
			.flags = frame.flags,
			.kind = frame.function.kind,
		};

		indexed.is_spin = indexed.kind == TARGET_WAIT &&
				  g_str_equal(frame.function.name, WAIT_SPIN_NAME);
		if (indexed.is_spin)
			indexed.wait = COZ_WAIT_MEMBER;
		else if (indexed.kind == TARGET_WAIT)
			indexed.wait = wait_named(frame.function.name) ?: COZ_WAIT_OTHER;
		if (frame.file && target_at(index, indexed.line)->function == NO_TARGET)
			target_at(index, indexed.line)->function = indexed.function;
		g_array_append_val(index->frames, indexed);
	}
}

static bool is_pattern(const struct target *target)
{
	return target->kind == TARGET_CALL || target->kind == TARGET_FILES ||
	       target->kind == TARGET_BINARIES || target->kind == TARGET_PROCESS;
}

uint32_t stack_index_add(struct stack_index *index, const struct target *target)
{
	const char *sign = target->kind == TARGET_CALL ? target_find_call(target->name) : NULL;
	struct pattern pattern = { .target = number_of(index, target) };

	if (!is_pattern(target) || target_at(index, pattern.target)->is_pattern ||
	    index->patterns->len == STACK_INDEX_MAX_PATTERNS)
		return pattern.target;
	target_at(index, pattern.target)->is_pattern = true;
	pattern.caller = sign ? g_strndup(target->name, sign - target->name) : NULL;
	pattern.callee = sign ? g_strdup(sign + 1) : target_spelling(target);
	pattern.no_callbacks = target->kind == TARGET_BINARIES;
	pattern.meetings = g_byte_array_new();
	pattern.states = g_byte_array_new();
	g_byte_array_append(pattern.states, &(uint8_t){ sign ? 0 : HAS_CALLER }, 1);
	g_array_append_val(index->patterns, pattern);
	return pattern.target;
}

const struct target_table *stack_index_targets(struct stack_index *index)
{
	catch_up(index);
	return index->table;
}

uint32_t stack_index_function_of(const struct stack_index *index, uint32_t target)
{
	return target_at(index, target)->function;
}

/* Whether the function or line @code is, or is part of, what @spelling names. */
static bool meets(const char *spelling, const struct target *code)
{
	g_autofree char *own = NULL;
	const char *name;

	switch (target_kind_by_prefix(spelling, &name)) {
	case TARGET_FILES:
		return code->kind == TARGET_LINE && target_matches_source(name, code->name);
	case TARGET_BINARIES:
		return code->kind != TARGET_LINE && code->object &&
		       target_matches_binary(name, code->object);
	case TARGET_PROCESS:
		return code->kind == TARGET_PROCESS && target_matches_process(name, code->name);
	default:
		own = target_spelling(code);
		return g_str_equal(own, spelling);
	}
}

static uint8_t meeting_of(const struct pattern *pattern, struct frame frame)
{
	struct target line = frame_line(&frame);
	uint8_t meeting = meets(pattern->callee, &frame.function) ? CALLEE_FUNCTION : 0;

	if (frame.file && meets(pattern->callee, &line))
		meeting |= CALLEE_LINE;
	if (pattern->caller && meets(pattern->caller, &frame.function))
		meeting |= CALLER_FUNCTION;
	if (pattern->caller && frame.file && meets(pattern->caller, &line))
		meeting |= CALLER_LINE;
	return meeting;
}

static void list(struct stack_index *index, struct stack *stack, struct stack_entry entry)
{
	struct indexed_target *target = target_at(index, entry.target);

	if (target->listed == index->nr_lists ||
	    (target->is_process && stack->wait && stack->wait != COZ_WAIT_CPU &&
	     stack->wait != COZ_WAIT_THROTTLED))
		return;
	target->listed = index->nr_lists;
	g_array_index(index->entries, struct stack_entry, stack->count++) = entry;
}

/* A binary's part of a stack ends where another calls back, as for COZ_SELECT_NO_CALLBACKS. */
static uint8_t drop_callback(uint8_t state, const struct indexed_frame *frame)
{
	bool is_user = frame->kind == TARGET_FUNCTION || frame->kind == TARGET_BINARIES;

	if (frame->flags & FRAME_BINARY_IN_SCOPE)
		return (state & ~HAS_CALLEE) | HAS_SCOPE;
	return is_user && !(state & HAS_SCOPE) ? state & ~HAS_CALLEE : state;
}

static uint8_t descend(uint8_t state, const struct indexed_frame *frame, uint8_t meeting)
{
	if ((frame->flags & FRAME_IN_SCOPE) && !(state & IS_PROCESS))
		state &= ~IS_SELF;
	if ((state & HAS_CALLER) && (meeting & CALLEE_FUNCTION))
		state |= HAS_CALLEE | IS_SELF | (frame->kind == TARGET_PROCESS ? IS_PROCESS : 0);
	state |= meeting & CALLER_FUNCTION ? HAS_CALLER : 0;
	if ((state & HAS_CALLER) && (meeting & CALLEE_LINE))
		state |= HAS_CALLEE | IS_SELF;
	return state | (meeting & CALLER_LINE ? HAS_CALLER : 0);
}

static void list_pattern(struct stack_index *index, struct stack *stack, struct pattern *pattern,
			 uint32_t node)
{
	const struct call_node *nodes = call_tree_nodes(index->tree);
	uint8_t state;

	while (pattern->meetings->len < index->frames->len) {
		uint8_t meeting = meeting_of(pattern,
					     call_tree_frame(index->tree, pattern->meetings->len));

		g_byte_array_append(pattern->meetings, &meeting, 1);
	}
	while (pattern->states->len <= node) {
		const struct call_node *next = &nodes[pattern->states->len];

		state = pattern->states->data[next->parent];
		if (pattern->no_callbacks)
			state = drop_callback(state, frame_at(index, next->frame));
		state = descend(state, frame_at(index, next->frame),
				pattern->meetings->data[next->frame]);
		g_byte_array_append(pattern->states, &state, 1);
	}
	state = pattern->states->data[node];
	if (state & HAS_CALLEE)
		list(index, stack, (struct stack_entry){ pattern->target, false, state & IS_SELF });
}

static void list_frame(struct stack_index *index, struct stack *stack,
		       const struct indexed_frame *frame)
{
	bool is_self = !(stack->flags & FRAME_IN_SCOPE) || frame->kind == TARGET_PROCESS;

	if (frame->kind == TARGET_KERNEL_FUNCTION) {
		is_self = stack->kernel_function == NO_TARGET;
		stack->kernel_function = is_self ? frame->function : stack->kernel_function;
	}
	if (frame->line != NO_TARGET)
		list(index, stack, (struct stack_entry){ frame->line,
							 frame->flags & FRAME_LINE_IN_SCOPE,
							 is_self });
	list(index, stack, (struct stack_entry){ frame->function,
						 frame->flags & FRAME_FUNCTION_IN_SCOPE, is_self });
	stack->in_kernel |= frame->kind == TARGET_KERNEL;
	stack->flags |= frame->flags;
}

struct stack stack_index_list(struct stack_index *index, uint32_t node)
{
	const struct call_node *nodes = call_tree_nodes(index->tree);
	uint32_t most = 2 * nodes[node].depth + index->patterns->len;
	struct stack stack = { .kernel_function = NO_TARGET };

	catch_up(index);
	index->nr_lists++;
	if (node != CALL_TREE_ROOT) {
		stack.wait = frame_at(index, nodes[node].frame)->wait;
		stack.is_spinning = frame_at(index, nodes[node].frame)->is_spin;
	}
	if (index->entries->len < most)
		g_array_set_size(index->entries, most);
	for (uint32_t at = node; at != CALL_TREE_ROOT; at = nodes[at].parent)
		list_frame(index, &stack, frame_at(index, nodes[at].frame));
	for (unsigned int i = 0; i < index->patterns->len; i++)
		list_pattern(index, &stack, &g_array_index(index->patterns, struct pattern, i),
			     node);
	stack.entries = (const void *)index->entries->data;
	return stack;
}
