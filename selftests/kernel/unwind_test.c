// SPDX-License-Identifier: GPL-2.0
/* What COZ_IOC_SET_UNWIND takes and refuses. */
#include <errno.h>
#include <kselftest_harness.h>
#include <sys/mman.h>

#include "session.h"
#include "support.h"

FIXTURE(rows) {
	struct coz_unwind_row rows[2];
	struct coz_unwind request;
	int session;
};

FIXTURE_SETUP(rows)
{
	self->session = session_open();
	self->rows[0] = (struct coz_unwind_row){ .offset = 16 };
	self->rows[1] = (struct coz_unwind_row){
		.offset = 17,
		.rule = COZ_FRAME_OUTERMOST,
		.reg = COZ_UNWIND_REGISTERS - 1,
	};
	self->request = (struct coz_unwind){
		.rows = (uintptr_t)self->rows,
		.nr_rows = 2,
		.object = session_add_program(self->session),
	};
}

FIXTURE_TEARDOWN(rows)
{
	close(self->session);
}

static int try_set(int session, struct coz_unwind request)
{
	return try_ioctl(session, COZ_IOC_SET_UNWIND, &request);
}

/* Tries the fixture's request with one field changed. */
#define TRY_WITH(field, value) ({			\
	struct coz_unwind changed = self->request;	\
							\
	changed.field = (value);			\
	try_set(self->session, changed);		\
})

TEST_F(rows, are_set_once_for_each_known_object)
{
	EXPECT_EQ(ENOENT, TRY_WITH(object, 0));
	EXPECT_EQ(ENOENT, TRY_WITH(object, self->request.object + 1));
	EXPECT_EQ(ENOENT, TRY_WITH(object, UINT32_MAX));
	EXPECT_EQ(0, try_set(self->session, self->request));
	EXPECT_EQ(EEXIST, try_set(self->session, self->request));
	EXPECT_EQ(0, TRY_WITH(object, COZ_OBJECT_VDSO));
	EXPECT_EQ(EEXIST, TRY_WITH(object, COZ_OBJECT_VDSO));
}

TEST_F(rows, a_bad_request_changes_nothing)
{
	EXPECT_EQ(EINVAL, TRY_WITH(flags, 1));
	EXPECT_EQ(EINVAL, TRY_WITH(reserved, 1));
	EXPECT_EQ(EINVAL, TRY_WITH(nr_rows, COZ_MAX_OBJECT_ROWS + 1));
	EXPECT_EQ(EFAULT, TRY_WITH(rows, 0));
	EXPECT_EQ(EFAULT, try_ioctl(self->session, COZ_IOC_SET_UNWIND, NULL));
	EXPECT_EQ(0, TRY_WITH(nr_rows, 0));
}

TEST_F(rows, a_bad_row_changes_nothing)
{
	const struct coz_unwind_row good = self->rows[1], bad[] = {
		{ .offset = 15 },
		{ .offset = 16 },
		{ .offset = 17, .rule = COZ_FRAME_GOROUTINE + 1 },
		{ .offset = 17, .reg = COZ_UNWIND_REGISTERS },
		{ .offset = 17, .return_rule = COZ_RETURN_NEAR_REG + 1 },
		{ .offset = 17, .return_reg = COZ_UNWIND_REGISTERS },
	};

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		self->rows[1] = bad[i];
		EXPECT_EQ(EINVAL, try_set(self->session, self->request));
	}
	self->rows[1] = good;
	EXPECT_EQ(0, try_set(self->session, self->request));
}

TEST_F(rows, a_session_holds_only_so_many)
{
	struct coz_unwind_row *rows = calloc(COZ_MAX_OBJECT_ROWS, sizeof(*rows));
	struct coz_unwind largest = { .rows = (uintptr_t)rows, .nr_rows = COZ_MAX_OBJECT_ROWS };

	REQUIRE(rows);
	for (uint32_t i = 0; i < COZ_MAX_OBJECT_ROWS; i++)
		rows[i].offset = i;
	for (int i = 0; i < COZ_MAX_SESSION_ROWS / COZ_MAX_OBJECT_ROWS; i++) {
		largest.object = session_add_object(self->session, memfd_create("object", 0));
		ASSERT_EQ(0, try_set(self->session, largest));
	}
	EXPECT_EQ(ENOSPC, TRY_WITH(nr_rows, 1));
	free(rows);
}

TEST_HARNESS_MAIN
