// SPDX-License-Identifier: GPL-2.0
#include "spelled_stack.h"

static uint32_t push(struct call_tree *tree, uint32_t node, const char *word)
{
	g_autofree char *name = g_strdup_printf("p:%.*s", (int)strcspn(word, ":"), word);
	struct frame frame = { .function = { .object = "/bin/p" } };

	frame.function.kind = target_kind_by_prefix(word, &frame.function.name);
	if (frame.function.kind != TARGET_FUNCTION) {
		frame.function.object = NULL;
		frame.flags = g_str_equal(word, "process:deep") ? FRAME_DEEP : 0;
		return call_tree_add_node(tree, node, call_tree_add_frame(tree, &frame));
	}
	frame.function.name = name;
	if (*word != '_') {
		frame.file = "/src/a.c";
		frame.line = atoi(strchr(word, ':') + 1);
		frame.flags = FRAME_IN_SCOPE | FRAME_BINARY_IN_SCOPE;
	} else if (g_str_has_prefix(word, "_c_")) {
		frame.function.object = "/lib/libc.so.6";
	} else if (g_str_has_prefix(word, "_z_")) {
		frame.function.object = "/lib/libz.so.1";
	}
	return call_tree_add_node(tree, node, call_tree_add_frame(tree, &frame));
}

uint32_t spelled_stack(struct call_tree *tree, const char *frames)
{
	g_auto(GStrv) words = g_strsplit(frames, " ", 0);
	uint32_t node = CALL_TREE_ROOT;

	for (char **word = words; *word; word++)
		node = push(tree, node, *word);
	return node;
}
