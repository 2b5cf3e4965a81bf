/* SPDX-License-Identifier: GPL-2.0 */
/* The names of places in the running kernel. No address gets out of here. */
#ifndef SYMBOLS_KERNEL_KERNEL_SYMBOLS_H
#define SYMBOLS_KERNEL_KERNEL_SYMBOLS_H

#include <stdint.h>

#include "base/error.h"

struct device;
struct kernel_symbols;

/* @device is borrowed. Nothing is read until it is needed. */
struct kernel_symbols *kernel_symbols_new(struct device *device);

/* Takes NULL. */
void kernel_symbols_free(struct kernel_symbols *symbols);

/*
 * The function at @place, without a compiler's suffix such as .isra.0, or NULL. The string lives as
 * long as @symbols, and equal names are the same pointer.
 */
const char *kernel_symbols_name(struct kernel_symbols *symbols, uint64_t place);

/*
 * Appends to @ranges, of struct coz_range, all the code of the functions called @name, with their
 * clones and cold parts: ascending and disjoint. The first call reads all of /proc/kallsyms.
 */
bool kernel_symbols_find(struct kernel_symbols *symbols, const char *name, GArray *ranges,
			 GError **err);

/* Such as "NET_RX". Never NULL. */
const char *kernel_softirq_name(unsigned int vector);

#endif
