/* SPDX-License-Identifier: GPL-2.0 */
/* Profiles of any format, written again in one. */
#ifndef PROFILE_EXPORT_H
#define PROFILE_EXPORT_H

#include <stdio.h>

#include "profile/profile.h"

enum export_format {
	EXPORT_V1,
	EXPORT_COZ,
	EXPORT_COZ_JSON,
	EXPORT_PERFETTO,	/* not for profile_export(): see perfetto/outline.h */
};

/* Reads @paths into @profile, whose notes then tell what was left out, and writes as it goes. */
bool profile_export(struct profile *profile, const char *const *paths, enum export_format format,
		    FILE *out, GError **err);

#endif
