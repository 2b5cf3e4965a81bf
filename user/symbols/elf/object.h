/* SPDX-License-Identifier: GPL-2.0 */
/* An ELF executable or shared library. Code is named by file offset, as the kernel names it. */
#ifndef SYMBOLS_ELF_OBJECT_H
#define SYMBOLS_ELF_OBJECT_H

#include <elfutils/libdw.h>
#include <glib.h>
#include <libelf.h>
#include <stdbool.h>
#include <stdint.h>

#include "symbols/elf/elf_file.h"
#include "symbols/root.h"
#include "symbols/spans.h"

struct object;

/*
 * Reads the headers only. Takes over @fd, even on failure. @path is for messages and scopes;
 * @root is the directory that the object's process sees as "/". It is opened at once, and taken off
 * the front of @path. If it is gone, ours stands in.
 */
struct object *object_open(int fd, const char *path, const char *root, GError **err);
void object_free(struct object *object);

/* Lets go of its files and of its process's root. Only what has been read from them is left. */
void object_close(struct object *object);

const char *object_path(const struct object *object);
uint64_t object_file_size(const struct object *object);
int object_fd(const struct object *object);
Elf *object_elf(const struct object *object);

/* In hexadecimal, or NULL if the object has none. */
const char *object_build_id(const struct object *object);

/* The file's CRC-32 in hexadecimal, read at the first call. NULL if it has a build ID instead. */
const char *object_checksum(struct object *object);

/*
 * Where the paths that the object holds may be looked up, ended by NULL: in its process's root,
 * and in ours too if we have this very file at the same path.
 */
struct root *const *object_roots(const struct object *object);

/* A program, position-independent or not, as opposed to a library. */
bool object_is_executable(const struct object *object);

/* Where the @size bytes at link-time @address lie in the file. False unless they are all code. */
bool object_code_span(const struct object *object, uint64_t address, uint64_t size,
		      struct span *span);

/* Folders to search for debug files. Borrowed, and may be NULL. Call it right after opening. */
void object_look_in(struct object *object, const char *const *debug_dirs);

/* The separate debug file, found at the first call, or else NULL. */
Elf *object_debug_elf(struct object *object);

/*
 * A debug file that can be found at little cost and with no notice, for elf_file_free(). Or NULL.
 */
struct elf_file *object_open_installed_debug(const struct object *object);

/*
 * The entry that holds the functions of @unit, one of object_dwarf()'s: itself, or its .dwo's.
 * Never ask libdw for the latter, which would open whatever the path names.
 */
Dwarf_Die object_unit_root(const struct object *object, Dwarf_Die unit);

/* From the object or its debug file, with its dwz file set. NULL if there is none. */
Dwarf *object_dwarf(struct object *object);

/* For when no line could be read from that: names the cause and the remedy. */
void object_explain_no_lines(struct object *object, GError **err);

/* Something to tell the user, once. Takes over @text, and drops it if it was added before. */
void object_add_notice(struct object *object, char *text);

/* The next notice not yet taken, to be freed by the caller, or NULL. */
char *object_take_notice(struct object *object);

#endif
