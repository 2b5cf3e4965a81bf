/* SPDX-License-Identifier: GPL-2.0 */
/* Ordering and searching arrays by file offset. */
#ifndef SYMBOLS_SORTED_H
#define SYMBOLS_SORTED_H

#include <glib.h>
#include <stdint.h>

static inline int compare_numbers(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

/*
 * The index of the last element that starts at or before @offset, or -1. Each element begins with
 * a uint64_t, its start, by which @array is sorted.
 */
int sorted_find(GArray *array, uint64_t offset);

/* Orders such elements. */
int sorted_compare(const void *a, const void *b);

#endif
