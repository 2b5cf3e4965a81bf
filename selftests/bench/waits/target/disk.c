// SPDX-License-Identifier: GPL-2.0
/* Waits for a disk. Each thread has a file of its own on each of the two. */
#include "operations.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE	4096
#define PAGES	64

static __thread struct file {
	int fd;
	char *map;
	unsigned int turn;
} slow, fast;

static char zeros[PAGES * PAGE] __attribute__((aligned(PAGE)));

static void create_file(struct file *file, const char *folder, int flags)
{
	char path[64];

	snprintf(path, sizeof(path), "%s/waits-%d", folder, gettid());
	file->fd = open(path, O_RDWR | O_CREAT | O_TRUNC | flags, 0600);
	if (file->fd < 0)
		err(1, "cannot create %s; see waits-target --help", path);
	MUST(write(file->fd, zeros, sizeof(zeros)) == sizeof(zeros) && !fsync(file->fd));
	MUST(!posix_fadvise(file->fd, 0, 0, POSIX_FADV_DONTNEED));
	file->map = mmap(NULL, sizeof(zeros), PROT_READ, MAP_SHARED, file->fd, 0);
	/* So that a fault reads one page, and not those around it. */
	MUST(file->map != MAP_FAILED && !madvise(file->map, sizeof(zeros), MADV_RANDOM));
}

static void create_files(int flags)
{
	create_file(&slow, SLOW_DISK, flags);
	if (row->change == CHANGE_DISK)
		create_file(&fast, FAST_DISK, flags);
}

void set_up_cached_file(void)
{
	create_files(0);
}

void set_up_direct_file(void)
{
	create_files(O_DIRECT);
}

static struct file *current_file(void)
{
	return is_changed(CHANGE_DISK) ? &fast : &slow;
}

/* The write changes the file's time, so the fsync waits for the data and then for the journal. */
void do_fsync(void)
{
	int fd = current_file()->fd;

	for (int left = repeats(); left; left--)
		NAMED_LINE(fsync_line, MUST(pwrite(fd, zeros, PAGE, 0) == PAGE && !fsync(fd)));
}

void do_read(void)
{
	char page[PAGE] __attribute__((aligned(PAGE)));
	int fd = current_file()->fd;

	for (int left = repeats(); left; left--)
		NAMED_LINE(read_line, MUST(pread(fd, page, PAGE, 0) == PAGE));
}

/* The page that was used longest ago: a newer one may be held by another CPU's list. */
static __attribute__((noipa)) char *evict_page(struct file *file)
{
	off_t offset = file->turn++ % PAGES * PAGE;

	MUST(!madvise(file->map + offset, PAGE, MADV_DONTNEED));
	MUST(!posix_fadvise(file->fd, offset, PAGE, POSIX_FADV_DONTNEED));
	return file->map + offset;
}

void do_fault(void)
{
	struct file *file = current_file();

	for (int left = repeats(); left; left--)
		NAMED_LINE(fault_line, asm volatile("" : : "r"(*evict_page(file))));
}
