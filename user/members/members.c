// SPDX-License-Identifier: GPL-2.0
#include "members/members.h"

#include <fcntl.h>
#include <unistd.h>

#include "kernel/procfs.h"
#include "members/domain.h"
#include "members/roster.h"

static bool attach_domain(struct session *session, GError **err)
{
	g_autoptr(GArray) pids = NULL;
	g_autofree char *roster = NULL;

	/* Most of a machine's programs are idle, but the fixed code may be in any. */
	if (!settings_fix_code(session->settings))
		object_sync_wait_for_samples(session->sync);
	if (!domain_set(session->device, session->settings, err))
		return false;
	if (!session->observer.note)
		return true;
	pids = device_processes(session->device, err);
	if (!pids)
		return false;
	roster = roster_describe(pids);
	session->observer.note(roster, session->observer.data);
	return true;
}

bool targets_add(struct session *session, pid_t pid, GError **err)
{
	g_array_append_val(session->targets, pid);
	return device_add_target(session->device, pid, err);
}

bool targets_attach(struct session *session, const pid_t *pids, size_t nr_pids, GError **err)
{
	if (!nr_pids)
		return attach_domain(session, err);
	for (size_t i = 0; i < nr_pids; i++)
		if (!targets_add(session, pids[i], err))
			return false;
	return true;
}

bool targets_scan(struct session *session, GError **err)
{
	return object_sync_scan(session->sync, err);
}

char **targets_command(const struct session *session)
{
	if (!session->targets->len)
		return g_new0(char *, 1);
	return procfs_command(g_array_index(session->targets, pid_t, 0));
}

char *targets_program(const struct session *session)
{
	g_autofree char *link = g_strdup_printf("/proc/%d/exe",
						g_array_index(session->targets, pid_t, 0));
	int fd = open(link, O_PATH | O_CLOEXEC);
	char *path;

	if (fd < 0)
		return g_strdup("?");
	path = procfs_path_of(fd);
	close(fd);
	return path;
}
