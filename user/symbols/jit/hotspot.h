/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a JVM's perf map leaves out: flags, frame sizes, inlining and lines. They are read from its
 * memory while it runs, as its debugger reads them, so nothing that is read is trusted.
 */
#ifndef SYMBOLS_JIT_HOTSPOT_H
#define SYMBOLS_JIT_HOTSPOT_H

#include <glib.h>

#include "symbols/jit/vm_structs.h"

struct hotspot;

struct hotspot_flags {
	bool can_attach;
	bool keeps_frame_pointers;
	bool describes_all_code;	/* and not only the points at which it can stop */
	bool writes_map;
	bool is_understood;		/* the next two functions work for its version */
};

/* Its strings last until the next call of hotspot_scopes(). */
struct hotspot_frame {
	const char *method;	/* com.shop.Cart.price */
	const char *file;	/* com/shop/Cart.java, or NULL */
	unsigned int line;
};

/* Takes over @vm. */
struct hotspot *hotspot_new(struct vm_structs *vm);
void hotspot_free(struct hotspot *hotspot);

const struct hotspot_flags *hotspot_flags(const struct hotspot *hotspot);

/* Of the code that the map has at @address. False if it keeps no frame of a fixed size. */
bool hotspot_frame_size(struct hotspot *hotspot, uint64_t address, uint32_t *frame_bytes,
			uint32_t *prologue_bytes);

/* Calls @visit for each part of that code in turn, with where it ends and its frames, outermost first. */
void hotspot_scopes(struct hotspot *hotspot, uint64_t address,
		    void (*visit)(uint32_t end, const GArray *frames, void *data), void *data);

#endif
