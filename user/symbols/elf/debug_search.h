/* SPDX-License-Identifier: GPL-2.0 */
/* Where debug files are kept, and whether one belongs to an object. */
#ifndef SYMBOLS_ELF_DEBUG_SEARCH_H
#define SYMBOLS_ELF_DEBUG_SEARCH_H

#include "symbols/elf/elf_file.h"

/* The object whose debug files are wanted. All of this is borrowed. */
struct debug_subject {
	Elf *elf;
	const char *path;
	const char *build_id;		/* may be NULL */
	struct root *const *roots;	/* where its paths may be looked up, ended by NULL */
	const char *const *dirs;	/* the user's folders, likewise; may be NULL */
};

/*
 * These return NULL if no file fits. *@fault, to be freed, then says why the first that was met
 * was refused, or is NULL if none was met.
 */

/* The separate debug file of @subject. */
struct elf_file *debug_search_separate(const struct debug_subject *subject, char **fault);

/* The same, but only by build ID and on this machine, which is quick. */
struct elf_file *debug_search_installed(const struct debug_subject *subject);

/* The dwz file with @build_id, which the DWARF calls @name. @separate holds that, or is NULL. */
struct elf_file *debug_search_shared(const struct debug_subject *subject,
				     const struct elf_file *separate, const char *name,
				     const char *build_id, char **fault);

/* The .dwo file with the unit @id, which was built as @name in @build_dir. */
struct elf_file *debug_search_split(const struct debug_subject *subject,
				    const struct elf_file *separate, const char *build_dir,
				    const char *name, uint64_t id);

/* The first .dwp package that is named after @subject. */
struct elf_file *debug_search_package(const struct debug_subject *subject,
				      const struct elf_file *separate);

/* Whether @elf has a line table, readable or not. */
bool debug_search_has_lines(Elf *elf);

#endif
