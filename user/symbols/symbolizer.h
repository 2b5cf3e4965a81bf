/* SPDX-License-Identifier: GPL-2.0 */
/* A session's objects, by the kernel's numbers, with their lines or functions. Not thread-safe. */
#ifndef SYMBOLS_SYMBOLIZER_H
#define SYMBOLS_SYMBOLIZER_H

#include "model/target.h"
#include "symbols/dwarf/line_index.h"

/* It owns one struct target per line or function of a binary: compare and hash the pointers. */
struct symbolizer;

/* Objects that agree in all of this, as in containers of one image, are one binary. */
struct binary {
	const char *path;
	const char *build_id;	/* either this or the next is NULL */
	const char *checksum;
	uint64_t arrivals;	/* grows with each object that is found to be of it */
	uint64_t arrived_at;	/* when it last grew, on CLOCK_MONOTONIC */
};

/* The file offsets from @start up to, but not including, @end. */
struct code_range {
	uint32_t object;
	uint64_t start;
	uint64_t end;
};

/*
 * Each scope is a NULL-terminated list of patterns, which is copied; `%` and `*` match any text.
 * NULL or an empty list gives the default: every source but the system's, and the binary "MAIN",
 * which stands for the objects given to symbolizer_mark_main().
 */
struct symbolizer *symbolizer_new(const char *const *source_scope, const char *const *binary_scope);
void symbolizer_free(struct symbolizer *symbolizer);

enum granularity {
	GRANULARITY_AUTO,	/* by line where an object has lines, and else by function */
	GRANULARITY_LINE,
	GRANULARITY_FUNCTION,
};

/*
 * Call it before anything is located; the default is GRANULARITY_AUTO. A function's location has
 * line 0, and the file "OBJECT:NAME" or "OBJECT:0xOFFSET", where OBJECT is a base name.
 */
void symbolizer_set_granularity(struct symbolizer *symbolizer, enum granularity granularity);

/* Takes over @object, and reads nothing yet. @id must be new. */
void symbolizer_add(struct symbolizer *symbolizer, uint32_t id, struct object *object);

/* Says that the object added as @id is the main executable of a target. */
void symbolizer_mark_main(struct symbolizer *symbolizer, uint32_t id);

/* Whether a location has been given from the object. */
bool symbolizer_is_indexed(const struct symbolizer *symbolizer, uint32_t id);

/* Reads what it takes to locate code in the object, and closes its files. Searches then skip it. */
void symbolizer_close(struct symbolizer *symbolizer, uint32_t id);

/*
 * Frees the object, if there is one. Returns a new list of the locations whose binary has no object
 * left. They stay valid, and serve again if the binary comes back.
 */
GList *symbolizer_remove(struct symbolizer *symbolizer, uint32_t id);

/* If very many binaries have no object, offers the oldest locations, and frees those given up. */
void symbolizer_prune(struct symbolizer *symbolizer,
		      bool (*give_up)(const struct target *location, void *data), void *data);

/* @target is one that the symbolizer has given. */
const struct binary *symbolizer_binary(const struct target *target);

/* NULL if nothing was added as @id. */
struct object *symbolizer_object(const struct symbolizer *symbolizer, uint32_t id);

/*
 * The line in scope that the code at @offset is charged to: its own, or else the innermost call
 * site that it was inlined at. Or its function, if that is how the object is profiled. NULL if
 * there is none, or if @id is unknown. The first call for an object in scope indexes it.
 */
const struct target *symbolizer_locate(struct symbolizer *symbolizer, uint32_t id,
				       uint64_t offset);

/*
 * The code of @location, with all that was inlined at it, in each object of its binary: a new
 * array of struct code_range, merged, and sorted by object and then offset.
 */
GArray *symbolizer_ranges(struct symbolizer *symbolizer, const struct target *location);

/*
 * The line in scope that @spec, [LIB:]FILE:LINE, names. FILE is any number of a path's last
 * components. ERROR_USAGE if @spec is malformed, or fits several files or binaries; ERROR_NOT_FOUND
 * comes with the nearest lines.
 */
const struct target *symbolizer_find_line(struct symbolizer *symbolizer, const char *spec,
					  GError **err);

/*
 * The function in scope that @spec, [LIB:]FUNCTION or LIB:0xOFFSET, names. The errors are those of
 * symbolizer_find_line().
 */
const struct target *symbolizer_find_function(struct symbolizer *symbolizer, const char *spec,
					      GError **err);

/* Indexes the objects in scope. If they have nothing to profile, says why and what to do. */
bool symbolizer_check_scope(struct symbolizer *symbolizer, GError **err);

/* An object with its number, for those who search the whole symbolizer. */
struct symbolizer_entry {
	uint32_t id;
	struct object *object;
};

/* Every open object, in scope or not: a new array of struct symbolizer_entry, sorted by id. */
GArray *symbolizer_entries(const struct symbolizer *symbolizer);

#endif
