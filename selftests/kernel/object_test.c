// SPDX-License-Identifier: GPL-2.0
/* The numbering of files, opening them again, and letting go of them. */
#include <fcntl.h>
#include <kselftest_harness.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "code.h"
#include "rings.h"
#include "session.h"
#include "support.h"

static int try_add_object(int session, int fd)
{
	struct coz_object object = { .fd = fd };

	return try_ioctl(session, COZ_IOC_ADD_OBJECT, &object);
}

static int try_open_object(int session, uint32_t id)
{
	struct coz_object object = { .id = id };

	return try_ioctl(session, COZ_IOC_OPEN_OBJECT, &object);
}

static bool object_is(int session, uint32_t id, const char *path)
{
	int fd = session_open_object(session, id);
	struct stat object, file;

	REQUIRE(fstat(fd, &object) == 0 && stat(path, &file) == 0);
	close(fd);
	return object.st_dev == file.st_dev && object.st_ino == file.st_ino;
}

TEST(a_file_that_keeps_changing_cannot_fill_the_table)
{
	int session = session_open(), fd = memfd_create("growing", 0);

	for (uint32_t id = 1; id <= COZ_MAX_VERSIONS; id++) {
		EXPECT_EQ(id, session_add_object(session, fd));
		ASSERT_EQ(1, write(fd, "", 1));
	}
	EXPECT_EQ(ENOSPC, try_add_object(session, fd));
	EXPECT_EQ(COZ_MAX_VERSIONS + 1, session_add_program(session));
}

TEST(a_file_has_one_number_under_any_name)
{
	int session = session_open();

	EXPECT_EQ(1, session_add_object(session, open("name", O_RDWR | O_CREAT, 0600)));
	EXPECT_EQ(2, session_add_program(session));
	ASSERT_EQ(0, rename("name", "new name"));
	EXPECT_EQ(1, session_add_object(session, open("new name", O_RDONLY)));
	EXPECT_EQ(2, session_add_program(session));
	EXPECT_EQ(2, session_status(session).objects);
	EXPECT_EQ(1, session_add_program(session_open()));
}

TEST(a_deleted_file_opens_read_only_from_its_start)
{
	int session = session_open(), fd = open("/dev/shm", O_RDWR | O_TMPFILE, 0600);
	char text[8] = "";
	uint32_t id;

	ASSERT_EQ(4, write(fd, "code", 4));
	id = session_add_object(session, fd);
	close(fd);
	for (int i = 0; i < 2; i++) {
		fd = session_open_object(session, id);
		EXPECT_EQ(4, read(fd, text, sizeof(text)));
		EXPECT_STREQ("code", text);
		EXPECT_EQ(O_RDONLY, fcntl(fd, F_GETFL) & O_ACCMODE);
		EXPECT_EQ(FD_CLOEXEC, fcntl(fd, F_GETFD));
	}
}

static bool has_object(int session, const char *path)
{
	for (uint32_t id = session_status(session).objects; id > 0; id--)
		if (object_is(session, id, path))
			return true;
	return false;
}

TEST(a_sampled_file_opens_after_its_process_has_exited)
{
	struct worker *worker = worker_new();
	int session = session_open_on(worker);

	worker_start(worker, job_exec_busy_shell, 0);
	ASSERT_TRUE(EVENTUALLY(has_object(session, "/bin/sh")));
	worker_kill(worker);
	EXPECT_TRUE(has_object(session, "/bin/sh"));
}

TEST(only_regular_files_open_for_reading_are_taken)
{
	int session = session_open();

	EXPECT_EQ(EBADF, try_add_object(session, -1));
	EXPECT_NE(0, try_add_object(session, open("/proc/self/exe", O_PATH)));
	EXPECT_NE(0, try_add_object(session, open("write only", O_WRONLY | O_CREAT, 0600)));
	EXPECT_EQ(EINVAL, try_add_object(session, open(".", O_RDONLY)));
	EXPECT_EQ(EINVAL, try_add_object(session, open("/dev/null", O_RDONLY)));
	EXPECT_EQ(EINVAL, try_add_object(session, session));
	EXPECT_EQ(0, session_status(session).objects);
}

TEST(unknown_numbers_do_not_open)
{
	int session = session_open();
	uint32_t id = session_add_program(session);

	EXPECT_EQ(ENOENT, try_open_object(session, 0));
	EXPECT_EQ(ENOENT, try_open_object(session, id + 1));
	EXPECT_EQ(ENOENT, try_open_object(session, UINT32_MAX));
}

static int try_release(int session, uint32_t id, uint32_t flags)
{
	return try_ioctl(session, COZ_IOC_RELEASE_OBJECT,
			 &(struct coz_object){ .id = id, .flags = flags });
}

/* -1 unless it is idle. */
static int idle_flags(int session, uint32_t id)
{
	struct coz_idle_object idle[8];
	struct coz_idle_objects list = { .objects = (uintptr_t)idle, .room = 8 };

	REQUIRE(try_ioctl(session, COZ_IOC_IDLE_OBJECTS, &list) == 0 && list.count <= list.room);
	for (uint32_t i = 0; i < list.count; i++)
		if (idle[i].id == id)
			return idle[i].flags;
	return -1;
}

#define LOOP_PATH	"disk/loop"
#define LOOP_TURNS	(1 << 20)

/* Runs the file's code while it has the file locked, and then leaves it alone. */
static long job_run_locked(long unused __attribute__((unused)))
{
	int fd = open(LOOP_PATH, O_RDONLY);
	void (*loop)(long turns);

	loop = mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
	REQUIRE(loop != MAP_FAILED && !flock(fd, LOCK_EX));
	loop(kernel_slowness() * LOOP_TURNS);
	return munmap(loop, 1) || close(fd);
}

FIXTURE(sampled) {
	struct worker *worker;
	struct rings rings;
	int session;
	uint32_t id;
};

/* The object at the start of which a new child is sampled, which has no mapping cached. */
static uint32_t sample_loop(struct worker *worker, const struct rings *rings)
{
	union sample sample;
	uint32_t id = 0;

	REQUIRE(worker_call(worker_new_child(worker), job_run_locked, 0) == 0);
	while (rings_next(rings, &sample))
		if (COZ_PLACE_OFFSET(user_frame(&sample)) < 8)
			id = COZ_PLACE_OBJECT(user_frame(&sample)) ?: id;
	return id;
}

FIXTURE_SETUP(sampled)
{
	/* 1: dec %rdi; jnz 1b; ret */
	static const char loop[] = "\x48\xff\xcf\x75\xfb\xc3";
	int fd;

	mkdir("disk", 0700);
	ASSERT_EQ(0, mount("disk", "disk", "tmpfs", 0, NULL));
	fd = open(LOOP_PATH, O_WRONLY | O_CREAT, 0700);
	ASSERT_EQ(sizeof(loop), write(fd, loop, sizeof(loop)));
	close(fd);
	self->worker = worker_new();
	self->session = session_open_on(self->worker);
	self->rings = rings_map(self->session);
	self->id = sample_loop(self->worker, &self->rings);
	ASSERT_NE(0, self->id);
}

FIXTURE_TEARDOWN(sampled)
{
	umount2("disk", MNT_DETACH);
}

TEST_F(sampled, a_lock_goes_with_the_member_that_had_it)
{
	EXPECT_EQ(0, flock(open(LOOP_PATH, O_RDONLY), LOCK_EX | LOCK_NB));
	EXPECT_TRUE(object_is(self->session, self->id, LOOP_PATH));
}

static bool disk_is_empty(void)
{
	struct statfs disk;

	return !statfs("disk", &disk) && disk.f_bfree == disk.f_blocks;
}

TEST_F(sampled, a_deleted_file_goes_though_the_agent_does_nothing)
{
	ASSERT_EQ(0, unlink(LOOP_PATH));
	EXPECT_EQ(COZ_OBJECT_GONE, idle_flags(self->session, self->id));
	EXPECT_TRUE(EVENTUALLY(disk_is_empty()));
	EXPECT_EQ(ESTALE, try_open_object(self->session, self->id));
}

TEST_F(sampled, a_released_file_keeps_its_number_and_is_not_held_again)
{
	EXPECT_EQ(0, idle_flags(self->session, self->id));
	ASSERT_EQ(0, try_release(self->session, self->id, 0));
	EXPECT_EQ(-1, idle_flags(self->session, self->id));
	EXPECT_EQ(ESTALE, try_add_probe(self->session, COZ_PLACE(self->id, 0), 0));
	EXPECT_EQ(self->id, sample_loop(self->worker, &self->rings));
	EXPECT_EQ(0, umount("disk"));
}

TEST_F(sampled, a_forgotten_file_loses_its_number_and_its_probes)
{
	ASSERT_EQ(0, try_add_probe(self->session, COZ_PLACE(self->id, 0), 0));
	EXPECT_EQ(COZ_OBJECT_PROBED, idle_flags(self->session, self->id));
	EXPECT_EQ(EBUSY, try_release(self->session, self->id, 0));
	ASSERT_EQ(0, try_release(self->session, self->id, COZ_OBJECT_FORGET));
	EXPECT_EQ(ENOENT, try_open_object(self->session, self->id));
	EXPECT_GT(sample_loop(self->worker, &self->rings), self->id);
	EXPECT_EQ(0, session_visits(self->session, 0));
}

TEST_F(sampled, a_file_that_was_written_over_is_not_read_for_the_old_one)
{
	ASSERT_EQ(0, truncate(LOOP_PATH, 1));
	EXPECT_EQ(COZ_OBJECT_GONE, idle_flags(self->session, self->id));
	EXPECT_EQ(ESTALE, try_open_object(self->session, self->id));
}

TEST_F(sampled, a_mapped_file_is_idle_once_its_mount_has_gone)
{
	ASSERT_NE(MAP_FAILED, mmap(NULL, 1, PROT_READ, MAP_PRIVATE, open(LOOP_PATH, O_RDONLY), 0));
	EXPECT_EQ(-1, idle_flags(self->session, self->id));
	ASSERT_EQ(0, umount2("disk", MNT_DETACH));
	EXPECT_EQ(0, idle_flags(self->session, self->id));
}

TEST(a_mapped_file_is_not_idle_and_cannot_be_forgotten)
{
	int session = session_open();
	uint32_t id = session_add_program(session);

	EXPECT_EQ(-1, idle_flags(session, id));
	EXPECT_EQ(EBUSY, try_release(session, id, COZ_OBJECT_FORGET));
	EXPECT_EQ(EINVAL, try_release(session, id, ~COZ_OBJECT_FORGET));
	EXPECT_EQ(ENOENT, try_release(session, id + 1, 0));
}

FIXTURE(slow) {
};

FIXTURE_SETUP(slow)
{
}

FIXTURE_TEARDOWN(slow)
{
}

TEST_F_TIMEOUT(slow, objects_are_limited, 200)
{
	int session = session_open();

	session_add_program(session);
	for (int id = 2; id <= COZ_MAX_OBJECTS; id++) {
		int fd = memfd_create("object", 0);

		ASSERT_EQ(id, session_add_object(session, fd));
		close(fd);
	}
	EXPECT_EQ(ENOSPC, try_add_object(session, memfd_create("object", 0)));
	EXPECT_EQ(1, session_add_program(session));
	EXPECT_EQ(0, try_open_object(session, COZ_MAX_OBJECTS));

	ASSERT_EQ(0, try_release(session, 7, COZ_OBJECT_FORGET));
	EXPECT_EQ(7, session_add_object(session, memfd_create("object", 0)) % COZ_MAX_OBJECTS);
	EXPECT_EQ(ENOENT, try_open_object(session, 7));
}

TEST_HARNESS_MAIN
