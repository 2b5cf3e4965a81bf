// SPDX-License-Identifier: GPL-2.0
/* Code that is in no file: its places, aliases and unwind rows. */
#include <errno.h>
#include <kselftest_harness.h>
#include <sys/mman.h>

#include "code.h"
#include "rings.h"
#include "session.h"
#include "support.h"

#define PAGE		4096
#define LOOP_OFFSET	4
/* The last of a run of addresses whose offsets in a space ascend. */
#define LAST_PAGE	(3 * (COZ_MAX_OFFSET + 1) - PAGE)

/* Makes a frame of 32 bytes, spoils the frame pointer, and spins. */
static const unsigned char spinner[] = {
	0x48, 0x83, 0xec, 0x18,		/* sub $24, %rsp */
	0x31, 0xed,			/* xor %ebp, %ebp */
	0xeb, 0xfc,			/* jmp back to that */
};

static long job_spin_at(long address)
{
	void *pages = mmap((void *)LAST_PAGE, 2 * PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);

	REQUIRE(pages != MAP_FAILED);
	memcpy((void *)address, spinner, sizeof(spinner));
	return ((long (*)(void))address)();
}

FIXTURE(space) {
	struct worker *worker;
	struct rings rings;
	int session;
};

FIXTURE_SETUP(space)
{
	self->worker = worker_new();
	self->session = session_open_on(self->worker);
	self->rings = rings_map(self->session);
}

FIXTURE_TEARDOWN(space)
{
	close(self->session);
}

static int try_add(int session, pid_t pid, const struct coz_alias *aliases, uint32_t count,
		   uint32_t *id)
{
	struct coz_space space = { .aliases = (uintptr_t)aliases, .nr_aliases = count, .pid = pid };
	int error = try_ioctl(session, COZ_IOC_ADD_SPACE, &space);

	*id = space.id;
	return error;
}

static uint32_t add(int session, pid_t pid, const struct coz_alias *alias)
{
	uint32_t id;

	REQUIRE(!try_add(session, pid, alias, !!alias, &id));
	return id;
}

/* A sample in user mode, from after any change so far has reached the thread. */
static union sample later_sample(struct rings *rings)
{
	uint64_t from = now() + 50 * MS;
	union sample sample;

	do
		REQUIRE(EVENTUALLY(rings_next(rings, &sample)));
	while (sample.fields.time < from || sample.fields.link.type != COZ_TYPE_CPU ||
	       (sample.fields.flags & COZ_SAMPLE_KERNEL));
	return sample;
}

/* Where the spinner would begin, going by a sample of it. */
static uint64_t sampled_start(struct rings *rings)
{
	union sample sample = later_sample(rings);

	return user_frame(&sample) & ~(uint64_t)(sizeof(spinner) - 1);
}

TEST_F(space, names_code_by_its_address_until_it_is_forgotten)
{
	uint32_t id = add(self->session, self->worker->pid, NULL);
	struct coz_object object = { .id = id, .flags = COZ_OBJECT_FORGET };

	EXPECT_EQ(id, add(self->session, self->worker->pid, NULL));
	EXPECT_NE(id, add(self->session, getpid(), NULL));
	worker_start(self->worker, job_spin_at, LAST_PAGE);
	EXPECT_EQ(COZ_PLACE(id, COZ_SPACE_OFFSET(LAST_PAGE)), sampled_start(&self->rings));
	ASSERT_EQ(0, try_ioctl(self->session, COZ_IOC_RELEASE_OBJECT, &object));
	EXPECT_EQ(0, sampled_start(&self->rings));
}

TEST_F(space, never_carries_an_offset_into_the_number)
{
	uint32_t id = add(self->session, self->worker->pid, NULL);

	worker_start(self->worker, job_spin_at, LAST_PAGE + PAGE + 64);
	EXPECT_EQ(COZ_PLACE(id, 64), sampled_start(&self->rings));
}

TEST_F(space, names_an_alias_by_its_file)
{
	uint64_t place = COZ_PLACE(session_add_program(self->session), PAGE);
	struct coz_alias alias = { LAST_PAGE + 32, LAST_PAGE + 128, place };
	uint32_t id = add(self->session, self->worker->pid, &alias);

	worker_start(self->worker, job_spin_at, LAST_PAGE + 64);
	EXPECT_EQ(place + 32, sampled_start(&self->rings));
	alias.end = LAST_PAGE + 64;
	add(self->session, self->worker->pid, &alias);
	EXPECT_EQ(COZ_PLACE(id, COZ_SPACE_OFFSET(alias.end)), sampled_start(&self->rings));
}

TEST_F(space, has_rows_that_can_be_replaced)
{
	struct coz_unwind_row row = { .offset = (uint32_t)(LAST_PAGE + LOOP_OFFSET), .reg = 7,
				      .rule = COZ_FRAME_REGISTER, .base_offset = 32,
				      .fp_offset = COZ_FP_NOT_SAVED, .return_offset = -8 };
	struct coz_unwind unwind = { .rows = (uintptr_t)&row, .nr_rows = 1,
				     .object = add(self->session, self->worker->pid, NULL) };
	union sample sample;

	worker_start(self->worker, job_spin_at, LAST_PAGE);
	EXPECT_EQ(1, later_sample(&self->rings).fields.nr_frames);
	ASSERT_EQ(0, try_ioctl(self->session, COZ_IOC_SET_UNWIND, &unwind));
	sample = later_sample(&self->rings);
	ASSERT_GE(sample.fields.nr_frames, 2);
	EXPECT_EQ(session_add_program(self->session), COZ_PLACE_OBJECT(sample.fields.frames[1]));
	row.rule = COZ_FRAME_OUTERMOST;
	ASSERT_EQ(0, try_ioctl(self->session, COZ_IOC_SET_UNWIND, &unwind));
	EXPECT_EQ(1, later_sample(&self->rings).fields.nr_frames);
}

TEST_F(space, is_no_file)
{
	struct coz_object object = { .id = add(self->session, self->worker->pid, NULL) };
	struct coz_idle_objects idle = { 0 };

	EXPECT_EQ(ESTALE, try_ioctl(self->session, COZ_IOC_OPEN_OBJECT, &object));
	EXPECT_EQ(ESTALE, try_add_probe(self->session, COZ_PLACE(object.id, 0), 0));
	ASSERT_EQ(0, try_ioctl(self->session, COZ_IOC_IDLE_OBJECTS, &idle));
	EXPECT_EQ(0, idle.count);
}

TEST_F(space, refuses_bad_requests)
{
	const struct coz_alias bad[][2] = {
		{ { 16, 32, COZ_PLACE(1, 0) }, { 31, 64, COZ_PLACE(1, 0) } },
		{ { 16, 32, COZ_PLACE(1, 0) }, { 64, 64, COZ_PLACE(1, 0) } },
		{ { 16, 32, COZ_PLACE(1, 0) }, { 32, 64, 0 } },
		{ { 16, 32, COZ_PLACE(1, 0) }, { 32, 64, COZ_PLACE(COZ_OBJECT_KERNEL, 0) } },
		{ { 16, 32, COZ_PLACE(1, 0) }, { 32, 64, COZ_PLACE(1, COZ_MAX_OFFSET) } },
	};
	uint32_t id;

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		EXPECT_EQ(EINVAL, try_add(self->session, getpid(), bad[i], 2, &id));
	EXPECT_EQ(EINVAL, try_add(self->session, getpid(), bad[0], COZ_MAX_ALIASES + 1, &id));
	EXPECT_EQ(EFAULT, try_add(self->session, getpid(), NULL, 1, &id));
	EXPECT_EQ(ESRCH, try_add(self->session, -1, NULL, 0, &id));
	EXPECT_EQ(ESRCH, try_add(self->session, 2, NULL, 0, &id));
}

TEST_HARNESS_MAIN
