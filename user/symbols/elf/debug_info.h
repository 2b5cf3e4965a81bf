/* SPDX-License-Identifier: GPL-2.0 */
/* An object's DWARF, from whichever files hold it. What can't be read becomes a notice. */
#ifndef SYMBOLS_ELF_DEBUG_INFO_H
#define SYMBOLS_ELF_DEBUG_INFO_H

#include <elfutils/libdw.h>
#include <glib.h>

#include "symbols/elf/debug_search.h"
#include "symbols/notices.h"

struct debug_info;

/* Finds the separate debug file, if @subject needs one. @notices is borrowed. */
struct debug_info *debug_info_new(const struct debug_subject *subject, struct notices *notices);
void debug_info_free(struct debug_info *info);

/* Closes its files. From now on .dwo files are looked for under @root. Takes a NULL @info. */
void debug_info_close(struct debug_info *info, const struct root *root);

/* Either may be NULL. The DWARF is opened, and so decompressed, at the first call. */
Elf *debug_info_separate(const struct debug_info *info);
Dwarf *debug_info_dwarf(struct debug_info *info);

/* The entry that holds the functions of the @skeleton unit, from a .dwp or .dwo file. */
bool debug_info_split_unit(struct debug_info *info, Dwarf_Die *skeleton, Dwarf_Die *split);

/* Says why the object has no lines. */
void debug_info_explain(const struct debug_info *info, GError **err);

#endif
