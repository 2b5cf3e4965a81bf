/* SPDX-License-Identifier: GPL-2.0 */
/* The language runtimes that we know: how to tell their files, and their collectors and compilers. */
#ifndef SYMBOLS_RUNTIME_H
#define SYMBOLS_RUNTIME_H

#include "symbols/elf/function_index.h"

enum runtime {
	RUNTIME_NONE,
	RUNTIME_GO,
	RUNTIME_JAVA,
	RUNTIME_NODE,
	RUNTIME_PYTHON,
};

/* A function beneath which a runtime collects garbage, or compiles. */
struct runtime_part {
	struct span span;
	const char *label;	/* static, such as "java:garbage-collector" */
};

/* The runtime that @object is, or only starts. Any program in Go has Go's. */
enum runtime runtime_of(const struct object *object);

/* Whether the user's code is not in the runtime's own files. */
static inline bool runtime_generates_code(enum runtime runtime)
{
	return runtime != RUNTIME_NONE && runtime != RUNTIME_GO;
}

/* A new array of struct runtime_part, sorted and disjoint. */
GArray *runtime_parts(enum runtime runtime, const struct function_index *functions);

/* Whether @spec ends as the name of a part does. */
bool runtime_may_be_part(const char *spec);

/* The label of the part that @spec names, with or without its runtime in front. Or NULL. */
const char *runtime_part_named(const GArray *parts, const char *spec);

/* The link-time address of what @object exports as @name, or 0. */
uint64_t runtime_export(const struct object *object, const char *name);

#endif
