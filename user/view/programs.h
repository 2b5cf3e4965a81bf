/* SPDX-License-Identifier: GPL-2.0 */
/* Short names that tell a profile's binaries apart. */
#ifndef VIEW_PROGRAMS_H
#define VIEW_PROGRAMS_H

#include "profile/profile.h"

struct programs;

/* NULL if all the lines of @profile are in one binary, which then needs no mention. */
struct programs *programs_new(const struct profile *profile);
void programs_free(struct programs *programs);

/*
 * The base name of @target's binary; its path if that is shared; with the start of its build ID
 * if that is shared too. "-" if unknown. A new string, safe for a terminal.
 */
char *programs_name(const struct programs *programs, const struct target *target);

/* Adds a note for each binary that @profile has several builds of. */
void programs_note_builds(struct profile *profile);

#endif
