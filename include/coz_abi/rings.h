/* SPDX-License-Identifier: (GPL-2.0 WITH Linux-syscall-note) OR MIT */
/* Part of coz_abi.h, which includes it: samples, the links of the critical path, and trace events. */
#ifndef COZ_ABI_RINGS_H
#define COZ_ABI_RINGS_H

/*
 * Samples come in one ring for each CPU. mmap() all nr_rings * ring_stride bytes, shared and
 * writable, from offset 0. @head and @tail count words and never wrap; word n is at
 * data[n % ring_words], so a sample may straddle the end. Load @head with acquire order, read the
 * samples before it, and store @tail with release order. The kernel trusts nothing in the mapping.
 */
struct coz_ring {
	__u64 head;		/* written by the kernel */
	__u64 reserved1[7];
	__u64 tail;		/* written by the reader */
	__u64 reserved2[7];
	__u64 data[];
};

#define COZ_SAMPLE_SELECTED	(1U << 0)	/* by the running experiment */
#define COZ_SAMPLE_KERNEL	(1U << 1)	/* the CPU was in the kernel */
#define COZ_SAMPLE_PROBE	(1U << 2)	/* in a probe's trap: its one frame is 0 */
#define COZ_SAMPLE_CUT		(1U << 3)	/* frames may be missing: the mappings were locked */
#define COZ_SAMPLE_DEEP		(1U << 4)	/* the user stack goes on past a limit */
#define COZ_SAMPLE_SOFTIRQ	(1U << 5)
#define COZ_SAMPLE_DISTORTED	(1U << 6)	/* pauses may have moved the critical path */
#define COZ_SAMPLE_DETOUR	(1U << 7)	/* see struct coz_link */

enum coz_sample_type {
	COZ_TYPE_CPU,
	COZ_TYPE_STACK,		/* only the user frames of a wait, or of its end; it weighs 0 */
	COZ_TYPE_WAIT,		/* this and the rest have no frames */
	COZ_TYPE_VISIT,
	COZ_TYPE_REQUEST,	/* the end of one that has a sample on its path */
};

/* An id is about when its sample was taken. It is larger than its parent's, and never 0. */
#define COZ_ID_CPU_BITS		13
#define COZ_ID_TIME_SHIFT	8
#define COZ_ID_TIME(id)		((id) >> COZ_ID_CPU_BITS << COZ_ID_TIME_SHIFT)

/* The point that the last member's exit visits. */
#define COZ_EXIT_POINT		COZ_MAX_POINTS

/*
 * A sample's place on the critical path. @parent is the latest sample that it had to come after, or
 * 0. It may be in another ring, or have been lost.
 *
 * A wait lasts from @began to the sample's time. One that is shorter than its weight_ns stands for
 * that much waiting, and any other for itself. COZ_WAIT_MEMBER takes no time of the path, since its
 * parent is the waker's. So it is with COZ_WAIT_CPU behind a member, which is a COZ_WAIT_MEMBER with
 * a @wait_for_cpu. With COZ_SAMPLE_DETOUR the thread seldom waits there: the path follows @cause
 * back to @began, and then @parent.
 *
 * A visit or a request stands for @visits of its type, since not all are written. Both have the
 * @began of the request that they end, or 0. Counters write neither.
 */
struct coz_link {
	__u64 id;
	__u64 parent;
	__u64 cause;
	__u64 began;
	__u64 stack;		/* a wait's: the id of a COZ_TYPE_STACK, which comes later; or 0 */
	__u64 release;		/* the same, of the member that ended it */
	__u32 visits;
	__u8 type;		/* enum coz_sample_type */
	__u8 wait;		/* enum coz_wait */
	__u8 wait_for_cpu;
	__u8 point;
};

#define COZ_NO_SYSCALL		(-1)

/*
 * @frames has the kernel's frames and then the user's, each innermost first, with callers at their
 * calls. There is at least one user frame, which is 0 if nothing is known, except in a softirq.
 *
 * A walk ends after COZ_MAX_FRAMES, or once it has had to look up COZ_MAX_LOOKUPS mappings, which
 * takes a stack that keeps passing through more than eight of them.
 *
 * A softirq is not the work of the thread that it interrupts. Its sample has COZ_SAMPLE_SOFTIRQ and
 * COZ_SAMPLE_KERNEL, only the softirq's own frames, and no system call. But NET_RX that delivers
 * what the thread has just sent, as over loopback, counts as the thread's own time in the kernel.
 *
 * In a ring, the last @nr_shared_frames of the @nr_frames are left out. They are the same as the
 * last frames of that ring's previous sample that had any, so a reader must not skip samples.
 */
struct coz_sample {
	__u64 time;
	__s32 pid;
	__s32 tid;
	__u32 weight_ns;	/* the CPU time that it stands for */
	__u16 flags;
	__u16 nr_frames;	/* of both kinds */
	__u16 nr_kernel_frames;
	__u16 nr_shared_frames;
	__s16 syscall;		/* the 64-bit system call that it is in, or COZ_NO_SYSCALL */
	__u8 softirq;		/* the vector, with COZ_SAMPLE_SOFTIRQ */
	__u8 quota;		/* that its thread is under: see struct coz_cgroup_quota */
	char name[16];		/* the process's; ends with a 0 */
	struct coz_link link;
	__u64 frames[];
};

#define COZ_MAX_SAMPLE_WORDS \
	(sizeof(struct coz_sample) / sizeof(__u64) + COZ_MAX_KERNEL_FRAMES + COZ_MAX_FRAMES)

enum coz_event_kind {
	COZ_EVENT_PAUSE,	/* written as it ends, which may be 4 ms after its experiment */
	COZ_EVENT_WAKE,		/* by a member that had served another amount of delay */
};

/*
 * COZ_IOC_TRACE, given a pointer to __u32 flags, of which there are none, starts a second set of
 * rings that carries these. It is mapped like the first, from the offset at which that ends. Wakes
 * use only half of a ring. EEXIST: the session has them already.
 */
struct coz_event {
	__u64 began;		/* of a wake: when it was sent */
	__u64 ended;		/* and when the thread got a CPU */
	__s32 pid;		/* like any of the four: 0 if the opener can't see it */
	__s32 tid;
	char name[16];		/* the thread's; ends with a 0 */
	__u32 kind;		/* enum coz_event_kind; pass over others */
	__u32 reserved;
	__s32 waker_pid;
	__s32 waker_tid;
	__s64 delay_ns;		/* how much more the waker had served than the thread */
};

#endif
