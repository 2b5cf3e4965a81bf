// SPDX-License-Identifier: GPL-2.0
#include "members/domain.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "kernel/cgroups.h"
#include "kernel/procfs.h"

/* The bytes that the kernel keeps of a process's name. */
#define NAME_LENGTH	15
#define WILDCARDS	"*%"
#define FIND_CGROUP	"Find a process's with: cat /proc/PID/cgroup"

static bool add_pid(GArray *filters, const char *text, GError **err)
{
	struct coz_filter filter = { .kind = COZ_FILTER_NOT_PID };
	guint64 pid;

	if (!g_ascii_string_to_unsigned(text, 10, 1, INT32_MAX, &pid, NULL))
		return error_set(err, ERROR_USAGE,
				 "--exclude %s is not a pid: give one from 1 to %d", text,
				 INT32_MAX);
	filter.pid = (pid_t)pid;
	g_array_append_val(filters, filter);
	return procfs_check_process(filter.pid, err);
}

static size_t count_literals(const char *pattern)
{
	size_t count = 0;

	for (; *pattern; pattern++)
		count += !strchr(WILDCARDS, *pattern);
	return count;
}

static bool add_pattern(GArray *filters, enum coz_filter_kind kind, const char *pattern,
			GError **err)
{
	const char *option = kind == COZ_FILTER_NAME ? "--comm" : "--exclude";
	struct coz_filter filter = { .kind = kind };

	if (!*pattern)
		return error_set(err, ERROR_USAGE,
				 "%s is empty\nList the names of processes with: ps -eo comm",
				 option);
	if (strcspn(pattern, WILDCARDS) >= NAME_LENGTH)
		memcpy(filter.pattern, pattern, NAME_LENGTH);
	else if (count_literals(pattern) > NAME_LENGTH ||
		 g_strlcpy(filter.pattern, pattern, sizeof(filter.pattern)) >=
			 sizeof(filter.pattern))
		return error_set(err, ERROR_USAGE,
				 "%s '%s' is too long: the kernel keeps only %d bytes of a name\n"
				 "Give the name's beginning, or a shorter pattern",
				 option, pattern, NAME_LENGTH);
	g_array_append_val(filters, filter);
	return true;
}

static bool is_number(const char *text)
{
	return *text && !text[strspn(text, "0123456789")];
}

static bool read_filters(const struct domain *domain, GArray *filters, GError **err)
{
	for (char **text = domain->comms; text && *text; text++)
		if (!add_pattern(filters, COZ_FILTER_NAME, *text, err))
			return false;
	for (char **text = domain->excludes; text && *text; text++)
		if (is_number(*text) ? !add_pid(filters, *text, err) :
				       !add_pattern(filters, COZ_FILTER_NOT_NAME, *text, err))
			return false;
	return filters->len <= COZ_MAX_FILTERS ||
	       error_set(err, ERROR_USAGE,
			 "--comm and --exclude are given %u times: the limit is %d\n"
			 "Cover several names with one pattern, as in: --comm 'php*'",
			 filters->len, COZ_MAX_FILTERS);
}

static bool is_on(const char *path, long magic)
{
	struct statfs filesystem;

	return !statfs(path, &filesystem) && filesystem.f_type == magic;
}

/* The cgroup's folder as a new string, or NULL. */
static char *find_cgroup(const char *path, GError **err)
{
	g_autofree char *mount = cgroups_mount();
	g_autofree char *folder = NULL;

	if (is_on(path, CGROUP2_SUPER_MAGIC))
		return g_strdup(path);
	if (is_on(path, CGROUP_SUPER_MAGIC) || !mount) {
		error_set(err, ERROR_FAILED,
			  "%s is not in cgroup v2, and v1 can't be followed\n"
			  "Give the path after " CGROUPS_PREFIX " in /proc/PID/cgroup, or use --comm or PIDs%s",
			  path, mount ? "" : "\nMount v2 with: sudo mount -t cgroup2 none FOLDER");
		return NULL;
	}
	if (g_str_has_prefix(path, CGROUPS_PREFIX))
		path += strlen(CGROUPS_PREFIX);
	folder = g_build_filename(mount, path, NULL);
	if (is_on(folder, CGROUP2_SUPER_MAGIC))
		return g_steal_pointer(&folder);
	error_set(err, ERROR_NOT_FOUND, "no such cgroup: %s, here or under %s\n" FIND_CGROUP, path,
		  mount);
	return NULL;
}

static bool set_cgroup(struct device *device, const char *path, const GArray *filters,
		       GError **err)
{
	g_autofree char *folder = find_cgroup(path, err);
	bool accepted;
	int fd;

	if (!folder)
		return false;
	fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0)
		return error_set(err, ERROR_FAILED, "can't open the cgroup %s: %s\n" FIND_CGROUP,
				 folder, g_strerror(errno));
	accepted = device_set_domain(device, fd, filters, err);
	close(fd);
	return accepted;
}

bool domain_set(struct device *device, const struct domain *domain, GError **err)
{
	g_autoptr(GArray) filters = g_array_new(FALSE, FALSE, sizeof(struct coz_filter));

	if (!read_filters(domain, filters, err))
		return false;
	return domain->cgroup ? set_cgroup(device, domain->cgroup, filters, err) :
				device_set_domain(device, COZ_WHOLE_MACHINE, filters, err);
}
