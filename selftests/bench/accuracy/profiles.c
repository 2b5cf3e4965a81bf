// SPDX-License-Identifier: GPL-2.0
#include "profiles.h"

#include <err.h>
#include <glib.h>
#include <unistd.h>

char *profiles_folder(const char *keep)
{
	char *folder = g_strdup(keep) ?: g_dir_make_tmp("coz-accuracy-XXXXXX", NULL);

	if (!folder || g_mkdir_with_parents(folder, 0777))
		err(1, "cannot create a folder for the profiles in %s", folder ?: "$TMPDIR");
	return folder;
}

/* Both profilers append, so an old file would be taken for part of this run. */
char *profiles_new(const char *folder, const char *name, const char *extension)
{
	char *path = g_strdup_printf("%s/%s.%s", folder, name, extension);

	if (!access(path, F_OK))
		errx(1, "%s exists; remove it, or --keep another folder", path);
	return path;
}
