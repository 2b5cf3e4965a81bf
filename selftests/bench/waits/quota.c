// SPDX-License-Identifier: GPL-2.0
#include "quota.h"

#include <err.h>
#include <glib.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define ROOT	"/sys/fs/cgroup"
#define PARENT	ROOT "/coz-waits"
#define OWN	PARENT "/member"

static bool had_controller;

static void put(const char *path, const char *text)
{
	FILE *file = fopen(path, "we");

	if (!file || fputs(text, file) < 0 || fclose(file))
		err(1, "cannot write '%s' to %s", text, path);
}

static bool root_has_controller(void)
{
	g_autofree char *list = NULL;

	return g_file_get_contents(ROOT "/cgroup.subtree_control", &list, NULL, NULL) &&
	       g_regex_match_simple("\\bcpu\\b", list, 0, 0);
}

void quota_impose(enum quota quota, pid_t pid)
{
	g_autofree char *member = g_strdup_printf("%d", pid);

	had_controller = root_has_controller();
	if (g_mkdir_with_parents(OWN, 0755))
		err(1, "cannot create %s", OWN);
	put(ROOT "/cgroup.subtree_control", "+cpu");
	put(PARENT "/cgroup.subtree_control", "+cpu");
	put(quota == QUOTA_PARENT ? PARENT "/cpu.max" : OWN "/cpu.max",
	    G_STRINGIFY(QUOTA_US) " " G_STRINGIFY(QUOTA_PERIOD_US));
	put(OWN "/cgroup.procs", member);
}

void quota_remove(void)
{
	if (rmdir(OWN) || rmdir(PARENT))
		err(1, "cannot remove %s", PARENT);
	if (!had_controller)
		put(ROOT "/cgroup.subtree_control", "-cpu");
}
