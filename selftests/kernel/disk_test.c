// SPDX-License-Identifier: GPL-2.0
/* Waits for a disk of known latency. */
#include <fcntl.h>
#include <kselftest_harness.h>
#include <sys/stat.h>

#include "paths.h"
#include "session.h"
#include "support.h"

#define VM_DEVICE	"\"$SRCDIR/scripts/vm-device\" "
#define FOLDER		"/run/coz-disk-test"
#define LATENCY_NS	(5 * MS)
#define BLOCK		4096
#define BLOCKS		20
#define TOLERANCE	10

static _Alignas(BLOCK) char blocks[BLOCKS][BLOCK];
static int file;

static long job_create(long unused)
{
	(void)unused;
	file = open(FOLDER "/file", O_RDWR | O_CREAT | O_DIRECT, 0600);
	REQUIRE(write(file, blocks, sizeof(blocks)) == sizeof(blocks));
	return fsync(file);
}

static long job_read(long unused)
{
	(void)unused;
	for (int i = 0; i < BLOCKS; i++)
		REQUIRE(pread(file, blocks, BLOCK, i * BLOCK) == BLOCK);
	return 0;
}

/* Most of this is a wait for the journal's thread. Gives the time that it took. */
static long job_sync(long unused)
{
	int64_t began = now();

	(void)unused;
	for (int i = 0; i < BLOCKS / 2; i++)
		REQUIRE(fchmod(file, 0600 + i % 2) == 0 && fsync(file) == 0);
	return now() - began;
}

FIXTURE(disk) {
};

FIXTURE_SETUP(disk)
{
	ASSERT_EQ(0, system(VM_DEVICE "disk " FOLDER " 5000"));
}

FIXTURE_TEARDOWN_PARENT(disk)
{
	EXPECT_TRUE(EVENTUALLY(system(VM_DEVICE "remove") == 0));
}

/* One test, since a disk is slow to make. */
TEST_F_TIMEOUT(disk, reads_and_syncs_wait_for_it_and_are_credited, 120)
{
	struct worker *member = worker_new();
	struct coz_result result;
	struct path path;
	int64_t took;

	ASSERT_EQ(0, worker_call(member, job_create, 0));
	path = path_follow(session_open_on(member));
	took = worker_call(member, job_sync, 0);
	path_read(&path);
	EXPECT_GT(took, BLOCKS / 2 * LATENCY_NS);
	EXPECT_NEAR(took, path_waited(&path, member, COZ_WAIT_DISK), TOLERANCE);

	path_speed_up_waits(&path, 1U << COZ_WAIT_DISK, 50);
	worker_call(member, job_read, 0);
	result = session_end(path.session);
	path_read(&path);
	EXPECT_NEAR(BLOCKS * LATENCY_NS, path_waited(&path, member, COZ_WAIT_DISK), TOLERANCE);
	EXPECT_NEAR(BLOCKS * LATENCY_NS / 2, result.real_ns - result.virtual_ns, TOLERANCE);
	worker_kill(member);
}

TEST_HARNESS_MAIN
