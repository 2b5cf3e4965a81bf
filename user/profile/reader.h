/* SPDX-License-Identifier: GPL-2.0 */
/* Reads coz.profile/v1 and both of Coz's formats, a line at a time. */
#ifndef PROFILE_READER_H
#define PROFILE_READER_H

#include <stdio.h>

#include "profile/profile.h"

/*
 * Adds the runs of @stream, which may be gzipped, to @profile. A killed or cut-off run is used as
 * far as it goes, with a note; other damage is an error that gives @name and the line.
 */
bool profile_read_stream(struct profile *profile, FILE *stream, const char *name, GError **err);

/* The same for each of @paths, which NULL ends; "-" is standard input. No file counts twice. */
bool profile_read_files(struct profile *profile, const char *const *paths, GError **err);

#endif
