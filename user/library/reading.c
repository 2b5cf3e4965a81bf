// SPDX-License-Identifier: GPL-2.0
#include "library/reading.h"

#include "base/error.h"
#include "profile/reader.h"
#include "view/programs.h"

bool reading_check(const char *const *files, GError **err)
{
	return (files && *files) ||
	       error_set(err, ERROR_USAGE, "the list of files is empty: name at least one");
}

bool reading_add(struct profile *profile, const char *const *files, GError **err)
{
	if (!reading_check(files, err) || !profile_read_files(profile, files, err))
		return false;
	programs_note_builds(profile);
	return true;
}
