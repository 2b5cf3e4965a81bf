/* SPDX-License-Identifier: GPL-2.0 */
/* Which of a session's objects are runtimes, and the targets for their collectors and compilers. */
#ifndef SYMBOLS_RUNTIME_TABLE_H
#define SYMBOLS_RUNTIME_TABLE_H

#include "symbols/code_map.h"
#include "symbols/runtime.h"

struct runtime_table;

struct runtime_table *runtime_table_new(struct scope *scope);
void runtime_table_free(struct runtime_table *table);
void runtime_table_forget(struct runtime_table *table, uint32_t id);

/* Ask first while the object is open. */
enum runtime runtime_table_runtime(struct runtime_table *table, struct code_map *map);

/* If @offset is in a collector or a compiler, stores its frame. */
bool runtime_table_frame(struct runtime_table *table, struct code_map *map, uint64_t offset,
			 struct frame *frame);

/* Appends (struct span) the code that @target has in @map, if it is a collector or a compiler. */
void runtime_table_spans(struct runtime_table *table, struct code_map *map,
			 const struct target *target, GArray *spans);

/* The collector or compiler of @maps that @spec names, for g_free(). If none, *@err is not set. */
struct target *runtime_table_find(struct runtime_table *table, const GPtrArray *maps,
				  const char *spec, GError **err);

#endif
