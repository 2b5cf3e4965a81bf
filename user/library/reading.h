/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the files that a caller has listed. */
#ifndef LIBRARY_READING_H
#define LIBRARY_READING_H

#include "profile/profile.h"

/* Refuses a list that is NULL or empty. */
bool reading_check(const char *const *files, GError **err);

/* Checks @files, and adds their runs to @profile. */
bool reading_add(struct profile *profile, const char *const *files, GError **err);

#endif
