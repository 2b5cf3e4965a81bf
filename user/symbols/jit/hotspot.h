/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a JVM's perf map leaves out: flags, frame sizes, inlining and lines. They are read from its
 * memory while it runs, as its debugger reads them, so nothing that is read is trusted.
 */
#ifndef SYMBOLS_JIT_HOTSPOT_H
#define SYMBOLS_JIT_HOTSPOT_H

#include <glib.h>

#include "symbols/jit/java_loops.h"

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

struct hotspot_scope {
	uint32_t at;		/* the start of a poll, or else the end of what it describes */
	bool is_safepoint;
	GArray *frames;		/* outermost first */
};

/* Takes over @vm. */
struct hotspot *hotspot_new(struct vm_structs *vm);
void hotspot_free(struct hotspot *hotspot);

const struct hotspot_flags *hotspot_flags(const struct hotspot *hotspot);

/* Of the code that the map has at @address. False if it keeps no frame of a fixed size. */
bool hotspot_frame_size(struct hotspot *hotspot, uint64_t address, uint32_t *frame_bytes,
			uint32_t *prologue_bytes);

/* Calls @visit for each place of that code that the JVM describes, in turn. */
void hotspot_scopes(struct hotspot *hotspot, uint64_t address,
		    void (*visit)(const struct hotspot_scope *scope, void *data), void *data);

/* As java_loop_around(). */
struct span hotspot_loop_around(const struct hotspot *hotspot, uint64_t address, uint64_t at,
				struct span bounds);

#endif
