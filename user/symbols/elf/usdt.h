/* SPDX-License-Identifier: GPL-2.0 */
/* The static probes that <sys/sdt.h> leaves in an object's notes. */
#ifndef SYMBOLS_ELF_USDT_H
#define SYMBOLS_ELF_USDT_H

#include "symbols/elf/object.h"

struct usdt_site {
	char *spec;		/* usdt:PROVIDER:PROBE */
	uint64_t offset;	/* of its nop */
	uint64_t semaphore;	/* a file offset, or 0 if it has none */
};

/*
 * A new array of struct usdt_site. A note is left out unless it is whole, its site is a nop in the
 * code, and its semaphore is in writable data.
 */
GArray *usdt_list(struct object *object);

#endif
