/* SPDX-License-Identifier: GPL-2.0 */
/* One object of a session, with as much of its functions and lines as the scope calls for. */
#ifndef SYMBOLS_CODE_MAP_H
#define SYMBOLS_CODE_MAP_H

#include "model/frame.h"
#include "symbols/binary_table.h"
#include "symbols/dwarf/frame_index.h"
#include "symbols/scope.h"

struct code_map;

/* Takes over @object, and borrows the rest. Everything is read when it is first needed. */
struct code_map *code_map_new(uint32_t id, struct object *object, struct scope *scope,
			      struct binary_table *binaries);
void code_map_free(struct code_map *map);

/* The object is the main executable of a target. Returns whether that brings it into scope. */
bool code_map_mark_main(struct code_map *map);

/* Reads what code_map_frames() needs, and closes the object's files. */
void code_map_close(struct code_map *map);

uint32_t code_map_id(const struct code_map *map);
struct object *code_map_object(const struct code_map *map);
const char *code_map_path(const struct code_map *map);
bool code_map_in_scope(const struct code_map *map);

/* As object_is_named(), but NULL names any. */
bool code_map_is_named(const struct code_map *map, const char *lib);

/* Whether it is in scope and profiled by function. */
bool code_map_is_by_function(struct code_map *map);

/* In scope or not. A failure is remembered too, and names the cause and the remedy. */
struct line_index *code_map_lines(struct code_map *map, GError **err);

/* Never NULL. For an object out of scope, only from the files that are quick to find. */
const struct function_index *code_map_functions(struct code_map *map);

/* NULL unless it is in scope, is profiled by line, and has lines. */
struct frame_index *code_map_frame_index(struct code_map *map);

/* NULL until a target of it has been given or asked about. */
const struct binary *code_map_binary(const struct code_map *map);

/* A target in its binary. It borrows @name, and the rest from the object. */
struct target code_map_target(struct code_map *map, enum target_kind kind, const char *name,
			      unsigned int line);

/*
 * Whether the line or function @target may be in it. One with no build ID or checksum goes by its
 * path, and one with no path by its name.
 */
bool code_map_may_have(struct code_map *map, const struct target *target);

/* As symbolizer_frames(). Returns an offset up to which the code has these same frames. */
uint64_t code_map_frames(struct code_map *map, uint64_t offset, GArray *frames);

#endif
