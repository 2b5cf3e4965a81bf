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
#define SIBLING	PARENT "/sibling"
#define LIMIT	G_STRINGIFY(QUOTA_US) " " G_STRINGIFY(QUOTA_PERIOD_US)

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

static bool is_helper(const char *threads, const char *tid)
{
	g_autofree char *path = g_build_filename(threads, tid, "comm", NULL), *name = NULL;

	return g_file_get_contents(path, &name, NULL, NULL) && g_str_equal(name, HELPER_NAME "\n");
}

static void move_helper(pid_t pid)
{
	g_autofree char *threads = g_strdup_printf("/proc/%d/task", pid);

	/* It names itself as it starts. */
	for (;; g_usleep(1000)) {
		g_autoptr(GDir) dir = g_dir_open(threads, 0, NULL);

		if (!dir)
			errx(1, "the program has exited");
		for (const char *tid; (tid = g_dir_read_name(dir));) {
			if (is_helper(threads, tid)) {
				put(SIBLING "/cgroup.threads", tid);
				return;
			}
		}
	}
}

void quota_impose(unsigned int quota, pid_t pid)
{
	g_autofree char *member = g_strdup_printf("%d", pid);

	had_controller = root_has_controller();
	if (g_mkdir_with_parents(OWN, 0755) || g_mkdir_with_parents(SIBLING, 0755))
		err(1, "cannot create the cgroups in %s", PARENT);
	put(OWN "/cgroup.type", "threaded");
	put(SIBLING "/cgroup.type", "threaded");
	put(ROOT "/cgroup.subtree_control", "+cpu");
	put(PARENT "/cgroup.subtree_control", "+cpu");
	put(PARENT "/cpu.max", quota & QUOTA_PARENT ? LIMIT : "max");
	put(OWN "/cpu.max", quota & QUOTA_OWN ? LIMIT : "max");
	put(SIBLING "/cpu.max", quota & QUOTA_SIBLING ? LIMIT : "max");
	put(OWN "/cgroup.procs", member);
	if (quota & (QUOTA_SIBLING | QUOTA_FREE_SIBLING))
		move_helper(pid);
}

void quota_remove(void)
{
	if (rmdir(OWN) || rmdir(SIBLING) || rmdir(PARENT))
		err(1, "cannot remove %s", PARENT);
	if (!had_controller)
		put(ROOT "/cgroup.subtree_control", "-cpu");
}
