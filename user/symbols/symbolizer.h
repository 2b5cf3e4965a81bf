/* SPDX-License-Identifier: GPL-2.0 */
/* A session's objects, by the kernel's numbers: from code to targets and back. Not thread-safe. */
#ifndef SYMBOLS_SYMBOLIZER_H
#define SYMBOLS_SYMBOLIZER_H

#include "model/frame.h"
#include "model/selector.h"
#include "symbols/binary_table.h"
#include "symbols/dwarf/line_index.h"
#include "symbols/runtime.h"
#include "symbols/scope.h"

struct generated;
struct kernel_symbols;
struct symbolizer;

/*
 * Each scope is a NULL-terminated list of patterns, which is copied; `%` and `*` match any text.
 * NULL or an empty list gives the default: every source but the system's, and the binary "MAIN",
 * which stands for the objects given to symbolizer_mark_main().
 */
struct symbolizer *symbolizer_new(const char *const *source_scope, const char *const *binary_scope);
void symbolizer_free(struct symbolizer *symbolizer);

/* Call it before anything is looked up; the default is GRANULARITY_AUTO. */
void symbolizer_set_granularity(struct symbolizer *symbolizer, enum granularity granularity);

/* @kernel is borrowed. Without it, no kernel:FUNCTION is found. */
void symbolizer_set_kernel(struct symbolizer *symbolizer, struct kernel_symbols *kernel);

/* Takes over @object, and reads nothing yet. @id must be new. */
void symbolizer_add(struct symbolizer *symbolizer, uint32_t id, struct object *object);

/* Adds the space @id, which must be new. The result lasts until that is removed. */
struct generated *symbolizer_add_space(struct symbolizer *symbolizer, uint32_t id);

/* The runtime that the object @id is a file of. */
enum runtime symbolizer_runtime(struct symbolizer *symbolizer, uint32_t id);

/*
 * Says that the object added as @id is the main executable of a target. Its frames may change. An
 * interpreter or a virtual machine comes into scope only if "MAIN" was given in so many words.
 */
void symbolizer_mark_main(struct symbolizer *symbolizer, uint32_t id);

/* Whether the object is in scope, and a frame or a target has been given from it. */
bool symbolizer_is_indexed(const struct symbolizer *symbolizer, uint32_t id);

/* Reads what it takes to give the object's frames, and closes its files. Searches then skip it. */
void symbolizer_close(struct symbolizer *symbolizer, uint32_t id);

/* Frees the object, if there is one. */
void symbolizer_remove(struct symbolizer *symbolizer, uint32_t id);

/* NULL if no file was added as @id. */
struct object *symbolizer_object(const struct symbolizer *symbolizer, uint32_t id);

/* The lines of the object @id, which must be there, in scope or not. Or why it has none. */
struct line_index *symbolizer_lines(struct symbolizer *symbolizer, uint32_t id, GError **err);

/* An object with its number, for those who search the whole symbolizer. */
struct symbolizer_entry {
	uint32_t id;
	struct object *object;
};

/* Every open object, in scope or not: a new array of struct symbolizer_entry, sorted by id. */
GArray *symbolizer_entries(const struct symbolizer *symbolizer);

/*
 * NULL if the object has given no frame or target yet, if @target has no binary, or if that is
 * forgotten. The result is valid until the next symbolizer_remove() or symbolizer_mark_main().
 */
const struct binary *symbolizer_object_binary(const struct symbolizer *symbolizer, uint32_t id);
const struct binary *symbolizer_target_binary(const struct symbolizer *symbolizer,
					      const struct target *target);

/*
 * Appends (struct frame) the function at @offset, and then each that was inlined into the one
 * before. Only a binary that is in scope and profiled by line has files, and more than one frame.
 * The strings last until the object is removed. An unknown @id has no frames.
 */
void symbolizer_frames(struct symbolizer *symbolizer, uint32_t id, uint64_t offset, GArray *frames);

/*
 * Fills @selector, fresh from selector_init(), with the code of which some frame is @target, in
 * every object that there is now. It may stay empty, and it borrows from @target. Inlined copies of
 * a function that was not found by name are looked for only in the units that have given frames.
 */
bool symbolizer_select(struct symbolizer *symbolizer, const struct target *target,
		       struct selector *selector, GError **err);

/*
 * The target that @spec, as given to --what-if, names, for g_free(). FILE is any number of a path's
 * last components. ERROR_USAGE if @spec is malformed, or fits several files, functions or binaries;
 * ERROR_NOT_FOUND comes with the nearest names.
 */
struct target *symbolizer_find(struct symbolizer *symbolizer, const char *spec, GError **err);

/* The same for --fixed-line, and for --fixed-function, which takes only a symbol in scope. */
struct target *symbolizer_find_fixed_line(struct symbolizer *symbolizer, const char *spec,
					  GError **err);
struct target *symbolizer_find_fixed_function(struct symbolizer *symbolizer, const char *spec,
					      GError **err);

/* Indexes the objects in scope. If they have nothing to profile, says why and what to do. */
bool symbolizer_check_scope(struct symbolizer *symbolizer, GError **err);

#endif
