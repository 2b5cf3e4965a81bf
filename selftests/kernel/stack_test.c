// SPDX-License-Identifier: GPL-2.0
/* Walking stacks: by right rows, by wrong ones, and on stacks that are no stacks. */
#include <fcntl.h>
#include <glib.h>
#include <kselftest_harness.h>
#include <sys/mman.h>

#include "code.h"
#include "rings.h"
#include "session.h"
#include "support.h"

#define FP		6
#define SP		7
#define R8		8
#define TURNS		200000
#define JOB_NS		(100 * MS)
#define PAGE		4096UL
#define GARBAGE_SEEDS	20
#define RUN		100

/*
 * A chain of calls with a frame of each kind, down to a leaf that counts its first argument down.
 * Each *_call label is at a two-byte call, from where its row holds.
 */
asm(".pushsection .text\n"
	".macro call_at label, callee; lea \\callee(%rip), %rax; \\label: call *%rax; .endm\n"
	"chain: push %rbp; xor %ebp, %ebp\n"
	"call_at outermost_call, 1f; pop %rbp; ret\n"
	"1: sub $40, %rsp\n"
	"call_at plain_call, 1f; add $40, %rsp; ret\n"
	"1: push %rbp; mov %rsp, %rbp; sub $32, %rsp\n"
	"call_at guessed_call, 1f; leave; ret\n"
	"1: lea 8(%rsp), %r10; and $-64, %rsp; push -8(%r10)\n"
	"push %rbp; mov %rsp, %rbp; push %r10\n"
	"call_at realigned_call, 1f; pop %r10; pop %rbp; lea -8(%r10), %rsp; ret\n"
	"1: mov %rsp, %rax; sub $64, %rsp; and $-64, %rsp; mov %rax, 16(%rsp)\n"
	"call_at saved_sp_call, 1f; mov 16(%rsp), %rsp; ret\n"
	"1: push %rbp; mov $1, %ebp\n"
	"clobbering_call: call *%rsi; pop %rbp; ret\n"
	".balign 16\n"
	"early_stub: dec %rdi; jnz early_stub; ret\n"
	".balign 16\n"
	"late_stub: push %rax; .nops 10; 1: dec %rdi; jnz 1b; pop %rax; ret\n"
	"moved_leaf: mov %rsp, %r8; sub $128, %rsp; 1: dec %rdi; jnz 1b; mov %r8, %rsp; ret\n"
	"linked_leaf: pop %r8; 1: dec %rdi; jnz 1b; push %r8; ret\n"
	"syscall_leaf: shr $8, %rdi; 1: mov $110, %eax; syscall; dec %rdi; jnz 1b; ret\n"
	"astray: mov %rsp, %r8; mov %rbp, %r9; mov %rsi, %rsp; mov %rsi, %rbp\n"
	"1: dec %rdi; jnz 1b; mov %r8, %rsp; mov %r9, %rbp; ret\n"
	"chain_end:\n"
	".popsection");

static void call(const char *code, long argument)
{
	((void (*)(long, long))code)(TURNS, argument);
}

static long job_chain(long leaf)
{
	for (int64_t end = now() + JOB_NS; now() < end;)
		call(LABEL(chain), leaf);
	return leaf;
}

static long job_astray(long stack_pointer)
{
	for (int64_t end = now() + JOB_NS; now() < end;)
		call(LABEL(astray), stack_pointer);
	return stack_pointer;
}

struct walk {
	struct worker *worker;
	struct rings rings;
	uint32_t object;
	int session;
};

static struct walk walk_open(struct worker *worker)
{
	struct walk walk = { .worker = worker, .session = session_open_on(worker) };

	walk.rings = rings_map(walk.session);
	walk.object = session_add_program(walk.session);
	return walk;
}

static void walk_close(struct walk *walk)
{
	const struct coz_info *info = &walk->rings.info;

	munmap(walk->rings.memory, (size_t)info->nr_rings * info->ring_stride);
	close(walk->session);
}

static void set_rows(struct walk *walk, const struct coz_unwind_row *rows, uint32_t count)
{
	struct coz_unwind request = {
		.rows = (uintptr_t)rows,
		.nr_rows = count,
		.object = walk->object,
	};

	REQUIRE(try_ioctl(walk->session, COZ_IOC_SET_UNWIND, &request) == 0);
}

#define ROW(label, ...) { code_place(0, LABEL(label)), __VA_ARGS__, -8, COZ_RETURN_SAVED, 0 }

static void set_right_rows(struct walk *walk)
{
	const struct coz_unwind_row rows[] = {
		ROW(outermost_call, 16, -16, COZ_FRAME_OUTERMOST, SP),
		ROW(plain_call, 48, COZ_FP_NOT_SAVED, COZ_FRAME_REGISTER, SP),
		ROW(guessed_call, 0, COZ_FP_NOT_SAVED, COZ_FRAME_UNKNOWN, 0),
		ROW(realigned_call, -8, 0, COZ_FRAME_REALIGNED, FP),
		ROW(saved_sp_call, 16, COZ_FP_NOT_SAVED, COZ_FRAME_SAVED_SP, SP),
		ROW(clobbering_call, 16, -16, COZ_FRAME_REGISTER, SP),
		ROW(early_stub, 11, COZ_FP_NOT_SAVED, COZ_FRAME_PLT, SP),
		ROW(moved_leaf, 8, COZ_FP_NOT_SAVED, COZ_FRAME_REGISTER, R8),
		{ code_place(0, LABEL(linked_leaf)), 0, COZ_FP_NOT_SAVED, COZ_FRAME_REGISTER, SP,
		  0, COZ_RETURN_REGISTER, R8 },
		ROW(syscall_leaf, 8, COZ_FP_NOT_SAVED, COZ_FRAME_REGISTER, SP),
		ROW(chain_end, 0, COZ_FP_NOT_SAVED, COZ_FRAME_UNKNOWN, 0),
	};

	set_rows(walk, rows, ARRAY_SIZE(rows));
}

static bool is_in_a_leaf(const struct walk *walk, const union sample *sample)
{
	return user_frame(sample) >= code_place(walk->object, LABEL(early_stub)) &&
	       user_frame(sample) < code_place(walk->object, LABEL(chain_end));
}

static long depth_of(const union sample *sample)
{
	return sample->fields.nr_frames - sample->fields.nr_kernel_frames;
}

static bool has_right_callers(const struct walk *walk, const union sample *sample)
{
	const __u64 *callers = sample->fields.frames + sample->fields.nr_kernel_frames + 1;
	const char *const calls[] = {
		LABEL(clobbering_call), LABEL(saved_sp_call), LABEL(realigned_call),
		LABEL(guessed_call), LABEL(plain_call), LABEL(outermost_call),
	};

	if (depth_of(sample) != 1 + ARRAY_SIZE(calls))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(calls); i++) {
		if (callers[i] != code_place(walk->object, calls[i] + 1))
			return false;
	}
	return true;
}

/* Of the samples in a leaf. */
struct census {
	long all;
	long right;
	long selected;
	long in_kernel;
	long callerless;
	long deepest;
	long deep;
	long words;	/* that they took in a ring */
};

static struct census run_job(struct walk *walk, long (*job)(long), const void *argument)
{
	struct census census = {};
	union sample sample;

	REQUIRE(worker_call(walk->worker, job, (long)argument) == (long)argument);
	while (rings_next(&walk->rings, &sample)) {
		if (!is_in_a_leaf(walk, &sample))
			continue;
		census.all++;
		census.right += has_right_callers(walk, &sample);
		census.selected += !!(sample.fields.flags & COZ_SAMPLE_SELECTED);
		census.in_kernel += !!(sample.fields.flags & COZ_SAMPLE_KERNEL);
		census.callerless += depth_of(&sample) == 1;
		census.deep += !!(sample.fields.flags & COZ_SAMPLE_DEEP);
		census.words += sizeof(sample.fields) / sizeof(*sample.words) +
				sample.fields.nr_frames - sample.fields.nr_shared_frames;
		census.deepest = MAX(census.deepest, depth_of(&sample));
	}
	REQUIRE(census.all >= 20);
	return census;
}

TEST(rows_give_the_callers_without_frame_pointers)
{
	const char *const leaves[] = {
		LABEL(early_stub), LABEL(late_stub), LABEL(moved_leaf), LABEL(linked_leaf),
		LABEL(syscall_leaf),
	};
	struct walk walk = walk_open(worker_new());
	struct census census = run_job(&walk, job_chain, leaves[0]);

	EXPECT_EQ(1, census.deepest);
	set_right_rows(&walk);
	for (size_t i = 0; i < ARRAY_SIZE(leaves); i++) {
		census = run_job(&walk, job_chain, leaves[i]);
		EXPECT_GE(census.right, census.all * 9 / 10);
	}
	EXPECT_GT(census.in_kernel, census.all / 4);
}

static struct census run_selecting(struct walk *walk, const char *start)
{
	struct coz_range range = { code_place(walk->object, start),
				   code_place(walk->object, start + 2) };
	struct coz_experiment experiment = {
		.selector = { .ranges = (uintptr_t)&range, .nr_ranges = 1 },
		.deadline_ns = COZ_MAX_DEADLINE_NS,
		.window_point = COZ_NO_WINDOW_POINT,
	};
	struct census census;

	REQUIRE(try_ioctl(walk->session, COZ_IOC_BEGIN, &experiment) == 0);
	census = run_job(walk, job_chain, LABEL(early_stub));
	REQUIRE(session_end(walk->session).tally.selected_samples >= (uint64_t)census.selected);
	return census;
}

TEST(a_selected_call_is_credited_with_its_callee)
{
	struct walk walk = walk_open(worker_new());
	struct census census;

	set_right_rows(&walk);
	census = run_selecting(&walk, LABEL(plain_call));
	EXPECT_GE(census.selected, census.all * 9 / 10);
	/* Where the call returns to is not the call. */
	census = run_selecting(&walk, LABEL(plain_call) + 2);
	EXPECT_EQ(0, census.selected);
}

static void set_garbage_rows(struct walk *walk, uint32_t seed)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);
	uint32_t count = LABEL(chain_end) - LABEL(chain);
	g_autofree struct coz_unwind_row *rows = g_new(struct coz_unwind_row, count);

	for (uint32_t i = 0; i < count; i++) {
		/* Wild rows end a walk at once, so most are plausible. */
		bool wild = !g_rand_int_range(random, 0, 4);

		rows[i] = (struct coz_unwind_row){
			.offset = code_place(0, LABEL(chain) + i),
			.base_offset = wild ? g_rand_int(random) : g_rand_int(random) % 4 * 8,
			.fp_offset = wild ? g_rand_int(random) : g_rand_int(random) % 4 * -8,
			.rule = g_rand_int_range(random, 0, COZ_FRAME_GOROUTINE + 1),
			.reg = wild ? g_rand_int_range(random, 0, COZ_UNWIND_REGISTERS) : SP,
			.return_offset = wild ? (int16_t)g_rand_int(random) : -8,
			.return_rule = wild && g_rand_boolean(random),
			.return_reg = g_rand_int_range(random, 0, COZ_UNWIND_REGISTERS),
		};
	}
	set_rows(walk, rows, count);
}

TEST(garbage_rows_give_wrong_frames_and_nothing_worse)
{
	struct worker *worker = worker_new();
	long deepest = 0;

	for (uint32_t seed = 0; seed < GARBAGE_SEEDS; seed++) {
		struct walk walk = walk_open(worker);
		struct census census;

		set_garbage_rows(&walk, seed);
		census = run_job(&walk, job_chain, LABEL(early_stub));
		deepest = MAX(deepest, census.deepest);
		walk_close(&walk);
	}
	EXPECT_GT(deepest, 1);
}

static char *map_page(int protection)
{
	char *page = mmap(NULL, PAGE, protection, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	REQUIRE(page != MAP_FAILED);
	return page;
}

TEST(a_stack_pointer_astray_ends_the_walk)
{
	char *untouched = map_page(PROT_READ | PROT_WRITE);
	const uintptr_t pointers[] = {
		0, PAGE + 1, (uintptr_t)map_page(PROT_NONE), (uintptr_t)untouched,
		(1UL << 47) - 4, 1UL << 63, 0xffffffff81000000, -8UL,
	};
	struct walk walk = walk_open(worker_new());
	unsigned char resident;

	set_right_rows(&walk);
	for (size_t i = 0; i < ARRAY_SIZE(pointers); i++) {
		struct census census = run_job(&walk, job_astray, (void *)pointers[i]);

		/* The first and last instructions are on the real stack. */
		EXPECT_GE(census.callerless, census.all * 3 / 4);
	}
	ASSERT_EQ(0, mincore(untouched, PAGE, &resident));
	EXPECT_FALSE(resident & 1);
}

/* For job_astray(), in a worker that is made later. Each call comes @run times in a row. */
static const char *const *stack_of(size_t depth, size_t run)
{
	const char **returns = g_new0(const char *, depth);

	for (size_t i = 0; i < depth - 1; i++)
		returns[i] = LABEL(astray) + 1 + i / run % 3;
	return returns;
}

TEST(a_stack_through_very_many_mappings_ends_early)
{
	const size_t depth = 4 * COZ_MAX_LOOKUPS, copies = 9;
	uint64_t offset = code_place(0, LABEL(astray)) + 1;
	const char **returns = g_new0(const char *, depth + 1);
	int fd = open("/proc/self/exe", O_RDONLY);
	struct census census;
	struct walk walk;

	for (size_t i = 0; i < copies; i++) {
		const char *copy =
			mmap(NULL, offset + PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);

		ASSERT_NE(MAP_FAILED, copy);
		for (size_t frame = i; frame < depth; frame += copies)
			returns[frame] = copy + offset;
	}
	walk = walk_open(worker_new());
	set_right_rows(&walk);
	census = run_job(&walk, job_astray, returns);
	EXPECT_GE(census.deep, census.all * 9 / 10);
	EXPECT_GE(census.deepest, COZ_MAX_LOOKUPS);
	EXPECT_LE(census.deepest, COZ_MAX_LOOKUPS + (long)copies);
}

TEST(a_stack_past_the_limit_is_cut_and_counted_unless_selected)
{
	const void *longest = stack_of(COZ_MAX_FRAMES, RUN);
	const void *too_long = stack_of(COZ_MAX_FRAMES + 1, RUN);
	const struct coz_range elsewhere = { COZ_PLACE(1, 0), COZ_PLACE(1, 1) };
	const struct coz_range any_file = { COZ_PLACE(1, 0), COZ_PLACE(COZ_LAST_OBJECT, 0) };
	struct coz_experiment experiment = {
		.selector.ranges = (uintptr_t)&elsewhere,
		.selector.nr_ranges = 1,
		.deadline_ns = COZ_MAX_DEADLINE_NS,
		.window_point = COZ_NO_WINDOW_POINT,
	};
	struct walk walk = walk_open(worker_new());
	struct census census;

	set_right_rows(&walk);
	census = run_job(&walk, job_astray, longest);
	EXPECT_EQ(COZ_MAX_FRAMES, census.deepest);
	EXPECT_EQ(0, census.deep);
	EXPECT_EQ(0, session_status(walk.session).tally.deep_ns);

	ASSERT_EQ(0, try_ioctl(walk.session, COZ_IOC_BEGIN, &experiment));
	census = run_job(&walk, job_astray, too_long);
	EXPECT_EQ(COZ_MAX_FRAMES, census.deepest);
	EXPECT_GE(census.deep, census.all * 9 / 10);
	EXPECT_NEAR(JOB_NS, session_end(walk.session).tally.deep_ns, 10);

	/* No caller could put these samples in a system call. */
	experiment.selector.flags = COZ_SELECT_SYSCALL;
	ASSERT_EQ(0, try_ioctl(walk.session, COZ_IOC_BEGIN, &experiment));
	EXPECT_GT(run_job(&walk, job_astray, too_long).deep, 0);
	EXPECT_EQ(0, session_end(walk.session).tally.deep_ns);

	experiment.selector.flags = COZ_SELECT_ANY_CODE;
	ASSERT_EQ(0, try_ioctl(walk.session, COZ_IOC_BEGIN, &experiment));
	EXPECT_GT(run_job(&walk, job_astray, too_long).deep, 0);
	EXPECT_EQ(0, session_end(walk.session).tally.deep_ns);

	/* Nor in a library, once the program has a frame. */
	experiment.selector.flags = COZ_SELECT_NO_CALLBACKS;
	experiment.selector.callers = (uintptr_t)&any_file;
	experiment.selector.nr_callers = 1;
	ASSERT_EQ(0, try_ioctl(walk.session, COZ_IOC_BEGIN, &experiment));
	EXPECT_GT(run_job(&walk, job_astray, too_long).deep, 0);
	EXPECT_EQ(0, session_end(walk.session).tally.deep_ns);
}

TEST(a_recursion_has_each_of_its_frames)
{
	const char *const *returns = stack_of(4 * RUN, RUN);
	struct walk walk = walk_open(worker_new());
	union sample sample;
	long whole = 0;

	set_right_rows(&walk);
	worker_call(walk.worker, job_astray, (long)returns);
	while (rings_next(&walk.rings, &sample)) {
		const __u64 *callers = sample.fields.frames + sample.fields.nr_kernel_frames + 1;

		if (depth_of(&sample) != 4 * RUN)
			continue;
		for (size_t i = 0; returns[i]; i++)
			ASSERT_EQ(code_place(walk.object, returns[i] - 1), callers[i]);
		whole++;
	}
	EXPECT_GT(whole, 20);
}

TEST(a_steady_deep_stack_takes_little_of_a_ring)
{
	const void *longest = stack_of(COZ_MAX_FRAMES, 1);
	struct walk walk = walk_open(worker_new());
	struct census census;

	set_right_rows(&walk);
	census = run_job(&walk, job_astray, longest);
	EXPECT_EQ(COZ_MAX_FRAMES, census.deepest);
	EXPECT_LT(census.words, census.all * COZ_MAX_FRAMES / 10);
	EXPECT_EQ(0, session_status(walk.session).lost_samples);
}

TEST_HARNESS_MAIN
