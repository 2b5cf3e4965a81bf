/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The source text of a profile's lines. A stranger's profile may name any path, so only regular
 * files with the extension of a programming language are read, whatever links lead to them.
 */
#ifndef VIEW_SOURCES_H
#define VIEW_SOURCES_H

#include "profile/profile.h"

#define SOURCES_MAX_MIB 16

struct sources;

/* Each of @maps, which NULL ends and which may be NULL, is OLD=NEW. */
struct sources *sources_new(const char *const *maps, GError **err);
void sources_free(struct sources *sources);

/* The text of the line @offset away from @target, as valid UTF-8, or NULL. Takes NULL. */
const char *sources_line(struct sources *sources, const struct target *target,
			 int offset);

/* The real paths of the files that any text has come from. Borrowed. */
const GPtrArray *sources_used(const struct sources *sources);

#endif
