// SPDX-License-Identifier: GPL-2.0
#include "base/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/error.h"

#define MAX_LINKS	40
#define OTHERS_WRITE	0022
#define HANDLE		(O_PATH | O_CLOEXEC)
#define UNFOLLOWED	(HANDLE | O_NOFOLLOW)
#define WRITING		(O_APPEND | O_CLOEXEC | O_NOCTTY)
#define COPY_BYTES	(1 << 30)

/* A path is followed a name at a time. What is judged is held open, so it can't be swapped. */
struct walk {
	GString *rest;
	int folder;
	char *name;
	int handle;		/* of @name in @folder, or -1 */
	struct stat status;	/* of @handle */
	unsigned int links;
	bool below_planted;	/* a directory on the way may be another user's doing */
	bool by_descriptor;	/* @name is a link of /proc */
	const char *refusal;
};

static int refuse(struct walk *walk, const char *reason)
{
	walk->refusal = reason;
	return EACCES;
}

static void replace_fd(int *slot, int fd)
{
	if (*slot >= 0)
		close(*slot);
	*slot = fd;
}

static bool is_ours(uid_t owner)
{
	return !owner || owner == geteuid();
}

/* The kernel's protected_symlinks has a like rule, but may be off, and is only for sticky ones. */
static bool may_be_planted(const struct walk *walk)
{
	const struct stat *status = &walk->status;
	/* A hard link has its target's owner, whoever made it. */
	bool hard_link = !S_ISDIR(status->st_mode) && status->st_nlink > 1;
	struct stat folder;

	if (fstat(walk->folder, &folder))
		return true;
	if (walk->below_planted)
		return hard_link || !is_ours(status->st_uid);
	return (folder.st_mode & OTHERS_WRITE) &&
	       (hard_link || !(is_ours(status->st_uid) || status->st_uid == folder.st_uid));
}

static bool is_on_proc(int fd)
{
	struct statfs system;

	return !fstatfs(fd, &system) && system.f_type == PROC_SUPER_MAGIC;
}

static void drop_slashes(GString *path)
{
	g_string_erase(path, 0, (gssize)strspn(path->str, "/"));
}

static int take_name(struct walk *walk)
{
	size_t length;

	if (walk->rest->str[0] == '/')
		replace_fd(&walk->folder, open("/", HANDLE));
	drop_slashes(walk->rest);
	length = strcspn(walk->rest->str, "/");
	walk->by_descriptor = false;
	g_free(walk->name);
	walk->name = length ? g_strndup(walk->rest->str, length) : g_strdup(".");
	g_string_erase(walk->rest, 0, (gssize)length);

	/* Only a request for a directory sets off an automount. */
	replace_fd(&walk->handle, openat(walk->folder, walk->name, UNFOLLOWED | O_DIRECTORY));
	if (walk->handle < 0)
		walk->handle = openat(walk->folder, walk->name, UNFOLLOWED);
	if (walk->handle < 0 || fstat(walk->handle, &walk->status))
		return errno;
	walk->by_descriptor = S_ISLNK(walk->status.st_mode) && is_on_proc(walk->handle);
	if (!walk->by_descriptor)
		return 0;
	/* Such as /proc/self/fd/1, which only the kernel makes, and only it can follow. */
	replace_fd(&walk->handle, openat(walk->folder, walk->name, HANDLE));
	return walk->handle < 0 || fstat(walk->handle, &walk->status) ? errno : 0;
}

static int follow_link(struct walk *walk)
{
	char target[PATH_MAX];
	ssize_t length = readlinkat(walk->handle, "", target, sizeof(target));

	if (length < 0)
		return errno;
	if (may_be_planted(walk))
		return refuse(walk, "is behind a link that another user may have put there");
	g_string_prepend_len(walk->rest, target, length);
	return ++walk->links > MAX_LINKS ? ELOOP : 0;
}

/* ENOENT with nothing left of the path means that the file can be created. */
static int walk_to_end(struct walk *walk)
{
	for (;;) {
		int cause = take_name(walk);

		if (!cause && S_ISLNK(walk->status.st_mode)) {
			cause = follow_link(walk);
		} else if (!cause && walk->rest->len) {
			walk->below_planted |= may_be_planted(walk);
			replace_fd(&walk->folder, walk->handle);
			walk->handle = -1;
			drop_slashes(walk->rest);
		} else {
			return cause;
		}
		if (cause)
			return cause;
	}
}

/* The current directory may itself be another user's doing. */
static int start_at_root(struct walk *walk)
{
	char here[PATH_MAX];

	if (walk->rest->str[0] == '/')
		return 0;
	if (!getcwd(here, sizeof(here)))
		return errno;
	g_string_prepend(g_string_prepend_c(walk->rest, '/'), here);
	return 0;
}

static int open_existing(struct walk *walk, struct destination *destination)
{
	g_autofree char *pinned = g_strdup_printf("/proc/self/fd/%d", walk->handle);

	destination->type = walk->status.st_mode & S_IFMT;
	destination->had_name = walk->status.st_nlink;
	if (S_ISDIR(destination->type))
		return EISDIR;
	if (S_ISBLK(destination->type))
		return refuse(walk, "is a block device");
	if (may_be_planted(walk))
		return refuse(walk, "is in a shared directory, and may be another user's doing");
	destination->fd = open(pinned, (S_ISREG(destination->type) ? O_RDWR : O_WRONLY) | WRITING);
	return destination->fd < 0 ? errno : 0;
}

static int create(const struct walk *walk, struct destination *destination, mode_t mode)
{
	destination->type = S_IFREG;
	destination->created = true;
	destination->fd = openat(walk->folder, walk->name, O_RDWR | O_CREAT | O_EXCL | WRITING,
				 mode);
	return destination->fd < 0 ? errno : 0;
}

static int open_with_mode(struct destination *destination, const char *path, mode_t mode,
			  const char **refusal)
{
	struct walk walk = { .rest = g_string_new(path), .folder = -1, .handle = -1 };
	int cause = start_at_root(&walk);
	g_autofree char *whole = g_strdup(walk.rest->str);

	cause = cause ?: walk_to_end(&walk);
	*destination = (struct destination){
		.fd = -1,
		.folder = walk.folder,
		.name = walk.name,
		.path = walk.by_descriptor ? NULL : g_steal_pointer(&whole),
	};
	if (!cause)
		cause = open_existing(&walk, destination);
	else if (cause == ENOENT && walk.name && !walk.rest->len)
		cause = create(&walk, destination, mode);
	*refusal = walk.refusal;
	replace_fd(&walk.handle, -1);
	g_string_free(walk.rest, TRUE);
	if (cause)
		destination_close(destination);
	return cause;
}

int destination_open(struct destination *destination, const char *path, const char **refusal)
{
	return open_with_mode(destination, path, DEFFILEMODE, refusal);
}

void destination_adopt(struct destination *destination, int fd)
{
	struct stat status = { 0 };

	fstat(fd, &status);
	*destination = (struct destination){
		.fd = fd, .type = status.st_mode & S_IFMT, .folder = -1, .had_name = status.st_nlink,
	};
}

int destination_reopen(const struct destination *destination)
{
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", destination->fd);

	return S_ISREG(destination->type) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

/* Whether @path, from @folder, surely leads to another file than @fd's, or to none. */
static bool leads_elsewhere(int folder, const char *path, int fd)
{
	struct stat named, opened;

	if (fstatat(folder, path, &named, 0))
		return errno == ENOENT || errno == ENOTDIR;
	return fstat(fd, &opened) || named.st_dev != opened.st_dev || named.st_ino != opened.st_ino;
}

static bool is_lost(const struct destination *destination)
{
	struct stat status;

	if (!S_ISREG(destination->type))
		return false;
	if (destination->path)
		return leads_elsewhere(AT_FDCWD, destination->path, destination->fd);
	return destination->had_name && !fstat(destination->fd, &status) && !status.st_nlink;
}

/* Returns 0 or an errno. */
static int copy_whole(int from, const char *path, mode_t mode)
{
	struct destination copy;
	const char *refusal;
	int cause = open_with_mode(&copy, path, mode, &refusal);
	off_t offset = 0;
	ssize_t count;

	if (cause)
		return cause;
	if (!copy.created) {
		destination_close(&copy);
		return EEXIST;
	}
	/* sendfile() refuses to append. */
	fcntl(copy.fd, F_SETFL, 0);
	while ((count = sendfile(copy.fd, from, &offset, COPY_BYTES)) > 0)
		continue;
	if (count < 0) {
		cause = errno;
		destination_remove(&copy);
	}
	return destination_close(&copy) ?: cause;
}

/* Beside the old path, or else where only we can read it. Returns the new path, or sets *@cause. */
static char *rescue(const struct destination *destination, int *cause)
{
	g_autofree char *suffix = g_strdup_printf(".saved-%08x", g_random_int());
	g_autofree char *beside = g_strconcat(destination->path ?: "", suffix, NULL);
	g_autofree char *apart = g_strconcat(g_get_tmp_dir(), "/coz", suffix, NULL);
	struct stat status;
	char *path = NULL;
	int from = destination->path ? fcntl(destination->fd, F_DUPFD_CLOEXEC, 0) :
				       destination_reopen(destination);

	*cause = from < 0 ? errno : 0;
	if (*cause)
		return NULL;
	if (destination->path && !fstat(from, &status) &&
	    !copy_whole(from, beside, status.st_mode & DEFFILEMODE)) {
		path = g_steal_pointer(&beside);
	} else {
		*cause = copy_whole(from, apart, 0600);
		path = *cause ? NULL : g_steal_pointer(&apart);
	}
	close(from);
	return path;
}

bool destination_check(const struct destination *destination, const char *what, GError **err)
{
	const char *fate = "was deleted, moved or replaced while it was being written";
	g_autofree char *copy = NULL;
	int cause;

	if (!is_lost(destination))
		return true;
	copy = rescue(destination, &cause);
	if (copy)
		return error_set(err, ERROR_FAILED, "%s %s\nAll that it held is saved in %s", what,
				 fate, copy);
	return error_set(err, ERROR_FAILED, "%s %s, and no copy can be saved: %s\nRecord it again.",
			 what, fate, g_strerror(cause));
}

int destination_remove(const struct destination *destination)
{
	if (leads_elsewhere(destination->folder, destination->name, destination->fd))
		return 0;
	return unlinkat(destination->folder, destination->name, 0) && errno != ENOENT ? errno : 0;
}

int destination_close(struct destination *destination)
{
	int cause = destination->fd >= 0 && close(destination->fd) ? errno : 0;

	destination->fd = -1;
	replace_fd(&destination->folder, -1);
	g_clear_pointer(&destination->name, g_free);
	g_clear_pointer(&destination->path, g_free);
	return cause;
}
