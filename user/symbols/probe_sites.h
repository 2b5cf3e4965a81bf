/* SPDX-License-Identifier: GPL-2.0 */
/* The instructions to probe so as to count the visits to a progress point. */
#ifndef SYMBOLS_PROBE_SITES_H
#define SYMBOLS_PROBE_SITES_H

#include "symbols/symbolizer.h"

struct probe_site {
	uint32_t object;
	uint64_t offset;	/* of the first byte of an instruction */
	uint64_t semaphore;	/* the file offset of a USDT probe's, or 0 */
};

/*
 * Finds @spec, of any form but syscall:NAME, in every object, in scope or not. Returns a new array
 * of struct probe_site: sorted, distinct and never empty. ERROR_USAGE if @spec is malformed or
 * ambiguous; ERROR_NOT_FOUND comes with the nearest functions, probes, files or lines.
 */
GArray *probe_sites_find(struct symbolizer *symbolizer, const char *spec, GError **err);

/* The same for the one object @id, met later: no suggestions, and the array may be empty. */
GArray *probe_sites_in_object(struct symbolizer *symbolizer, uint32_t id, const char *spec);

/* Whether @spec names a library that is no object yet, but may be loaded later. */
bool probe_sites_may_come(struct symbolizer *symbolizer, const char *spec);

#endif
