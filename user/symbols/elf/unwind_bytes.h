/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the little-endian numbers of call frame information, never past the end. */
#ifndef SYMBOLS_ELF_UNWIND_BYTES_H
#define SYMBOLS_ELF_UNWIND_BYTES_H

#include <stdbool.h>
#include <stdint.h>

struct bytes {
	const uint8_t *next;
	const uint8_t *end;
	bool damaged;		/* a read ran past the end, and gave 0 */
};

static inline uint64_t bytes_left(const struct bytes *bytes)
{
	return bytes->next < bytes->end ? (uint64_t)(bytes->end - bytes->next) : 0;
}

static inline struct bytes bytes_take(struct bytes *bytes, uint64_t size)
{
	const uint8_t *start = bytes->next;

	if (size > bytes_left(bytes))
		bytes->damaged = true;
	else
		bytes->next += size;
	return (struct bytes){ start, bytes->next, bytes->damaged };
}

static inline uint64_t bytes_fixed(struct bytes *bytes, unsigned int size)
{
	struct bytes field = bytes_take(bytes, size);
	uint64_t value = 0;

	while (field.end > field.next)
		value = value << 8 | *--field.end;
	return value;
}

static inline uint64_t bytes_leb(struct bytes *bytes, bool is_signed)
{
	uint64_t value = 0;

	for (unsigned int shift = 0; shift < 64; shift += 7) {
		uint64_t byte = bytes_fixed(bytes, 1);

		value |= (byte & 0x7f) << shift;
		if (!(byte & 0x80))
			return is_signed && (byte & 0x40) ? value | ~0x7fULL << shift : value;
	}
	bytes->damaged = true;
	return 0;
}

static inline uint64_t bytes_uleb(struct bytes *bytes)
{
	return bytes_leb(bytes, false);
}

/* In two's complement, so that arithmetic on nonsense wraps and is never undefined. */
static inline uint64_t bytes_sleb(struct bytes *bytes)
{
	return bytes_leb(bytes, true);
}

#endif
