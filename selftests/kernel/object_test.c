// SPDX-License-Identifier: GPL-2.0
/* The numbering of files, and opening them again. */
#include <fcntl.h>
#include <kselftest_harness.h>
#include <sys/mman.h>
#include <sys/stat.h>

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
}

TEST_HARNESS_MAIN
