// SPDX-License-Identifier: GPL-2.0
/* A member that moves its text, and a breakpoint with it, to where the kernel knows no probe. */
#include <fcntl.h>
#include <kselftest_harness.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>

#include "code.h"
#include "session.h"
#include "support.h"

#define PAGE		4096
#define BREAKPOINT	0xcc
#define MOV_TO_EAX	0xb8
#define ANSWER		42
#define RWX		(PROT_READ | PROT_WRITE | PROT_EXEC)

enum move { BY_REMAPPING, BY_COPYING_BACK, TO_SHARED_MEMORY };

/* A page of their own. A thread that went on after the breakpoint would not get the answer. */
asm(".pushsection .text\n"
	".balign 4096\n"
	"answer: mov $42, %eax; ret\n"
	"own_trap: int3; ret\n"
	"beside: nop; ret\n"
	".balign 4096\n"
	".popsection");

static volatile sig_atomic_t traps;

static void count_trap(int signal)
{
	(void)signal;
	traps++;
}

static long job_call(long address)
{
	return ((int (*)(void))address)();
}

static long job_count_traps(long address)
{
	traps = 0;
	signal(SIGTRAP, count_trap);
	job_call(address);
	return traps;
}

static sigjmp_buf way_out;

static void leave_trap(int signal)
{
	siglongjmp(way_out, signal);
}

/* For a breakpoint that the middle of an instruction follows. */
static long job_trap_and_leave(long address)
{
	signal(SIGTRAP, leave_trap);
	if (sigsetjmp(way_out, true))
		return SIGTRAP;
	job_call(address);
	return 0;
}

static long job_peek(long address)
{
	return *(volatile unsigned char *)address;
}

/* As a debugger does. */
static long job_set_breakpoint(long address)
{
	REQUIRE(!mprotect((void *)(address & -PAGE), PAGE, RWX));
	*(volatile unsigned char *)address = BREAKPOINT;
	return 0;
}

static char *copy_of(const char *code, int kind)
{
	char *copy = mmap(NULL, PAGE, RWX, kind | MAP_ANONYMOUS, -1, 0);

	REQUIRE(copy != MAP_FAILED);
	return memcpy(copy, code, PAGE);
}

static long job_move(long how)
{
	char *text = (char *)LABEL(answer);
	char *copy = copy_of(text, how == TO_SHARED_MEMORY ? MAP_SHARED : MAP_PRIVATE);

	if (how == BY_COPYING_BACK) {
		REQUIRE(mmap(text, PAGE, RWX, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == text);
		memcpy(text, copy, PAGE);
	} else {
		REQUIRE(mremap(copy, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, text) == text);
	}
	REQUIRE(!mprotect(text, PAGE, PROT_READ | PROT_EXEC));
	return job_peek((long)text);
}

/* The two halves of a move. */
static long job_copy(long unused)
{
	(void)unused;
	return (long)copy_of(LABEL(answer), MAP_PRIVATE);
}

static long job_place(long copy)
{
	void *text = (void *)LABEL(answer);

	REQUIRE(mremap((void *)copy, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, text) == text);
	return job_peek((long)text);
}

/* Returns its copy, in a memfd that nobody may write. */
static long job_seal_copy(long unused)
{
	int fd = memfd_create("sealed", MFD_ALLOW_SEALING);
	void *copy;

	(void)unused;
	REQUIRE(write(fd, LABEL(answer), PAGE) == PAGE);
	REQUIRE(!fcntl(fd, F_ADD_SEALS, F_SEAL_FUTURE_WRITE));
	copy = mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_SHARED, fd, 0);
	REQUIRE(copy != MAP_FAILED);
	return (long)copy;
}

/* Other code, which has a breakpoint where the probe is in its page. */
static long job_generate(long unused)
{
	char *code = copy_of(LABEL(answer), MAP_PRIVATE);

	(void)unused;
	code[1] = 0xc3;	/* ret */
	return (long)code;
}

FIXTURE(copied) {
	struct worker *worker;
	long answer;
	int session;
};

FIXTURE_VARIANT(copied) {
	enum move how;
};

FIXTURE_VARIANT_ADD(copied, remapped) { BY_REMAPPING };
FIXTURE_VARIANT_ADD(copied, copied_back) { BY_COPYING_BACK };
FIXTURE_VARIANT_ADD(copied, shared) { TO_SHARED_MEMORY };

FIXTURE_SETUP(copied)
{
	self->answer = (long)LABEL(answer);
	self->worker = worker_new();
	self->session = session_open_on(self->worker);
	session_add_probe(self->session, (void (*)(void))self->answer, 0);
	ASSERT_EQ(BREAKPOINT, worker_call(self->worker, job_move, variant->how));
}

FIXTURE_TEARDOWN(copied)
{
	close(self->session);
}

TEST_F(copied, is_mended_when_it_is_reached)
{
	struct worker *thread = worker_new_thread(self->worker);
	struct worker *child = worker_new_child(self->worker);

	worker_start(thread, job_call, self->answer);
	EXPECT_EQ(ANSWER, worker_call(self->worker, job_call, self->answer));
	worker_wait(thread);
	EXPECT_EQ(ANSWER, thread->result);
	EXPECT_EQ(0, worker_call(child, job_count_traps, self->answer));
	EXPECT_EQ(MOV_TO_EAX, worker_call(child, job_peek, self->answer));
}

TEST_F(copied, is_mended_if_it_is_put_in_place_after_its_point_is_cleared)
{
	long copy = worker_call(self->worker, job_copy, 0);

	ASSERT_EQ(0, try_clear_point(self->session, 0));
	ASSERT_EQ(BREAKPOINT, worker_call(self->worker, job_place, copy));
	EXPECT_EQ(0, worker_call(self->worker, job_count_traps, self->answer));
}

TEST_F(copied, is_left_alone_in_sealed_memory)
{
	long copy = worker_call(self->worker, job_seal_copy, 0);

	EXPECT_EQ(SIGTRAP, worker_call(self->worker, job_trap_and_leave, copy));
	EXPECT_EQ(BREAKPOINT, worker_call(self->worker, job_peek, copy));
}

TEST_F(copied, is_mended_when_its_point_is_cleared)
{
	ASSERT_EQ(0, try_clear_point(self->session, 0));
	EXPECT_EQ(MOV_TO_EAX, worker_call(self->worker, job_peek, self->answer));
}

TEST_F(copied, is_harmless_once_the_module_has_gone)
{
	struct worker *child = worker_new_child(self->worker);

	close(self->session);
	self->session = -1;
	ASSERT_EQ(0, try_unload());
	EXPECT_EQ(MOV_TO_EAX, worker_call(child, job_peek, self->answer));
	EXPECT_EQ(MOV_TO_EAX, worker_call(self->worker, job_peek, self->answer));
	ASSERT_EQ(0, try_load());
}

TEST_F(copied, other_breakpoints_are_left_alone)
{
	long generated = worker_call(self->worker, job_generate, 0);
	long beside = (long)LABEL(beside);

	worker_call(self->worker, job_set_breakpoint, beside);
	EXPECT_EQ(1, worker_call(self->worker, job_count_traps, (long)LABEL(own_trap)));
	EXPECT_EQ(1, worker_call(self->worker, job_count_traps, beside));
	EXPECT_EQ(1, worker_call(self->worker, job_count_traps, generated));
	ASSERT_EQ(0, try_clear_point(self->session, 0));
	EXPECT_EQ(MOV_TO_EAX, worker_call(self->worker, job_peek, self->answer));
	EXPECT_EQ(BREAKPOINT, worker_call(self->worker, job_peek, beside));
}

TEST_HARNESS_MAIN
