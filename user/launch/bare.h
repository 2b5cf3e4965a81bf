/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Strings and files for code that runs inside other programs. There, libc's functions may be a
 * sanitizer's or another preloaded library's, which would be called before they are ready.
 */
#ifndef LAUNCH_BARE_H
#define LAUNCH_BARE_H

#include <fcntl.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* What follows @prefix in @text; NULL if it doesn't begin so. */
static inline const char *bare_after(const char *text, const char *prefix)
{
	while (*prefix)
		if (*text++ != *prefix++)
			return NULL;
	return text;
}

static inline bool bare_contains(const char *text, const char *part)
{
	for (; *text; text++)
		if (bare_after(text, part))
			return true;
	return false;
}

/* Adds @text to the string in @buffer. Returns false if it had to be cut short. */
static inline bool bare_append(char *buffer, size_t size, const char *text)
{
	size_t length = 0;

	while (buffer[length])
		length++;
	while (*text && length + 1 < size)
		buffer[length++] = *text++;
	buffer[length] = '\0';
	return !*text;
}

static inline int bare_open(const char *path, int flags)
{
	return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
}

static inline void bare_close(int fd)
{
	syscall(SYS_close, fd);
}

static inline ssize_t bare_read(int fd, void *buffer, size_t size, size_t offset)
{
	return syscall(SYS_pread64, fd, buffer, size, offset);
}

static inline bool bare_stat(const char *path, struct stat *file)
{
	return !syscall(SYS_newfstatat, AT_FDCWD, path, file, 0);
}

#endif
