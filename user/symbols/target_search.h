/* SPDX-License-Identifier: GPL-2.0 */
/* From the text of --what-if to a target that exists. */
#ifndef SYMBOLS_TARGET_SEARCH_H
#define SYMBOLS_TARGET_SEARCH_H

#include "model/target.h"
#include "symbols/kernel/kernel_symbols.h"
#include "symbols/runtime_table.h"
#include "symbols/scope.h"

struct target_search {
	struct scope *scope;
	const GPtrArray *maps;		/* struct code_map */
	const GPtrArray *spaces;	/* struct generated */
	struct runtime_table *runtimes;
	struct kernel_symbols *kernel;	/* may be NULL */
};

/* As symbolizer_find(). */
struct target *target_search_find(const struct target_search *search, const char *spec,
				  GError **err);

#endif
