// SPDX-License-Identifier: GPL-2.0
/* Counting visits to progress points. */
#include <fcntl.h>
#include <kselftest_harness.h>
#include <sys/mman.h>
#include <sys/utsname.h>

#include "code.h"
#include "session.h"
#include "support.h"

#define NOP		0x90
#define BREAKPOINT	0xcc
#define LAST_POINT	(COZ_MAX_POINTS - 1)

/* Not 0, so that it lies in the file. */
#define LOWERED		0x100

static uint16_t semaphore = LOWERED;

static long job_read_semaphore(long unused)
{
	(void)unused;
	return __atomic_load_n(&semaphore, __ATOMIC_RELAXED);
}

static int try_guarded_probe(int session, void (*function)(void), uint64_t semaphore_offset)
{
	struct coz_probe probe = {
		.place = code_place(session_add_program(session), function),
		.point = 1,
		.semaphore = semaphore_offset,
	};

	return try_ioctl(session, COZ_IOC_ADD_PROBE, &probe);
}

static long job_profile(long pid)
{
	int session = session_open();

	return try_add_target(session, pid) ?:
	       try_guarded_probe(session, progress, code_place(0, &semaphore));
}

/* Maps the file "code" afresh, and calls it. */
static long job_run_file(long unused)
{
	int fd = open("code", O_RDONLY);
	int (*code)(void);
	long result;

	(void)unused;
	code = mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
	REQUIRE(code != MAP_FAILED);
	result = code();
	munmap(code, 1);
	close(fd);
	return result;
}

static long job_visit_stepped(long times)
{
	while (times--)
		stepped_progress();
	return 0;
}

FIXTURE(probed) {
	struct worker *worker;
	int session;
};

FIXTURE_SETUP(probed)
{
	self->worker = worker_new();
	self->session = session_open_on(self->worker);
	session_add_probe(self->session, progress, 0);
}

FIXTURE_TEARDOWN(probed)
{
	close(self->session);
}

TEST_F(probed, counts_are_exact_across_cpus_threads_and_children)
{
	struct worker *thread = worker_new_thread(self->worker);
	struct worker *child = worker_new_child(self->worker);

	worker_pin(thread, 0);
	worker_pin(child, 1);
	worker_start(thread, job_visit, 3000);
	worker_start(child, job_visit, 2000);
	worker_call(self->worker, job_visit, 1000);
	worker_wait(thread);
	worker_wait(child);
	EXPECT_EQ(6000, session_visits(self->session, 0));
}

TEST_F(probed, points_and_instructions_pair_freely)
{
	session_add_probe(self->session, stepped_progress, 0);
	session_add_probe(self->session, stepped_progress, LAST_POINT);
	worker_call(self->worker, job_visit, 100);
	worker_call(self->worker, job_visit_stepped, 30);
	EXPECT_EQ(130, session_visits(self->session, 0));
	EXPECT_EQ(30, session_visits(self->session, LAST_POINT));
	EXPECT_EQ(0, session_visits(self->session, 1));
}

TEST_F(probed, outsiders_are_neither_counted_nor_patched)
{
	struct worker *outsider = worker_new();

	EXPECT_EQ(NOP, worker_call(outsider, job_read_code, 0));
	worker_call(outsider, job_visit, 100);
	progress();
	EXPECT_EQ(0, session_visits(self->session, 0));
}

/* The first byte of progress(), in a mapping of the program as data: as a linker or git reads it. */
static long job_read_kept_mapping(long unused)
{
	static const unsigned char *kept_mapping;
	uint64_t offset = code_place(0, progress);

	(void)unused;
	if (!kept_mapping)
		kept_mapping = mmap(NULL, offset + 1, PROT_READ, MAP_PRIVATE,
				    open("/proc/self/exe", O_RDONLY), 0);
	return kept_mapping[offset];
}

TEST_F(probed, a_mapping_as_data_has_the_true_bytes_whoever_joins)
{
	struct worker *reader = worker_new();

	session_add_target(self->session, reader);
	EXPECT_EQ(NOP, worker_call(reader, job_read_kept_mapping, 0));
	session_add_target(self->session, worker_new());
	EXPECT_EQ(NOP, worker_call(reader, job_read_kept_mapping, 0));
	worker_call(reader, job_visit, 100);
	EXPECT_EQ(100, session_visits(self->session, 0));
}

/* As a program linked by lld is loaded: read-only data and code share a page of the file. */
static long job_visit_in_shared_page(long unused)
{
	uint64_t offset = code_place(0, progress);
	int fd = open("/proc/self/exe", O_RDONLY);
	char *code;

	(void)unused;
	REQUIRE(mmap(NULL, offset + 2, PROT_READ, MAP_PRIVATE, fd, 0) != MAP_FAILED);
	code = mmap(NULL, offset + 2, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
	((void (*)(void))(code + offset))();
	return 0;
}

TEST_F(probed, code_that_shares_its_page_with_data_is_counted)
{
	struct worker *loader = worker_new();

	session_add_target(self->session, loader);
	worker_call(loader, job_visit_in_shared_page, 0);
	EXPECT_EQ(1, session_visits(self->session, 0));
}

TEST_F(probed, a_target_added_later_is_counted)
{
	struct worker *late = worker_new();

	session_add_target(self->session, late);
	worker_call(late, job_visit, 100);
	EXPECT_EQ(100, session_visits(self->session, 0));
}

TEST_F(probed, sessions_share_an_instruction_and_not_its_counts)
{
	struct worker *other = worker_new();
	int other_session = session_open_on(other);

	session_add_probe(other_session, progress, 0);
	worker_call(self->worker, job_visit, 100);
	worker_call(other, job_visit, 30);
	EXPECT_EQ(30, session_visits(other_session, 0));
	close(other_session);
	worker_call(self->worker, job_visit, 100);
	EXPECT_EQ(200, session_visits(self->session, 0));
}

TEST_F(probed, closing_restores_the_code)
{
	struct worker *child = worker_new_child(self->worker);

	ASSERT_EQ(BREAKPOINT, worker_call(self->worker, job_read_code, 0));
	ASSERT_EQ(BREAKPOINT, worker_call(child, job_read_code, 0));
	close(self->session);
	EXPECT_EQ(NOP, worker_call(self->worker, job_read_code, 0));
	EXPECT_EQ(NOP, worker_call(child, job_read_code, 0));
}

TEST_F(probed, a_member_survives_a_close_amid_its_visits)
{
	worker_start(self->worker, job_visit, 1L << 60);
	ASSERT_TRUE(EVENTUALLY(session_visits(self->session, 0) > 100));
	close(self->session);
	nap(50 * MS);
	EXPECT_EQ(0, waitpid(self->worker->pid, NULL, WNOHANG));
}

TEST_F(probed, the_cost_of_a_probe_is_told_apart)
{
	struct coz_tally tally;

	session_add_probe(self->session, stepped_progress, 1);
	worker_call(self->worker, job_burn_hot, 100 * MS);
	EXPECT_EQ(0, session_status(self->session).tally.probe_ns);
	worker_start(self->worker, job_visit_stepped, 1L << 60);
	ASSERT_TRUE(EVENTUALLY(session_status(self->session).tally.sampled_ns > 500 * MS));
	tally = session_status(self->session).tally;
	/* A fifth was the burn, and a sample that the trap's exit delays lands in user mode. */
	EXPECT_GT(tally.probe_ns, tally.sampled_ns / 5);
}

TEST_F(probed, bad_probes_are_refused)
{
	int session = self->session;
	uint32_t id = session_add_program(session);

	EXPECT_EQ(EEXIST, try_add_probe(session, code_place(id, progress), 0));
	EXPECT_EQ(EINVAL, try_add_probe(session, code_place(id, progress), COZ_MAX_POINTS));
	EXPECT_EQ(ENOENT, try_add_probe(session, code_place(0, progress), 0));
	EXPECT_EQ(ENOENT, try_add_probe(session, code_place(COZ_MAX_OBJECTS, progress), 0));
	EXPECT_EQ(EINVAL, try_add_probe(session, COZ_PLACE(id, COZ_MAX_OFFSET), 0));
	EXPECT_EQ(EOPNOTSUPP, try_add_probe(session, code_place(id, unprobeable), 0));
	worker_call(self->worker, job_visit, 10);
	EXPECT_EQ(10, session_visits(session, 0));
}

TEST_F(probed, clearing_a_point_removes_its_probes_and_keeps_its_count)
{
	session_add_probe(self->session, stepped_progress, 1);
	worker_call(self->worker, job_visit, 10);
	ASSERT_EQ(0, try_clear_point(self->session, 0));
	EXPECT_EQ(NOP, worker_call(self->worker, job_read_code, 0));
	worker_call(self->worker, job_visit, 10);
	worker_call(self->worker, job_visit_stepped, 3);
	EXPECT_EQ(10, session_visits(self->session, 0));
	EXPECT_EQ(3, session_visits(self->session, 1));
	session_add_probe(self->session, progress, 0);
	worker_call(self->worker, job_visit, 5);
	EXPECT_EQ(15, session_visits(self->session, 0));
}

TEST_F(probed, no_point_is_cleared_during_an_experiment)
{
	EXPECT_EQ(EINVAL, try_clear_point(self->session, COZ_MAX_POINTS));
	EXPECT_EQ(0, try_clear_point(self->session, LAST_POINT));
	session_begin_unpaced(self->session, 0);
	EXPECT_EQ(EBUSY, try_clear_point(self->session, 0));
	session_end(self->session);
	EXPECT_EQ(0, try_clear_point(self->session, 0));
}

TEST(a_semaphore_is_raised_in_members_only_and_while_probed)
{
	struct worker *member = worker_new(), *outsider = worker_new(), *child;
	int session = session_open_on(member);
	uint64_t offset = code_place(0, &semaphore);

	ASSERT_EQ(0, try_guarded_probe(session, progress, offset));
	ASSERT_EQ(0, try_guarded_probe(session, stepped_progress, offset));
	child = worker_new_child(member);
	session_add_target(session, worker_new());
	EXPECT_EQ(LOWERED + 2, worker_call(member, job_read_semaphore, 0));
	EXPECT_EQ(LOWERED + 2, worker_call(child, job_read_semaphore, 0));
	EXPECT_EQ(LOWERED, worker_call(outsider, job_read_semaphore, 0));
	ASSERT_EQ(0, try_clear_point(session, 1));
	EXPECT_EQ(LOWERED, worker_call(member, job_read_semaphore, 0));
	EXPECT_EQ(LOWERED, worker_call(child, job_read_semaphore, 0));
	ASSERT_EQ(0, try_guarded_probe(session, progress, offset));
	EXPECT_EQ(LOWERED + 1, worker_call(member, job_read_semaphore, 0));
	close(session);
	EXPECT_EQ(LOWERED, worker_call(member, job_read_semaphore, 0));
	EXPECT_EQ(LOWERED, worker_call(outsider, job_read_semaphore, 0));
}

TEST(a_semaphore_is_lowered_when_the_agent_is_killed)
{
	struct worker *member = worker_new(), *agent = worker_new();

	ASSERT_EQ(0, worker_call(agent, job_profile, member->pid));
	ASSERT_EQ(LOWERED + 1, worker_call(member, job_read_semaphore, 0));
	worker_kill(agent);
	EXPECT_TRUE(EVENTUALLY(worker_call(member, job_read_semaphore, 0) == LOWERED));
	EXPECT_TRUE(EVENTUALLY(worker_call(member, job_read_code, 0) == NOP));
}

TEST(a_semaphore_is_an_aligned_word_of_the_file)
{
	int session = session_open();

	EXPECT_EQ(EINVAL, try_guarded_probe(session, progress, code_place(0, &semaphore) + 1));
	EXPECT_EQ(EINVAL, try_guarded_probe(session, progress, 1ULL << 40));
}

/* In a file that nobody maps, so that the kernel itself has no say. */
static int try_probe_on(int session, const char *code, ssize_t size)
{
	int fd = memfd_create("code", 0);

	REQUIRE(write(fd, code, size) == size);
	return try_add_probe(session, COZ_PLACE(session_add_object(session, fd), 0), 0);
}

#define TRY_PROBE_ON(session, bytes) try_probe_on(session, bytes, sizeof(bytes))

static bool kernel_is_before(const char *release)
{
	struct utsname kernel;

	uname(&kernel);
	return strverscmp(kernel.release, release) < 0;
}

TEST(nops_that_the_kernel_would_rewrite_are_refused)
{
	int session = session_open(), expected = kernel_is_before("6.18") ? 0 : EOPNOTSUPP;

	EXPECT_EQ(expected, TRY_PROBE_ON(session, "\x0f\x1f\x44\0\0"));
	EXPECT_EQ(expected, TRY_PROBE_ON(session, "\x0f\x1f\x44\0\x08"));
	EXPECT_EQ(expected, TRY_PROBE_ON(session, "\xe9\0\0\0\0"));
	/* Older kernels can't probe these, for their prefix. */
	EXPECT_EQ(EOPNOTSUPP, TRY_PROBE_ON(session, "\x66\x2e\x0f\x1f\x84\0\0\0\0\0"));
	EXPECT_EQ(EOPNOTSUPP, TRY_PROBE_ON(session, "\x66\x2e\x0f\x1f\x84\0\0\x02\0\0"));
}

TEST(a_call_is_refused_where_it_would_break_a_shadow_stack)
{
	bool is_unsafe = kernel_is_before("7.2") && !system("grep -qw user_shstk /proc/cpuinfo");

	EXPECT_EQ(is_unsafe ? EOPNOTSUPP : 0, TRY_PROBE_ON(session_open(), "\xe8\x01\0\0\0"));
}

TEST(what_cannot_be_probed_is_refused_before_it_is_mapped)
{
	int session = session_open();

	/* lock incl (%rax); hlt; rep stosb; vmovdqu %ymm0, (%rdi) */
	EXPECT_EQ(EOPNOTSUPP, TRY_PROBE_ON(session, "\xf0\xff\0"));
	EXPECT_EQ(EOPNOTSUPP, TRY_PROBE_ON(session, "\xf4"));
	EXPECT_EQ(EOPNOTSUPP, TRY_PROBE_ON(session, "\xf3\xaa"));
	EXPECT_EQ(EOPNOTSUPP, TRY_PROBE_ON(session, "\xc5\xfe\x7f\x07"));
}

/* It is valid as the last byte of a three-byte opcode too. */
#define VALID_OPERAND 8

static const char *const prefixes[] = { "", "\x66", "\x0f", "\x66\x0f" };
static char opcodes[ARRAY_SIZE(prefixes) * 256][16];

static long job_count_breakpoints(long unused)
{
	const uint8_t *code = mmap(NULL, sizeof(opcodes), PROT_READ | PROT_EXEC, MAP_PRIVATE,
				   open("opcodes", O_RDONLY), 0);
	long count = 0;

	(void)unused;
	REQUIRE(code != MAP_FAILED);
	for (size_t i = 0; i < ARRAY_SIZE(opcodes); i++)
		count += code[i * sizeof(opcodes[0])] != (uint8_t)opcodes[i][0];
	return count;
}

TEST(what_is_accepted_gets_its_breakpoint_when_it_is_mapped)
{
	int fd = open("opcodes", O_RDWR | O_CREAT | O_TRUNC, 0700), accepted = 0, session;
	struct worker *member;
	uint32_t id;

	for (size_t i = 0; i < ARRAY_SIZE(opcodes); i++)
		sprintf(opcodes[i], "%s%c%c", prefixes[i / 256], (int)i, VALID_OPERAND);
	ASSERT_EQ(sizeof(opcodes), write(fd, opcodes, sizeof(opcodes)));
	member = worker_new();
	session = session_open_on(member);
	id = session_add_object(session, fd);
	for (size_t i = 0; i < ARRAY_SIZE(opcodes); i++)
		accepted += !try_add_probe(session, COZ_PLACE(id, i * sizeof(opcodes[0])), 0);
	EXPECT_GT(accepted, 600);
	EXPECT_EQ(accepted, worker_call(member, job_count_breakpoints, 0));
}

TEST(a_file_that_is_overwritten_gets_no_breakpoint)
{
	/* nop; nop; xor %eax, %eax; ret. Then, at the same size: mov $42, %eax; ret. */
	static const char before[6] = "\x90\x90\x31\xc0\xc3", after[6] = "\xb8\x2a\0\0\0\xc3";
	int fd = open("code", O_RDWR | O_CREAT | O_TRUNC, 0700), session;
	struct worker *member = worker_new();
	uint32_t id;

	ASSERT_EQ(sizeof(before), write(fd, before, sizeof(before)));
	session = session_open_on(member);
	id = session_add_object(session, fd);
	ASSERT_EQ(0, try_add_probe(session, COZ_PLACE(id, 1), 0));
	EXPECT_EQ(0, worker_call(member, job_run_file, 0));
	ASSERT_EQ(1, session_visits(session, 0));

	/* Modification times move in ticks. */
	nap(30 * MS);
	ASSERT_EQ(sizeof(after), pwrite(fd, after, sizeof(after), 0));
	EXPECT_EQ(42, worker_call(member, job_run_file, 0));
	session_add_target(session, worker_new());
	EXPECT_EQ(42, worker_call(member, job_run_file, 0));
	EXPECT_EQ(ESTALE, try_add_probe(session, COZ_PLACE(id, 0), 1));

	ASSERT_EQ(0, try_add_probe(session, COZ_PLACE(session_add_object(session, fd), 0), 1));
	EXPECT_EQ(42, worker_call(member, job_run_file, 0));
	EXPECT_EQ(1, session_visits(session, 0));
	EXPECT_EQ(1, session_visits(session, 1));
}

TEST(no_session_shares_a_probe_on_old_contents)
{
	int fd = open("nops", O_RDWR | O_CREAT | O_TRUNC, 0700);
	int first = session_open(), second = session_open();
	uint64_t place;

	ASSERT_EQ(1, write(fd, "\x90", 1));
	ASSERT_EQ(0, try_add_probe(first, COZ_PLACE(session_add_object(first, fd), 0), 0));
	ASSERT_EQ(1, write(fd, "\x90", 1));
	place = COZ_PLACE(session_add_object(second, fd), 0);
	EXPECT_EQ(ESTALE, try_add_probe(second, place, 0));
	close(first);
	EXPECT_EQ(0, try_add_probe(second, place, 0));
}

TEST(probes_are_limited)
{
	int session = session_open(), fd = memfd_create("nops", 0);
	char nops[COZ_MAX_PROBES + 1];
	uint32_t id;

	memset(nops, NOP, sizeof(nops));
	ASSERT_EQ(sizeof(nops), write(fd, nops, sizeof(nops)));
	id = session_add_object(session, fd);
	for (int i = 0; i < COZ_MAX_PROBES; i++)
		ASSERT_EQ(0, try_add_probe(session, COZ_PLACE(id, i), 0));
	EXPECT_EQ(ENOSPC, try_add_probe(session, COZ_PLACE(id, COZ_MAX_PROBES), 0));
}

TEST_HARNESS_MAIN
