// SPDX-License-Identifier: GPL-2.0

#include "objects/stack_builder.h"

#include "profile/tree_writer.h"
#include "symbols/kernel/kernel_symbols.h"
#include "symbols/syscall_names.h"

#define NO_FRAME	UINT32_MAX

/* An object's places are forgotten once there are this many. */
#define MAX_PLACES	65536

/* What is at one place of the code. */
struct place {
	uint32_t charged;	/* or NO_TARGET */
	uint32_t nr_frames;
	uint32_t frames[];	/* NO_FRAME where the tree had no room */
};

/* A stack, up to and with one of its places. */
struct level {
	uint64_t place;
	struct built_stack stack;
};

struct stack_builder {
	struct stack_builder_parts parts;
	GHashTable *objects;	/* by id: a table of struct place, by offset */
	GHashTable *generated;	/* the ids of those that are spaces */
	GArray *frames;		/* scratch */
	uint64_t spaces_version;
	uint32_t waits[COZ_NR_WAITS];	/* one more than their frames */
	uint32_t spin;			/* likewise */

	/* The last user stack, outermost first. The next has most of it in common. */
	uint32_t first_node;
	unsigned int nr_levels;
	struct level levels[COZ_MAX_FRAMES];
};

struct stack_builder *stack_builder_new(const struct stack_builder_parts *parts)
{
	struct stack_builder *builder = g_new0(struct stack_builder, 1);

	builder->parts = *parts;
	builder->objects = g_hash_table_new_full(NULL, NULL, NULL,
						 (GDestroyNotify)g_hash_table_unref);
	builder->generated = g_hash_table_new(NULL, NULL);
	builder->frames = g_array_new(FALSE, FALSE, sizeof(struct frame));
	return builder;
}

void stack_builder_free(struct stack_builder *builder)
{
	g_array_unref(builder->frames);
	g_hash_table_unref(builder->generated);
	g_hash_table_unref(builder->objects);
	g_free(builder);
}

static struct spaces *spaces_of(const struct stack_builder *builder)
{
	return object_sync_spaces(builder->parts.sync);
}

/* What is at a place of a space holds only until its runtime says otherwise. */
static void follow_spaces(struct stack_builder *builder)
{
	GHashTableIter iterator;
	void *id;

	if (builder->spaces_version == spaces_version(spaces_of(builder)))
		return;
	builder->spaces_version = spaces_version(spaces_of(builder));
	g_hash_table_iter_init(&iterator, builder->generated);
	while (g_hash_table_iter_next(&iterator, &id, NULL))
		g_hash_table_remove(builder->objects, id);
}

static bool meet(struct stack_builder *builder, uint64_t place, pid_t pid)
{
	if (!spaces_of(builder) || !spaces_meet(spaces_of(builder), place))
		return object_sync_meet(builder->parts.sync, COZ_PLACE_OBJECT(place), pid);
	g_hash_table_add(builder->generated, GUINT_TO_POINTER(COZ_PLACE_OBJECT(place)));
	follow_spaces(builder);
	return true;
}

void stack_builder_begin(struct stack_builder *builder)
{
	builder->nr_levels = 0;
	if (spaces_of(builder))
		spaces_begin(spaces_of(builder));
}

void stack_builder_forget_object(struct stack_builder *builder, uint32_t id)
{
	g_hash_table_remove(builder->objects, GUINT_TO_POINTER(id));
	g_hash_table_remove(builder->generated, GUINT_TO_POINTER(id));
}

static bool has_room_for_frames(struct call_tree_size size, unsigned int parts)
{
	return size.frames < TREE_MAX_NODES / parts &&
	       size.functions < TREE_MAX_FUNCTIONS / parts &&
	       size.files < TREE_MAX_FUNCTIONS / parts &&
	       size.name_bytes < TREE_MAX_NAME_BYTES / parts;
}

bool stack_builder_is_crowded(const struct stack_builder *builder)
{
	struct call_tree_size size = call_tree_size(builder->parts.tree);

	return !has_room_for_frames(size, 2) || size.nodes >= TREE_MAX_NODES / 2 ||
	       size.counts >= TREE_MAX_COUNTS / 2 ||
	       paths_nr_counts(call_tree_paths(builder->parts.tree)) >= TREE_MAX_COUNTS / 2;
}

static uint32_t add_frame(struct stack_builder *builder, const struct frame *frame)
{
	return has_room_for_frames(call_tree_size(builder->parts.tree), 1) ?
	       call_tree_add_frame(builder->parts.tree, frame) : NO_FRAME;
}

static void push(struct stack_builder *builder, struct built_stack *stack, uint32_t frame)
{
	struct call_tree *tree = builder->parts.tree;
	uint32_t child = stack->is_whole ? call_tree_find_node(tree, stack->node, frame) : 0;

	if (!child && stack->is_whole && frame != NO_FRAME &&
	    call_tree_size(tree).nodes < TREE_MAX_NODES &&
	    call_tree_nodes(tree)[stack->node].depth < CALL_TREE_MAX_DEPTH)
		child = call_tree_add_node(tree, stack->node, frame);
	stack->node = child ?: stack->node;
	stack->is_whole = child;
}

static void push_named(struct stack_builder *builder, struct built_stack *stack,
		       enum target_kind kind, const char *name, unsigned int flags)
{
	struct frame frame = { .function = { .kind = kind, .name = name }, .flags = flags };

	push(builder, stack, add_frame(builder, &frame));
}

static void list_frames(struct stack_builder *builder, uint64_t place)
{
	uint32_t id = COZ_PLACE_OBJECT(place);
	struct frame frame = {
		.function.kind = TARGET_BINARIES,
		.function.name = id == COZ_OBJECT_VDSO ? "[vdso]" : "[unknown]",
	};

	g_array_set_size(builder->frames, 0);
	if (id == COZ_OBJECT_KERNEL) {
		frame.function.kind = TARGET_KERNEL_FUNCTION;
		frame.function.name = kernel_symbols_name(builder->parts.kernel, place);
	} else {
		symbolizer_frames(builder->parts.symbolizer, id, COZ_PLACE_OFFSET(place),
				  builder->frames);
	}
	if (!builder->frames->len && frame.function.name)
		g_array_append_val(builder->frames, frame);
}

static struct place *read_place(struct stack_builder *builder, uint64_t at)
{
	struct target charged = { 0 };
	struct place *place;

	list_frames(builder, at);
	place = g_malloc(sizeof(*place) + builder->frames->len * sizeof(*place->frames));
	place->nr_frames = builder->frames->len;
	for (uint32_t i = 0; i < place->nr_frames; i++) {
		const struct frame *frame = &g_array_index(builder->frames, struct frame, i);

		place->frames[i] = add_frame(builder, frame);
		if (frame->flags & FRAME_IN_SCOPE)
			charged = frame->flags & FRAME_LINE_IN_SCOPE ? frame_line(frame) :
								       frame->function;
	}
	place->charged =
		charged.name ? builder->parts.charge(&charged, builder->parts.data) : NO_TARGET;
	return place;
}

static const struct place *place_at(struct stack_builder *builder, uint64_t at)
{
	void *id = GUINT_TO_POINTER(COZ_PLACE_OBJECT(at));
	void *offset = GSIZE_TO_POINTER(id ? COZ_PLACE_OFFSET(at) : 0);
	GHashTable *places = g_hash_table_lookup(builder->objects, id);
	struct place *place = places ? g_hash_table_lookup(places, offset) : NULL;

	if (place)
		return place;
	if (!places || g_hash_table_size(places) == MAX_PLACES) {
		places = g_hash_table_new_full(NULL, NULL, NULL, g_free);
		g_hash_table_insert(builder->objects, id, places);
	}
	place = read_place(builder, at);
	g_hash_table_insert(places, offset, place);
	return place;
}

static void push_place(struct stack_builder *builder, struct built_stack *stack, uint64_t at)
{
	const struct place *place = place_at(builder, at);

	for (uint32_t i = 0; i < place->nr_frames; i++)
		push(builder, stack, place->frames[i]);
	if (place->charged == NO_TARGET)
		return;
	stack->charged = place->charged;
	stack->is_legible = true;
}

static void push_user_frames(struct stack_builder *builder, struct built_stack *stack,
			     const struct coz_sample *sample)
{
	unsigned int count = MIN(sample->nr_frames - sample->nr_kernel_frames, COZ_MAX_FRAMES);
	unsigned int known = stack->node == builder->first_node ? builder->nr_levels : 0, i = 0;
	const __u64 *outermost = sample->frames + sample->nr_frames - 1;

	builder->first_node = stack->node;
	while (i < MIN(known, count) && builder->levels[i].place == *(outermost - i))
		i++;
	if (i)
		*stack = builder->levels[i - 1].stack;
	for (; i < count; i++) {
		uint64_t place = *(outermost - i);

		if (meet(builder, place, sample->pid)) {
			push_place(builder, stack, place);
		} else {
			push_place(builder, stack, 0);
			stack->charged = NO_TARGET;
			stack->is_legible = false;
		}
		builder->levels[i] = (struct level){ place, *stack };
	}
	builder->nr_levels = count;
}

static void push_syscall(struct stack_builder *builder, struct built_stack *stack, int number)
{
	if (number >= 0 && number <= COZ_MAX_SYSCALL && syscall_names[number])
		push_named(builder, stack, TARGET_SYSCALL, syscall_names[number], 0);
}

static void push_kernel_frames(struct stack_builder *builder, struct built_stack *stack,
			       const struct coz_sample *sample)
{
	push_named(builder, stack, TARGET_KERNEL, "",
		   sample->flags & COZ_SAMPLE_SOFTIRQ ? FRAME_SOFTIRQ : 0);
	push_syscall(builder, stack, sample->syscall);
	for (unsigned int i = sample->nr_kernel_frames; i--;)
		push_place(builder, stack, sample->frames[i]);
}

static void add_count(struct stack_builder *builder, struct call_count count)
{
	if (call_tree_size(builder->parts.tree).counts >= TREE_MAX_COUNTS)
		count.thread = CALL_TREE_ANY_THREAD;
	call_tree_add_count(builder->parts.tree, count);
}

static uint32_t end_in_wait(struct stack_builder *builder, uint32_t node, const char *name,
			    uint32_t *known)
{
	struct frame frame = { .function = { .kind = TARGET_WAIT, .name = name } };
	struct built_stack stack = { .node = node, .is_whole = true };
	struct call_tree *tree = builder->parts.tree;

	/* These few may pass the limits, or a wait would be taken for work. */
	*known = *known ?: call_tree_add_frame(tree, &frame) + 1;
	push(builder, &stack, *known - 1);
	return stack.is_whole ? stack.node : call_tree_add_node(tree, CALL_TREE_ROOT, *known - 1);
}

bool stack_builder_is_early(struct stack_builder *builder, const struct coz_sample *sample)
{
	return spaces_of(builder) && spaces_came_after(spaces_of(builder), sample);
}

void stack_builder_rehearse(struct stack_builder *builder, const struct coz_sample *sample)
{
	if (stack_builder_is_early(builder, sample))
		return;
	for (unsigned int i = sample->nr_kernel_frames; i < sample->nr_frames; i++)
		if (meet(builder, sample->frames[i], sample->pid))
			place_at(builder, sample->frames[i]);
	spin_finder_add(builder->parts.spins, sample);
}

struct built_stack stack_builder_add(struct stack_builder *builder, const struct coz_sample *sample)
{
	struct built_stack stack = { CALL_TREE_ROOT, NO_TARGET, true, true, false };

	if (!(sample->flags & COZ_SAMPLE_SOFTIRQ)) {
		push_named(builder, &stack, TARGET_PROCESS, sample->name,
			   (sample->flags & COZ_SAMPLE_DEEP ? FRAME_DEEP : 0) |
			   (sample->flags & COZ_SAMPLE_CUT ? FRAME_CUT : 0));
		if (sample->nr_frames)
			push_user_frames(builder, &stack, sample);
		stack.is_spinning = spin_finder_add(builder->parts.spins, sample);
	}
	if ((sample->flags & COZ_SAMPLE_KERNEL) && !stack.is_spinning)
		push_kernel_frames(builder, &stack, sample);
	else
		push_syscall(builder, &stack, sample->syscall);
	if (stack.is_spinning)
		stack.node = end_in_wait(builder, stack.node, WAIT_SPIN_NAME, &builder->spin);
	if (sample->link.type != COZ_TYPE_CPU)
		return stack;
	add_count(builder, (struct call_count){ stack.node, (uint32_t)sample->tid, 1,
						sample->weight_ns });
	if (spaces_of(builder))
		spaces_count(spaces_of(builder), sample->pid, stack.charged != NO_TARGET);
	return stack;
}

uint32_t stack_builder_add_wait(struct stack_builder *builder, uint32_t node, enum coz_wait wait)
{
	const struct call_node *nodes = call_tree_nodes(builder->parts.tree);

	/* A spinner would queue for a CPU no less if its code were faster, so that is its process's. */
	if (node != CALL_TREE_ROOT && nodes[node].frame + 1 == builder->spin) {
		do
			node = nodes[node].parent;
		while (!wait_is_in_call(wait) && wait != COZ_WAIT_MEMBER && nodes[node].depth > 1);
	}
	return end_in_wait(builder, node, wait_name(wait), &builder->waits[wait]);
}

uint64_t stack_builder_count_wait(struct stack_builder *builder, uint32_t node, uint32_t thread,
				  uint64_t ns)
{
	uint64_t samples = MAX((ns + CALL_TREE_WAIT_NS / 2) / CALL_TREE_WAIT_NS, 1);

	add_count(builder, (struct call_count){ node, thread, samples, ns });
	return samples;
}
