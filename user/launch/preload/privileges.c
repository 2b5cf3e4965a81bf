// SPDX-License-Identifier: GPL-2.0
#include "launch/preload/privileges.h"

#include <linux/prctl.h>

#include "launch/bare.h"

#define SUMMARY_SIZE 512

static char first_summary[SUMMARY_SIZE];
static long first_secure_bits;

static bool is_about_privileges(const char *line)
{
	return bare_after(line, "Uid:") || bare_after(line, "Gid:") || bare_after(line, "Cap") ||
	       bare_after(line, "Seccomp");
}

/* It makes only calls that the loader makes too, since a new seccomp filter may punish others. */
static bool summarize(char summary[SUMMARY_SIZE])
{
	int fd = bare_open("/proc/thread-self/status", O_RDONLY);
	char block[512], line[64];
	size_t length = 0;
	long size;

	*summary = '\0';
	if (fd < 0)
		return false;
	while ((size = syscall(SYS_read, fd, block, sizeof(block))) > 0) {
		for (long i = 0; i < size; i++) {
			if (length + 1 < sizeof(line))
				line[length++] = block[i];
			if (block[i] != '\n')
				continue;
			line[length] = '\0';
			length = 0;
			if (is_about_privileges(line))
				bare_append(summary, SUMMARY_SIZE, line);
		}
	}
	bare_close(fd);
	return !size;
}

static long secure_bits(void)
{
	return syscall(SYS_prctl, PR_GET_SECUREBITS, 0L, 0L, 0L, 0L);
}

void privileges_remember(void)
{
	summarize(first_summary);
	first_secure_bits = secure_bits();
}

bool privileges_are_unchanged(void)
{
	char summary[SUMMARY_SIZE];
	const char *rest = summarize(summary) ? bare_after(summary, first_summary) : NULL;

	return rest && !*rest && secure_bits() == first_secure_bits;
}
