// SPDX-License-Identifier: GPL-2.0
#include "symbols/root.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

/* The kernel gives up on ".." if anything on the machine is renamed or mounted meanwhile. */
#define LOOKUP_TRIES 32

struct root {
	int fd;
	unsigned int users;
	char *identity;
	char *prefix;		/* its path as /proc shows it: "/" but for a chroot */
};

/* By identity, so that a thousand objects cost one descriptor. */
static GHashTable *roots;
static GMutex roots_lock;

static char *link_to(int fd)
{
	return g_strdup_printf("/proc/self/fd/%d", fd);
}

/* The mount counts: another namespace may have other things mounted below the same directory. */
static char *identify(int fd)
{
	struct statx status;

	if (statx(fd, "", AT_EMPTY_PATH, STATX_INO | STATX_MNT_ID, &status))
		return NULL;
	return g_strdup_printf("%llu:%u:%u:%llu", status.stx_mnt_id, status.stx_dev_major,
			       status.stx_dev_minor, status.stx_ino);
}

struct root *root_get(const char *directory)
{
	int fd = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
	g_autofree char *identity = fd < 0 ? NULL : identify(fd);
	struct root *root;

	g_mutex_lock(&roots_lock);
	if (!roots)
		roots = g_hash_table_new(g_str_hash, g_str_equal);
	root = identity ? g_hash_table_lookup(roots, identity) : NULL;
	if (identity && !root) {
		root = g_new(struct root, 1);
		*root = (struct root){ fd, 0, g_strdup(identity), root_path_of(NULL, fd) };
		g_hash_table_insert(roots, root->identity, root);
	} else if (fd >= 0) {
		close(fd);
	}
	if (root)
		root->users++;
	g_mutex_unlock(&roots_lock);
	return root;
}

void root_put(struct root *root)
{
	g_mutex_lock(&roots_lock);
	if (root && !--root->users) {
		g_hash_table_remove(roots, root->identity);
		close(root->fd);
		g_free(root->identity);
		g_free(root->prefix);
		g_free(root);
	}
	g_mutex_unlock(&roots_lock);
}

/* Opening a FIFO waits, and opening a device can have effects. O_PATH does neither. */
static int look_up(const struct root *root, const char *path)
{
	struct open_how how = {
		.flags = O_PATH | O_CLOEXEC,
		.resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS,
	};
	int handle, tries = LOOKUP_TRIES;

	if (!root)
		return open(path, O_PATH | O_CLOEXEC);
	do {
		handle = (int)syscall(SYS_openat2, root->fd, path, &how, sizeof(how));
	} while (handle < 0 && errno == EAGAIN && --tries);
	return handle;
}

/* The kernel's own files pass for regular, but reading one, such as /proc/kmsg, has effects. */
static bool is_regular(int handle)
{
	struct statfs system;
	struct stat status;

	return !fstat(handle, &status) && S_ISREG(status.st_mode) && !fstatfs(handle, &system) &&
	       system.f_type != PROC_SUPER_MAGIC && system.f_type != SYSFS_MAGIC &&
	       system.f_type != DEBUGFS_MAGIC && system.f_type != TRACEFS_MAGIC;
}

int root_open_file(const struct root *root, const char *path, const char **fault)
{
	int handle = look_up(root, path), fd = -1;
	g_autofree char *pinned = NULL;

	*fault = NULL;
	if (handle < 0) {
		if (errno != ENOENT && errno != ENOTDIR && errno != EACCES)
			*fault = g_strerror(errno);
		return -1;
	}
	pinned = link_to(handle);
	if (is_regular(handle)) {
		fd = open(pinned, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
		if (fd < 0)
			*fault = g_strerror(errno);
	} else {
		*fault = "it is not a regular file";
	}
	close(handle);
	return fd;
}

int root_open_folder(const struct root *root, const char *path)
{
	g_autofree char *inside = g_strconcat(path, "/.", NULL);

	return look_up(root, inside);
}

bool root_has_file(const struct root *root, const char *path, int fd)
{
	int handle = look_up(root, path);
	struct stat found, wanted;
	bool same;

	if (handle < 0)
		return false;
	same = !fstat(handle, &found) && !fstat(fd, &wanted) && found.st_dev == wanted.st_dev &&
	       found.st_ino == wanted.st_ino;
	close(handle);
	return same;
}

const char *root_inner_path(const struct root *root, const char *path)
{
	size_t length = root && g_str_has_prefix(path, root->prefix) ? strlen(root->prefix) : 0;

	return path[length] == '/' ? path + length : path;
}

char *root_path_of(const struct root *root, int fd)
{
	g_autofree char *link = link_to(fd);
	g_autofree char *path = g_file_read_link(link, NULL);

	return g_strdup(path ? root_inner_path(root, path) : "/");
}
