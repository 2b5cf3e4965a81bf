// SPDX-License-Identifier: GPL-2.0
#include "kernel/cgroups.h"

#include <glib.h>
#include <mntent.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/clock.h"

#define MAX_PERIOD_US 1000000

char *cgroups_mount(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *mount;
	char *folder = NULL;

	if (!mounts)
		return NULL;
	while (!folder && (mount = getmntent(mounts)))
		if (g_str_equal(mount->mnt_type, "cgroup2"))
			folder = g_strdup(mount->mnt_dir);
	endmntent(mounts);
	return folder;
}

/* The rest of the file's first line that begins with @prefix, as a new string, or NULL. */
static char *read_line(const char *folder, const char *name, const char *prefix)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	g_autofree char *text = NULL;
	g_auto(GStrv) lines = NULL;

	if (!g_file_get_contents(path, &text, NULL, NULL))
		return NULL;
	lines = g_strsplit(text, "\n", 0);
	for (char **line = lines; *line; line++)
		if (g_str_has_prefix(*line, prefix))
			return g_strdup(*line + strlen(prefix));
	return NULL;
}

char *cgroups_path_of(pid_t tid)
{
	g_autofree char *folder = g_strdup_printf("/proc/%d", tid);

	return read_line(folder, "cgroup", CGROUPS_PREFIX);
}

static double read_statistic(const char *folder, const char *prefix)
{
	g_autofree char *number = read_line(folder, "cpu.stat", prefix);

	return number ? g_ascii_strtod(number, NULL) : 0;
}

/* False if the cgroup has no quota now. */
static bool read_quota(const char *folder, struct coz_cgroup_quota *quota)
{
	g_autofree char *limit = read_line(folder, "cpu.max", "");
	const char *period = limit && g_ascii_isdigit(*limit) ? strchr(limit, ' ') : NULL;
	struct stat status;
	guint64 us;

	if (!period || !g_ascii_string_to_unsigned(period + 1, 10, 1, MAX_PERIOD_US, &us, NULL) ||
	    stat(folder, &status))
		return false;
	*quota = (struct coz_cgroup_quota){ status.st_ino, us * NS_PER_US };
	return true;
}

bool cgroups_find_quota(const char *mount, const char *path, struct coz_cgroup_quota *quota)
{
	g_autofree char *rest = g_strdup(path);
	double most = 0;

	/* That one is outside our cgroup namespace. */
	if (g_str_has_prefix(path, "/../") || g_str_equal(path, "/.."))
		return false;
	for (char *end = rest + strlen(rest); end; end = strrchr(rest, '/')) {
		g_autofree char *folder = NULL;
		double share;

		*end = 0;
		folder = g_build_filename(mount, rest, NULL);
		share = read_statistic(folder, "nr_throttled ") /
			(read_statistic(folder, "nr_periods ") + 1);
		if (share > most && read_quota(folder, quota))
			most = share;
	}
	return most > 0;
}
