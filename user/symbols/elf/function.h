/* SPDX-License-Identifier: GPL-2.0 */
/* The functions that an object defines, from its symbol tables. No DWARF is read. */
#ifndef SYMBOLS_ELF_FUNCTION_H
#define SYMBOLS_ELF_FUNCTION_H

#include "symbols/elf/object.h"

struct function {
	char *name;		/* without a version, or the suffix of a compiler's clone */
	char *shown;		/* @name, demangled; never NULL */
	uint64_t offset;
	uint64_t size;		/* 0 if the symbol doesn't say */
	bool is_indirect;	/* an IFUNC: @offset is its resolver, which runs once */
	bool is_piece;		/* entered from within its function; @name keeps .cold or .part.N */
};

/*
 * A new array of struct function, from the object's tables, its .gnu_debugdata and its debug file.
 * One that is in several tables appears several times.
 */
GArray *function_list(struct object *object);

/* The same with @debug, which may be NULL, for the debug file. */
GArray *function_list_with(struct object *object, Elf *debug);

/* Far quicker: only those that may answer to @name are demangled, or none at all. */
GArray *function_list_for(struct object *object, const char *name);
GArray *function_list_mangled(struct object *object);

/* Gives a piece the names of the function that it belongs to. */
void function_join_piece(struct function *function);

/*
 * @name may be mangled, demangled, or demangled without its arguments, template arguments or hash.
 * A piece does not answer to the name of its function.
 */
bool function_is_named(const struct function *function, const char *name);

/* @lib is a path, ours or the process's, a base name, a stem such as libz, or a build ID. */
bool object_is_named(const struct object *object, const char *lib);

#endif
