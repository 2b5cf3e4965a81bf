// SPDX-License-Identifier: GPL-2.0
#include "objects/jit_files.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include "symbols/root.h"

/* Start times are rounded, and the clock may have been set since. */
#define AGE_SLACK_SECONDS	2
#define MAX_SCRIPT_BYTES	(16 << 20)
#define MAX_ALL_SCRIPT_BYTES	(128 << 20)

static void close_fd(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

static int open_folder(pid_t pid, const char *path, bool is_from_proc)
{
	g_autofree char *directory = procfs_root(pid);
	struct root *root = root_get(directory);
	int fd = root ? root_open_folder(root, is_from_proc ? root_inner_path(root, path) : path) : -1;

	root_put(root);
	return fd;
}

bool jit_files_init(struct jit_files *files, pid_t pid)
{
	*files = (struct jit_files){
		.pid = pid, .tmp_fd = -1, .map_fd = -1, .dump_fd = -1, .dump_folder_fd = -1
	};
	return procfs_status(pid, &files->status);
}

void jit_files_close(struct jit_files *files)
{
	close_fd(&files->tmp_fd);
	close_fd(&files->map_fd);
	close_fd(&files->dump_fd);
	close_fd(&files->dump_folder_fd);
	g_free(files->dump_name);
}

static char *map_name(const struct jit_files *files)
{
	return g_strdup_printf("perf-%d.map", files->status.inner_pid);
}

bool jit_files_follow_process(struct jit_files *files)
{
	struct process_status status;

	if (!procfs_status(files->pid, &status) || status.start_ticks != files->status.start_ticks)
		return false;
	files->status = status;
	return true;
}

static bool is_own(const struct jit_files *files, const struct stat *status)
{
	return status->st_uid == files->status.uid || status->st_uid == files->status.first_uid;
}

static bool is_stale(const struct jit_files *files, const struct stat *status)
{
	return status->st_mtime + AGE_SLACK_SECONDS < files->status.started_at;
}

static const char *judge_map(struct jit_files *files, const struct stat *status)
{
	if (!S_ISREG(status->st_mode))
		return "it is not a regular file";
	if (status->st_uid && !is_own(files, status))
		return "it belongs to another user";
	files->map_is_stale = is_stale(files, status);
	return files->map_is_stale ? "it is older than the process" : NULL;
}

void jit_files_find_map(struct jit_files *files)
{
	g_autofree char *name = map_name(files), *pinned = NULL;
	struct stat status;
	int handle;

	close_fd(&files->map_fd);
	files->map_fault = NULL;
	files->map_is_stale = false;
	/* A server may have given up its privileges, or entered its container, since it was met. */
	handle = jit_files_follow_process(files) ? open_folder(files->pid, "/tmp", false) : -1;
	if (handle >= 0) {
		close_fd(&files->tmp_fd);
		files->tmp_fd = handle;
	}
	handle = openat(files->tmp_fd, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	if (handle < 0)
		return;
	pinned = g_strdup_printf("/proc/self/fd/%d", handle);
	files->map_fault = fstat(handle, &status) ? "it can't be read" : judge_map(files, &status);
	if (!files->map_fault)
		files->map_fd = root_open_file(NULL, pinned, &files->map_fault);
	close(handle);
}

/* A child has its parent's mapping, so the number in the name counts. */
void jit_files_find_dump(struct jit_files *files, const GArray *regions)
{
	g_autofree char *ending = g_strdup_printf("/jit-%d.dump", files->status.inner_pid);

	for (unsigned int i = 0; i < regions->len && files->dump_fd < 0; i++) {
		const struct region *region = &g_array_index(regions, struct region, i);
		g_autofree char *link = NULL, *folder = NULL;
		const char *fault;

		if (!region->inode || !g_str_has_suffix(region->path, ending))
			continue;
		link = region_link(files->pid, region);
		files->dump_fd = root_open_file(NULL, link, &fault);
		if (files->dump_fd < 0)
			continue;
		folder = g_path_get_dirname(region->path);
		files->dump_folder_fd = open_folder(files->pid, folder, true);
		files->dump_name = g_strdup(ending + 1);
	}
}

char *jit_files_read_script(const char *path, void *data)
{
	struct jit_files *files = data;
	g_autofree char *directory = procfs_root(files->pid), *text = NULL;
	struct root *root = path[0] == '/' ? root_get(directory) : NULL;
	const char *fault;
	int fd = root ? root_open_file(root, path, &fault) : -1;
	struct stat status;

	root_put(root);
	if (fd >= 0 && !fstat(fd, &status) && status.st_size <= MAX_SCRIPT_BYTES &&
	    files->script_bytes < MAX_ALL_SCRIPT_BYTES &&
	    status.st_mtime <= files->status.started_at + AGE_SLACK_SECONDS) {
		files->script_bytes += (size_t)status.st_size;
		text = g_malloc0((size_t)status.st_size + 1);
		if (read(fd, text, (size_t)status.st_size) != status.st_size)
			text[0] = '\0';
	}
	close_fd(&fd);
	return g_steal_pointer(&text);
}

static bool delete_if_open(const struct jit_files *files, int folder_fd, const char *name, int fd)
{
	struct stat named, open;

	return fd >= 0 && !fstatat(folder_fd, name, &named, AT_SYMLINK_NOFOLLOW) &&
	       !fstat(fd, &open) && named.st_dev == open.st_dev && named.st_ino == open.st_ino &&
	       is_own(files, &open) && !unlinkat(folder_fd, name, 0);
}

void jit_files_delete_map(const struct jit_files *files)
{
	g_autofree char *name = map_name(files);

	delete_if_open(files, files->tmp_fd, name, files->map_fd);
}

void jit_files_delete_dump(const struct jit_files *files, bool with_log)
{
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", files->dump_folder_fd);
	g_autofree char *log = g_strdup_printf("isolate-0x*-%d-v8.log", files->status.inner_pid);
	g_autoptr(GDir) folder = NULL;
	const char *name;

	if (!delete_if_open(files, files->dump_folder_fd, files->dump_name, files->dump_fd) || !with_log)
		return;
	folder = g_dir_open(path, 0, NULL);
	while (folder && (name = g_dir_read_name(folder))) {
		struct stat status;

		if (!fnmatch(log, name, 0) &&
		    !fstatat(files->dump_folder_fd, name, &status, AT_SYMLINK_NOFOLLOW) &&
		    is_own(files, &status) && !is_stale(files, &status))
			unlinkat(files->dump_folder_fd, name, 0);
	}
}
