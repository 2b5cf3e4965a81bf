/* SPDX-License-Identifier: GPL-2.0 */
/* Stretches of a file, and sets of them. */
#ifndef SYMBOLS_SPANS_H
#define SYMBOLS_SPANS_H

#include <glib.h>
#include <stdint.h>

/* The file offsets from @start up to, but not including, @end. */
struct span {
	uint64_t start;
	uint64_t end;
};

GArray *spans_new(void);

/* Appends @span unless it is empty. */
void spans_add(GArray *spans, struct span span);

/* Sorts @spans, and joins those that touch. */
void spans_merge(GArray *spans);

/*
 * The element that holds @offset, or NULL. Each begins with a struct span, by whose start @array is
 * sorted. Lowers *@end to the next offset at which the answer may differ.
 */
const void *spans_find(GArray *array, uint64_t offset, uint64_t *end);

#endif
