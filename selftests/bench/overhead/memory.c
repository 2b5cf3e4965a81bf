// SPDX-License-Identifier: GPL-2.0
#include "memory.h"

#include "../accuracy/profiles.h"

#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static unsigned long anonymous_kib(GPid agent, int errors)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/status", agent);
	g_autofree char *status = NULL;
	unsigned long kib;

	if (g_file_get_contents(path, &status, NULL, NULL) &&
	    sscanf(strstr(status, "RssAnon:") ?: "", "RssAnon: %lu", &kib) == 1)
		return kib;
	process_expect_success(agent, errors);
	errx(1, "cozctl ended before its memory was read");
}

struct memory memory_measure(const struct process *target, double seconds)
{
	g_autofree char *folder = profiles_folder(NULL);
	g_autofree char *profile = profiles_new(folder, "memory", "jsonl");
	g_autofree char *pid = g_strdup_printf("%d", target->pid);
	g_autofree char *duration = g_strdup_printf("%.2f", (MEMORY_LATE + 1) * seconds);
	struct memory memory;
	int errors;
	GPid agent = process_spawn(WORDS("cozctl", "attach", pid, "-p", "progress", "-d", duration,
					 "-o", profile), NULL, &errors);

	g_usleep(seconds * G_USEC_PER_SEC);
	memory.early_kib = anonymous_kib(agent, errors);
	g_usleep((MEMORY_LATE - 1) * seconds * G_USEC_PER_SEC);
	memory.late_kib = anonymous_kib(agent, errors);
	kill(agent, SIGTERM);
	process_expect_success(agent, errors);
	unlink(profile);
	rmdir(folder);
	return memory;
}
