/* SPDX-License-Identifier: GPL-2.0 */
/* A copy of an object's code and data, by link-time address. */
#ifndef SYMBOLS_ELF_IMAGE_H
#define SYMBOLS_ELF_IMAGE_H

#include "symbols/elf/object.h"
#include "symbols/elf/unwind_bytes.h"

#define IMAGE_MAX_SEGMENTS 16

struct image_segment {
	uint64_t address;
	uint64_t offset;
	uint64_t size;
	bool is_code;
};

struct image {
	uint8_t *bytes;		/* by file offset */
	uint64_t size;
	bool is_fixed;		/* not position-independent */
	unsigned int nr_segments;
	struct image_segment segments[IMAGE_MAX_SEGMENTS];
};

/* If @object is not x86-64 code that can be read whole, the image has no segments. */
void image_read(struct image *image, const struct object *object);
void image_clear(struct image *image);

/* From @address to the end of its segment; nothing if it is in none. */
struct bytes image_at(const struct image *image, uint64_t address);

/* The address of the code at @offset, and the offset of the code at @address. 0 if there is none. */
uint64_t image_code_address(const struct image *image, uint64_t offset);
uint64_t image_code_offset(const struct image *image, uint64_t address);

#endif
