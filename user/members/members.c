// SPDX-License-Identifier: GPL-2.0
#include "members/members.h"

#include <fcntl.h>
#include <unistd.h>

#include "kernel/procfs.h"
#include "members/roster.h"
#include "model/target.h"
#include "symbols/nearest.h"

struct members {
	struct device *device;
	GArray *named;
};

struct members *members_new(struct device *device)
{
	struct members *members = g_new(struct members, 1);

	*members = (struct members){ device, g_array_new(FALSE, FALSE, sizeof(pid_t)) };
	return members;
}

void members_free(struct members *members)
{
	g_array_unref(members->named);
	g_free(members);
}

bool members_add(struct members *members, pid_t pid, GError **err)
{
	g_array_append_val(members->named, pid);
	return device_add_target(members->device, pid, err);
}

bool members_set_domain(struct members *members, const struct domain *domain,
			const struct messages *messages, GError **err)
{
	g_autoptr(GArray) pids = NULL;
	g_autofree char *roster = NULL;

	if (!domain_set(members->device, domain, err))
		return false;
	if (!messages_want_notes(messages))
		return true;
	pids = device_processes(members->device, err);
	if (!pids)
		return false;
	roster = roster_describe(pids);
	messages_note(messages, "%s", roster);
	return true;
}

const GArray *members_named(const struct members *members)
{
	return members->named;
}

bool members_find_name(const struct members *members, const char *pattern, GError **err)
{
	g_autoptr(GArray) pids = device_processes(members->device, err);
	struct nearest nearest = { 0 };
	g_autofree char *list = NULL;
	bool found = false;

	if (!pids)
		return false;
	for (unsigned int i = 0; i < pids->len && !found; i++) {
		g_autofree char *name = procfs_name(g_array_index(pids, pid_t, i));

		found = target_matches_process(pattern, name);
		nearest_offer(&nearest, name, nearest_distance(pattern, name));
	}
	list = nearest_finish(&nearest);
	return found || error_set(err, ERROR_NOT_FOUND, "No profiled process is named '%s'. %s%s",
				  pattern, *list ? "The nearest are:" : "None is running.", list);
}

char **members_command(const struct members *members)
{
	if (!members->named->len)
		return g_new0(char *, 1);
	return procfs_command(g_array_index(members->named, pid_t, 0));
}

char *members_program(const struct members *members)
{
	g_autofree char *link = g_strdup_printf("/proc/%d/exe",
						g_array_index(members->named, pid_t, 0));
	int fd = open(link, O_PATH | O_CLOEXEC);
	char *path;

	if (fd < 0)
		return g_strdup("?");
	path = procfs_path_of(fd);
	close(fd);
	return path;
}
