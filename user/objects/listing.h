/* SPDX-License-Identifier: GPL-2.0 */
/* The binaries that a profile lists. It keeps its own strings, since objects come and go. */
#ifndef OBJECTS_LISTING_H
#define OBJECTS_LISTING_H

#include "symbols/elf/object.h"

struct listing;

struct listing *listing_new(void);
void listing_free(struct listing *listing);

void listing_add(struct listing *listing, const struct object *object);

/* A new array of struct profile_object: those that came after the last call. */
GArray *listing_take_new(struct listing *listing);

#endif
