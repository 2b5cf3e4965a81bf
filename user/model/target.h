/* SPDX-License-Identifier: GPL-2.0 */
/* What a user could make faster. The planner, the profile and the report all use this one type. */
#ifndef MODEL_TARGET_H
#define MODEL_TARGET_H

#include <glib.h>
#include <stdbool.h>

/* The comments say what a target's name is. */
enum target_kind {
	TARGET_LINE,		/* its source file */
	TARGET_FUNCTION,	/* OBJECT:NAME or OBJECT:0xOFFSET, where OBJECT is a base name */
	TARGET_CALL,		/* CALLER>CALLEE, each spelled as a target */
	TARGET_FILES,		/* a pattern for source files */
	TARGET_BINARIES,	/* a pattern for executables and libraries */
	TARGET_PROCESS,		/* a pattern for processes' names */
	TARGET_KERNEL,		/* "" */
	TARGET_SYSCALL,		/* the system call's */
	TARGET_KERNEL_FUNCTION,	/* the function's */
	TARGET_WAIT,		/* as wait_name() gives it */
	NR_TARGET_KINDS
};

/* A value that borrows its strings. Only targets that compare equal are the same code. */
struct target {
	enum target_kind kind;
	unsigned int line;		/* only of a TARGET_LINE */
	const char *name;

	/* The binary of a line or a function. Any of these may be NULL. */
	const char *object;
	const char *build_id;
	const char *checksum;		/* of a file that has no build ID */
};

/* Orders by name, line, kind and then binary. */
int target_compare(const struct target *a, const struct target *b);

/* For hash tables. */
unsigned int target_hash(const void *key);
int target_equal(const void *a, const void *b);

/* One block with its own strings, for g_free(). */
struct target *target_copy(const struct target *target);

/* As --what-if takes it, for g_free(). */
char *target_spelling(const struct target *target);

/* The kind that @spelling has by its prefix, and then its *@name; else TARGET_FUNCTION. */
enum target_kind target_kind_by_prefix(const char *spelling, const char **name);

/* The word for @kind in profiles and reports, and the reverse: NR_TARGET_KINDS if there is none. */
const char *target_kind_name(enum target_kind kind);
enum target_kind target_kind_named(const char *name);

/*
 * The ">" between the caller and the callee in @spelling, or NULL. Those of C++'s templates and
 * operators, and of Rust's paths, are passed over.
 */
const char *target_find_call(const char *spelling);

/*
 * Whether @text is what @pattern stands for, in which * and % match any text. A pattern may also
 * name a path by its last components, and a folder stands for all that is in it.
 */
bool target_matches_source(const char *pattern, const char *path);

/* The same, and a stem such as libz names libz.so.1. */
bool target_matches_binary(const char *pattern, const char *path);

/* The kernel keeps only the start of a process's @name. */
bool target_matches_process(const char *pattern, const char *name);

#endif
