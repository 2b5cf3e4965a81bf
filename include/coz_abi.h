/* SPDX-License-Identifier: (GPL-2.0 WITH Linux-syscall-note) OR MIT */
/*
 * The interface of coz.ko, and its specification.
 *
 * /dev/coz is the data path. One open file is one session: a set of member threads, the files
 * that they run, progress points, and at most one experiment at a time. Closing and unmapping the
 * file ends the session, removes its probes and lets every thread run free.
 *
 * The generic netlink family "coz" is the control path: it lists, starts and stops sessions, and
 * announces events.
 *
 * Every open, ioctl, mmap, netlink request and subscription needs CAP_SYS_ADMIN in the initial
 * user namespace (else EPERM, or EACCES from the device node's mode); without it, poll() gives only
 * POLLERR. Bad pointers and descriptors give EFAULT and EBADF. Unknown flags, non-zero reserved
 * fields and values past a COZ_MAX_* are refused with EINVAL; a full table gives ENOSPC; an unknown
 * ioctl gives ENOTTY. Times are nanoseconds of CLOCK_MONOTONIC. Pids on the device are those of the
 * opener's pid namespace, and pids on netlink those of the initial one.
 */
#ifndef COZ_ABI_H
#define COZ_ABI_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define COZ_ABI_VERSION		2
#define COZ_DEVICE_PATH		"/dev/coz"

#define COZ_MAX_SESSIONS	64		/* on the machine; open() gives ENOSPC */
#define COZ_MAX_ENDED		64		/* ended sessions that are remembered */
#define COZ_MAX_FILTERS		64		/* in a domain */
#define COZ_MAX_MEMBERS		262144		/* threads in a session */
#define COZ_MAX_OBJECTS		16384		/* files that a session knows at once */
#define COZ_MAX_VERSIONS	16		/* objects for one file that keeps changing */
#define COZ_MAX_POINTS		32		/* progress points in a session */
#define COZ_MAX_PROBES		4096		/* probed instructions in a session */
#define COZ_MAX_NUMBERED_PROBES 64		/* probed system calls, or counters, likewise */
#define COZ_MAX_LATENCIES	8		/* points that have ever had begins or ends */
#define COZ_MAX_QUOTAS		64		/* numbers for cgroups' quotas, likewise */
#define COZ_MAX_SYSCALL		1023
#define COZ_MAX_OBJECT_ROWS	(1 << 22)	/* unwind rows for one object */
#define COZ_MAX_SESSION_ROWS	(1 << 24)
#define COZ_MAX_RANGES		65536		/* in each of a selector's sets */
#define COZ_MAX_FRAMES		1024		/* user frames in a sample */
#define COZ_MAX_LOOKUPS		128		/* of mappings, for one sample */
#define COZ_MAX_KERNEL_FRAMES	128
#define COZ_MAX_DEADLINE_NS	60000000000ULL	/* from now to an experiment's deadline */

#define COZ_SPEEDUP_SCALE	10000		/* a speedup of 100% */
#define COZ_MAX_CPU_FACTOR	20		/* times as many CPUs, for COZ_WAIT_CPU */

/* COZ_IOC_INFO: constants of the module and of this session. Its layout never changes. */
struct coz_info {
	__u32 abi_version;
	__u32 session;		/* this session's number, never 0 */
	__u32 nr_rings;		/* one for each possible CPU */
	__u32 ring_words;	/* 64-bit words of data in a ring; a power of two */
	__u32 ring_stride;	/* bytes from one ring to the next */
	__u32 sample_period_ns;	/* the mean; each period is jittered */
};

/*
 * COZ_IOC_ADD_TARGET: every thread and descendant of a process, present and future, becomes a
 * member. The process that opened the session never does. Adding a target twice is harmless.
 *
 * ESRCH: no such process, or it has exited. EINVAL: a kernel thread, or the opener itself.
 * EBUSY: one of the threads is in the session that @rival then names; those added so far stay.
 * EEXIST: the session has a domain.
 */
struct coz_target {
	__s32 pid;
	__u32 flags;
	__u32 rival;		/* out */
	__u32 reserved;
};

enum coz_filter_kind {
	COZ_FILTER_NAME,	/* if there are any of these, a process must match one */
	COZ_FILTER_NOT_NAME,
	COZ_FILTER_NOT_PID,	/* that process, but not its children; ESRCH if there is none */
};

/* A process's name is the comm of its first thread: at most 15 bytes. */
struct coz_filter {
	__u32 kind;		/* enum coz_filter_kind */
	__s32 pid;		/* 0 for the other kinds */
	char pattern[32];	/* ends with a 0; * and % match any text; empty with a pid */
};

#define COZ_WHOLE_MACHINE	(-1)

/*
 * COZ_IOC_SET_DOMAIN: instead of targets, a rule. A thread is a member for as long as it is in
 * @cgroup or below it, and its process passes the filters: it joins and leaves as it is born, is
 * moved or is renamed. Kernel threads, the opener, and processes that the opener's pid namespace
 * can't see never join. A process that joins in mid-life gets its probes a moment later.
 *
 * EEXIST: the session has had members, or has a domain. EBADF: not a directory of cgroup v2.
 * EOPNOTSUPP: the kernel has no cgroups. EBUSY: a thread is in the session that @rival then names,
 * or that session's cgroup and this one nest and one of the two has no filters. After EBUSY, ENOMEM
 * or ENOSPC, close the session. A thread that comes later from another session stays there, and is
 * counted as missed.
 */
struct coz_domain {
	__u64 filters;		/* pointer to struct coz_filter[] */
	__u32 nr_filters;
	__s32 cgroup;		/* a descriptor, or COZ_WHOLE_MACHINE */
	__u32 flags;
	__u32 rival;		/* out */
};

/* COZ_IOC_PROCESSES: the live processes whose first thread is a member, oldest member first. */
struct coz_processes {
	__u64 pids;		/* pointer to __s32[room] */
	__u32 room;		/* at most COZ_MAX_MEMBERS */
	__u32 count;		/* out: how many there are, which may be more than were stored */
};

/*
 * Code is named by object and file offset, so one name serves every process that maps the file.
 * Objects are numbered 1, 2, 3... as the session meets them, in a sample or in COZ_IOC_ADD_OBJECT.
 * After COZ_LAST_OBJECT the numbers go round, passing over those in use. A file whose size or
 * modification time has changed is a new object, and the probes on the old one are put into no more
 * processes. An overwrite that keeps both goes unnoticed.
 *
 * The session holds a file that was added, opened or probed until it is released. One that was only
 * sampled is held while it is mapped, and then for 10 s; if it is deleted, for 1 s, or less if its
 * disk is nearly full. Its next sample takes it again. No lock or lease of a member's is ever held.
 *
 * COZ_IOC_ADD_OBJECT: @fd, a regular file open for reading, in; its number out.
 *
 * COZ_IOC_OPEN_OBJECT: @id in (else ENOENT); a new read-only, close-on-exec @fd out. This works
 * for a file that is deleted or in another mount namespace, and after its process has exited.
 * ESTALE: the file is no longer held, or has changed.
 *
 * COZ_IOC_RELEASE_OBJECT: let go of the file of @id. It keeps its number and unwind rows, so its
 * samples are still named and selected, and only COZ_IOC_ADD_OBJECT takes it again. EBUSY: it has
 * probes. With COZ_OBJECT_FORGET the number, rows and probes go too. EBUSY: it is held and mapped.
 */
struct coz_object {
	__u32 id;
	__s32 fd;
	__u32 flags;
	__u32 reserved;
};

#define COZ_LAST_OBJECT		0xfc000
#define COZ_OBJECT_FORGET	(1U << 0)

#define COZ_OBJECT_GONE		(1U << 0)	/* deleted, written over, or no longer held */
#define COZ_OBJECT_PROBED	(1U << 1)	/* has probes, and is not gone */

struct coz_idle_object {
	__u32 id;
	__u32 flags;
};

/*
 * COZ_IOC_IDLE_OBJECTS: the objects that have not been released, and that no process maps or whose
 * mount has gone. Their samples so far are all in the rings.
 */
struct coz_idle_objects {
	__u64 objects;		/* pointer to struct coz_idle_object[room] */
	__u32 room;		/* at most COZ_MAX_OBJECTS */
	__u32 count;		/* out: how many there are, which may be more than were stored */
};

/* A place in the code. Object 0 is memory with no file behind it, and its offset means nothing. */
#define COZ_OBJECT_KERNEL		0xffffe	/* with its modules */
#define COZ_OBJECT_VDSO			0xfffff	/* the 64-bit one, the same in every process */
#define COZ_OFFSET_BITS			44
#define COZ_MAX_OFFSET			((1ULL << COZ_OFFSET_BITS) - 1)
#define COZ_PLACE(object, offset)	((__u64)(object) << COZ_OFFSET_BITS | (offset))
#define COZ_PLACE_OBJECT(place)		((__u32)((place) >> COZ_OFFSET_BITS))
#define COZ_PLACE_OFFSET(place)		((place) & COZ_MAX_OFFSET)

/*
 * The kernel's offsets are not addresses: they are such that this function is at this offset. A
 * module's offsets still hint at where the kernel is, so keep them out of files.
 */
#define COZ_KERNEL_ANCHOR		"schedule"
#define COZ_KERNEL_ANCHOR_OFFSET	(1ULL << 32)

/*
 * COZ_IOC_KERNEL_SYMBOL: the name of the symbol that holds @place, as in /proc/kallsyms, and cut if
 * it is too long. EINVAL: @place is not in COZ_OBJECT_KERNEL. ENOENT: no symbol holds it.
 */
struct coz_kernel_symbol {
	__u64 place;
	char name[248];		/* out; ends with a 0 */
};

/*
 * A row tells how to find a frame's base, which is the caller's stack pointer, and its return
 * address. REG is the value of the register that DWARF numbers @reg. Past the innermost frame only
 * the stack and frame pointers are known. Any other ends the walk, as does one that the CPU lacks.
 */
enum coz_frame_rule {
	COZ_FRAME_UNKNOWN,	/* try the frame pointer, as for code with no row */
	COZ_FRAME_REGISTER,	/* REG + base_offset */
	COZ_FRAME_PLT,		/* REG + 8, and 8 more if address % 16 >= base_offset */
	COZ_FRAME_SAVED_SP,	/* the word at REG + base_offset, plus 8 */
	COZ_FRAME_REALIGNED,	/* the word at REG + base_offset; fp_offset counts from REG */
	COZ_FRAME_OUTERMOST,	/* nobody called it: a thread's start, or a signal's return */
};

enum coz_return_rule {
	COZ_RETURN_SAVED,	/* the word at the base + return_offset */
	COZ_RETURN_REGISTER,	/* the value of return_reg */
};

#define COZ_UNWIND_REGISTERS	32
#define COZ_FP_NOT_SAVED	0x7fff

struct coz_unwind_row {
	__u32 offset;		/* in the file; the row holds up to the next one's */
	__s32 base_offset;
	__s16 fp_offset;	/* base to the saved frame pointer, or COZ_FP_NOT_SAVED */
	__u8 rule;		/* enum coz_frame_rule */
	__u8 reg;		/* below COZ_UNWIND_REGISTERS, like return_reg */
	__s16 return_offset;	/* -8 after an x86-64 call */
	__u8 return_rule;	/* enum coz_return_rule */
	__u8 return_reg;
};

/*
 * COZ_IOC_SET_UNWIND: give an object, or COZ_OBJECT_VDSO, its rows. A wrong row gives wrong frames
 * and nothing worse. ENOENT: no such object. EEXIST: it has rows already.
 */
struct coz_unwind {
	__u64 rows;		/* pointer to struct coz_unwind_row[], strictly ascending */
	__u32 nr_rows;
	__u32 object;
	__u32 flags;
	__u32 reserved;
};

/* At most one of these two. A begin is no visit; an end is one. See COZ_IOC_LATENCY. */
#define COZ_PROBE_BEGIN		(1U << 0)
#define COZ_PROBE_END		(1U << 1)

/* And at most one of these, which make @place a plain number. */
#define COZ_PROBE_SYSCALL	(1U << 2)	/* a 64-bit system call, counted as it is entered */
#define COZ_PROBE_COUNTER	(1U << 3)	/* a word of the page of counters */

/*
 * COZ_IOC_ADD_PROBE: each time that a member executes the instruction at @place, @point is visited.
 * A point may have many probes. @place must be the first byte of an instruction: the kernel can't
 * check that. Only processes that map @place as code get the breakpoint.
 *
 * ENOENT: no such object, or no page of counters. ESTALE: the file has changed, or another session
 * still probes its old contents there. EEXIST: the point has this probe already, or any point has
 * this counter. EOPNOTSUPP: the kernel can't trace system calls, or the instruction can't be
 * probed safely, whether or not a member maps it yet. docs/points.md lists those.
 *
 * COZ_IOC_CLEAR_POINT, given a pointer to a __u32, removes that point's probes and zeroes its
 * latency figures; its count of visits stays. EBUSY: an experiment has not been collected.
 */
struct coz_probe {
	__u64 place;
	__u32 point;		/* below COZ_MAX_POINTS */
	__u32 flags;
	__u64 semaphore;	/* file offset of a 16-bit USDT semaphore to raise, or 0 */
};

/*
 * COZ_IOC_SHARE_COUNTERS, given a pointer to a __u64 address, pins that page of the caller's
 * writable memory, for members to count visits in. The module reads the words that have probes
 * when it samples a member and when one leaves a CPU, though at only some of those if they are very
 * many. It reads them in the order that they were added: so add a latency's begins before its ends.
 * EEXIST: the session has a page already.
 */
#define COZ_COUNTER_WORDS	512

/* Places from @start up to, but not including, @end. */
struct coz_range {
	__u64 start;
	__u64 end;
};

/*
 * What a thread that is off its CPU waits for. Who ends the wait decides that. A reply is a message
 * on a socket that the member's side connected. On a pipe, or any channel that has no sides, it is
 * a message within a latency point's request.
 */
enum coz_wait {
	COZ_WAIT_NONE,
	COZ_WAIT_DISK,
	COZ_WAIT_NETWORK,	/* for an outsider's reply, or for room to send to it */
	COZ_WAIT_TIMER,		/* a sleep or a timeout */
	COZ_WAIT_OTHER,		/* another device, or a kernel thread */
	COZ_WAIT_CPU,		/* in a run queue */
	COZ_WAIT_THROTTLED,	/* by a cgroup's quota */
	COZ_WAIT_IDLE,		/* for an outsider, and for no reply */
	COZ_WAIT_MEMBER,	/* for a lock, a message or the like */
	COZ_NR_WAITS
};

/* These are part of the call that waits. The others end when something else is done. */
#define COZ_WAITS_OF_CALLS \
	(1U << COZ_WAIT_DISK | 1U << COZ_WAIT_NETWORK | 1U << COZ_WAIT_TIMER | 1U << COZ_WAIT_OTHER)

#define COZ_SELECT_ANY_CODE	(1U << 0)	/* whatever its frames are */
#define COZ_SELECT_IN_KERNEL	(1U << 1)	/* only if it has COZ_SAMPLE_KERNEL */
#define COZ_SELECT_SYSCALL	(1U << 2)	/* only in @syscall */
#define COZ_SELECT_PROCESS	(1U << 3)	/* only if its name matches @process */
#define COZ_SELECT_NO_CALLBACKS	(1U << 4)	/* see below */
#define COZ_SELECT_ONLY_WAITS	(1U << 5)	/* and no time on a CPU */

/*
 * Which samples an experiment speeds up; all zeros select none. A sample must meet the conditions
 * in @flags. It must also have a frame in @ranges, or else a frame in @callees and another in
 * @callers that is further out, by any distance. User frames are further out than kernel frames.
 *
 * With COZ_SELECT_NO_CALLBACKS, @ranges is a library and @callers is the program that uses it. The
 * frame in @ranges must then be a user frame, and no further out than the innermost frame in
 * @callers. If there is none in @callers, it must be the innermost user frame.
 *
 * @process is a pattern like a filter's. If its first 15 bytes have no wildcard, the rest is
 * ignored, as it is in a name. A sample with COZ_SAMPLE_SOFTIRQ belongs to no process, and one with
 * COZ_SAMPLE_PROBE is never selected.
 *
 * A wait of a kind in @waits is selected by its user frames and its system call, so @waits can't go
 * with COZ_SELECT_IN_KERNEL or COZ_SELECT_PROCESS. A timer's slack is no part of a wait. COZ_WAIT_CPU
 * stands for 1 / (1 - speedup) times as many CPUs, up to COZ_MAX_CPU_FACTOR, and needs just
 * COZ_SELECT_ANY_CODE and COZ_SELECT_ONLY_WAITS.
 */
struct coz_selector {
	__u64 ranges;		/* these three point to struct coz_range[]: */
	__u64 callers;		/* ascending, disjoint, and none empty */
	__u64 callees;
	__u32 nr_ranges;	/* any of these three may be 0 */
	__u32 nr_callers;
	__u32 nr_callees;
	__u32 flags;
	__u32 syscall;		/* at most COZ_MAX_SYSCALL; 0 without its flag */
	__u32 waits;		/* 1 << enum coz_wait: of COZ_WAITS_OF_CALLS, or COZ_WAIT_CPU alone */
	char process[32];	/* ends with a 0; empty without its flag */
};

#define COZ_NO_WINDOW_POINT		0xffffffffU

/*
 * Instead of a virtual speedup, a real slowdown: every member pauses for @speedup of the CPU time
 * that it uses, in any code, and the window's virtual time is its real time. If the rate of visits
 * doesn't fall, something other than the program sets it.
 */
#define COZ_EXPERIMENT_SLOWDOWN	(1U << 0)

/*
 * COZ_IOC_BEGIN: virtually speed up the time that @selector selects. EBUSY: the last
 * experiment has not been collected with COZ_IOC_END. EAGAIN: the session is deferred.
 *
 * The measured window runs from one visit of @window_point to another. It opens at the first visit
 * after @warmup_ns, and closes at the first visit that is both @length_ns and @min_visits later.
 * With COZ_NO_WINDOW_POINT it opens at once, and closes when the last member exits or at
 * COZ_IOC_END.
 *
 * Pauses stop, and all debts are dropped, when the window closes or @deadline_ns has passed,
 * whatever the caller does. COZ_IOC_EXTEND, given a pointer to a __u64, moves the deadline to that
 * long from now; ETIME if the experiment is over, ENOENT if there is none.
 *
 * A throttle shrinks as the CPU time of the members under its quota does, if it follows another by
 * one period, or up to three in a series. Else it is a fixed wait. @critical_quotas are those that
 * hold up progress in every period. Once the selected code has run outside one of them, its members
 * spin away @speedup of their CPU time, up to 90%, and all others pause as much.
 *
 * poll() gives POLLIN once the window has closed, and POLLHUP once a session with no domain has had
 * members and all have exited. It gives nothing for the deadline or for samples: use a timeout.
 */
struct coz_experiment {
	struct coz_selector selector;
	__u64 warmup_ns;	/* at most COZ_MAX_DEADLINE_NS, like the next three */
	__u64 length_ns;
	__u64 deadline_ns;
	__u64 quota_period_ns;	/* of COZ_QUOTA_UNNAMED; 0 for the kernel's default */
	__u64 critical_quotas;	/* a mask of their numbers, without COZ_QUOTA_NONE */
	__u32 window_point;
	__u32 min_visits;
	__u32 speedup;		/* 0 to COZ_SPEEDUP_SCALE */
	__u32 flags;
};

/* What the members did, over a window or over the whole session. */
struct coz_tally {
	__u64 samples;
	__u64 sampled_ns;	/* the CPU time that those stand for */
	__u64 selected_samples;
	__u64 selected_ns;	/* with a guess for each sample that is COZ_SAMPLE_CUT */
	__u64 probe_ns;		/* at least this part of sampled_ns went on probes */
	__u64 deep_ns;		/* in COZ_SAMPLE_DEEP samples that more frames might select */
	__u64 pauses;
	__u64 paused_ns;	/* summed over threads, like the next two */
	__u64 waited_ns;	/* in selected waits, as they end */
	__u64 foreseen_ns;	/* others pause for at most the speedup's share of this */
	__u64 throttled_ns;	/* summed over CPUs */
	__u64 visits[COZ_MAX_POINTS];
};

enum coz_window {
	COZ_WINDOW_UNOPENED, /* the window point was never visited: the rest of the result is 0 */
	COZ_WINDOW_CUT,		/* ended by the deadline or COZ_IOC_END, between two visits */
	COZ_WINDOW_CLOSED,
};

/* COZ_IOC_END: end the experiment if it still runs, and collect it. ENOENT: there is none. */
struct coz_result {
	__u32 window;		/* enum coz_window */
	__u32 reserved;
	__u64 opened_at;
	__u64 real_ns;
	__s64 virtual_ns;	/* near 100% speedup, sampling error can take this below 0 */
	struct coz_tally tally;	/* counts the closing visit, and not the opening one */
};

/* Bucket n starts here, and ends where the next starts. The first and the last are open-ended. */
#define COZ_LATENCY_BUCKETS	512
#define COZ_BUCKET_BITS		4
#define COZ_BUCKET_FIRST_OCTAVE	8
#define COZ_BUCKET_FLOOR_NS(n) \
	(((1ULL << COZ_BUCKET_BITS) + (n) % (1 << COZ_BUCKET_BITS)) << \
	 ((n) / (1 << COZ_BUCKET_BITS) + COZ_BUCKET_FIRST_OCTAVE - COZ_BUCKET_BITS))

/*
 * COZ_IOC_LATENCY: the requests of @point, which is the only input. ENOENT: it has never had a
 * begin or an end. EBUSY: an experiment has not been collected. The figures start afresh whenever
 * the point gets a probe, other than a counter, or its probes go into a new target.
 */
struct coz_latency {
	__u32 point;
	__u32 reserved;
	struct {
		__u64 arrivals;
		__u64 departures;
		__u64 in_flight;
		__u64 orphans;		/* ends with nothing known to be in flight */
	} session;
	struct {			/* that of the last experiment */
		__u64 arrivals;
		__u64 departures;
		__u64 outstanding;	/* in flight at its end */
		__s64 flight_ns;	/* requests in flight, integrated over virtual time */
		__u64 unpaired;		/* edges that did not alternate on their thread */
		__u64 timed;		/* requests in the histogram */
		__s64 timed_ns;		/* the sum of their latencies */
		__u32 histogram[COZ_LATENCY_BUCKETS];	/* of a thread's begin to end, virtual */
	} window;
};

/*
 * A session goes through these in order, and may skip any but the first and the last. poll() gives
 * POLLOUT in every state but COZ_STATE_DEFERRED, and POLLPRI in COZ_STATE_STOPPING.
 */
enum coz_state {
	COZ_STATE_PREPARING,
	COZ_STATE_DEFERRED,	/* no sample is taken, and no experiment can begin */
	COZ_STATE_RECORDING,
	COZ_STATE_STOPPING,	/* nothing is paused: experiments are over as they begin */
	COZ_STATE_ENDED,	/* closed */
};

/*
 * COZ_IOC_READY, given a pointer to __u32 flags, leaves COZ_STATE_PREPARING, and does nothing in
 * any other state. A session is not deferred if COZ_CMD_START has come already.
 */
#define COZ_READY_DEFERRED	(1U << 0)
#define COZ_READY_PATH		(1U << 1)	/* the rings get every enum coz_sample_type */

/* COZ_IOC_SET_OUTCOME: what netlink is to say of the session once it has ended. The last counts. */
struct coz_outcome {
	__u64 experiments;	/* that the opener kept */
	__u32 error;		/* 0 for success, and else a positive errno below 4096 */
	__u32 reserved;
	char message[496];	/* ends with a 0 */
};

/* COZ_IOC_STATUS: the session so far. */
struct coz_status {
	__u32 state;		/* enum coz_state */
	__u32 members;		/* live threads */
	__u32 held_members;	/* those, and the ones that have exited but are not yet freed */
	__u32 objects;
	__u64 joined_members;
	__u64 missed_members;	/* for lack of memory, past the limit, or in another session */
	__u64 lost_samples;	/* taken, but the ring was full */
	__u64 lost_events;	/* not announced on netlink, because its queue was full */
	__u64 lost_trace_events;	/* their ring was full */
	__u64 throttles;	/* these two are 0: perf's rate limit doesn't stop our sampling */
	__u64 unthrottles;
	struct coz_tally tally;
};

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

/*
 * COZ_IOC_REST: the session is awake for @after_ns from now, and then rests, whatever the caller
 * does. With 0 it rests at once.
 *
 * At rest no sample is taken, the breakpoints are out, no visit is counted, and experiments are
 * over as they begin. While every session rests, so do the hooks on the scheduler, the network and
 * system calls. Members still join and leave. A new probe's breakpoint goes in for a moment, so
 * that its errors are known. Waking starts the latency figures afresh, but for those of counters,
 * whose visits are all noticed then. A process that also maps a probed file as data keeps its
 * breakpoints, which could not be put back.
 */
struct coz_rest {
	__u64 after_ns;		/* at most COZ_MAX_DEADLINE_NS */
	__u32 kept_points;	/* a mask of those that count on through the next rest to begin */
	__u32 reserved;
};

/*
 * COZ_IOC_COSTS: what the session has taken from its members so far. The hooks and the sampler are
 * timed only from the first COZ_IOC_REST on.
 */
struct coz_cpu_cost {
	__u64 sampled_ns;	/* these two as in struct coz_tally */
	__u64 probe_ns;
	__u64 after_probe_ns;	/* sampled just past a probe: at most this is the trap's return */
	__u64 hits;		/* of breakpoints */
	__u64 hook_ns;		/* estimated from some of the calls */
	__u64 sampler_ns;
};

struct coz_costs {
	__u64 cpus;		/* pointer to struct coz_cpu_cost[nr_cpus] */
	__u32 nr_cpus;		/* at most nr_rings */
	__u32 resting;		/* out: 0 or 1 */
	__u64 rested_ns;	/* out */
};

/*
 * COZ_IOC_NAME_QUOTA: a cgroup of v2 has a quota of its own. The module can't see which of a
 * thread's cgroups throttles it, so a member is under the quota of the nearest that has been named.
 * With none, it is under COZ_QUOTA_UNNAMED once a member in its cgroup has been throttled.
 *
 * Quotas are numbered in the order of naming. Naming one again changes only its period. ENOSPC: the
 * numbers are used up.
 */
#define COZ_QUOTA_NONE		0
#define COZ_QUOTA_UNNAMED	1
#define COZ_QUOTA_FIRST_NAMED	2

struct coz_cgroup_quota {
	__u64 cgroup;		/* its id, which is its folder's inode number */
	__u64 period_ns;	/* above 0, and at most COZ_MAX_DEADLINE_NS */
};

#define COZ_IOC_MAGIC		0xC2
#define COZ_IOC_INFO		_IOR(COZ_IOC_MAGIC, 0, struct coz_info)
#define COZ_IOC_STATUS		_IOR(COZ_IOC_MAGIC, 1, struct coz_status)
#define COZ_IOC_ADD_TARGET	_IOWR(COZ_IOC_MAGIC, 2, struct coz_target)
#define COZ_IOC_ADD_OBJECT	_IOWR(COZ_IOC_MAGIC, 3, struct coz_object)
#define COZ_IOC_OPEN_OBJECT	_IOWR(COZ_IOC_MAGIC, 4, struct coz_object)
#define COZ_IOC_ADD_PROBE	_IOW(COZ_IOC_MAGIC, 5, struct coz_probe)
#define COZ_IOC_BEGIN		_IOW(COZ_IOC_MAGIC, 6, struct coz_experiment)
#define COZ_IOC_EXTEND		_IOW(COZ_IOC_MAGIC, 7, __u64)
#define COZ_IOC_END		_IOR(COZ_IOC_MAGIC, 8, struct coz_result)
#define COZ_IOC_SET_UNWIND	_IOW(COZ_IOC_MAGIC, 9, struct coz_unwind)
#define COZ_IOC_CLEAR_POINT	_IOW(COZ_IOC_MAGIC, 10, __u32)
#define COZ_IOC_SHARE_COUNTERS	_IOW(COZ_IOC_MAGIC, 11, __u64)
#define COZ_IOC_LATENCY		_IOWR(COZ_IOC_MAGIC, 12, struct coz_latency)
#define COZ_IOC_SET_DOMAIN	_IOWR(COZ_IOC_MAGIC, 13, struct coz_domain)
#define COZ_IOC_PROCESSES	_IOWR(COZ_IOC_MAGIC, 14, struct coz_processes)
#define COZ_IOC_READY		_IOW(COZ_IOC_MAGIC, 15, __u32)
#define COZ_IOC_SET_OUTCOME	_IOW(COZ_IOC_MAGIC, 16, struct coz_outcome)
#define COZ_IOC_TRACE		_IOW(COZ_IOC_MAGIC, 17, __u32)
#define COZ_IOC_IDLE_OBJECTS	_IOWR(COZ_IOC_MAGIC, 18, struct coz_idle_objects)
#define COZ_IOC_RELEASE_OBJECT	_IOW(COZ_IOC_MAGIC, 19, struct coz_object)
#define COZ_IOC_LISTEN		_IOW(COZ_IOC_MAGIC, 20, __u32)
#define COZ_IOC_REST		_IOW(COZ_IOC_MAGIC, 21, struct coz_rest)
#define COZ_IOC_COSTS		_IOWR(COZ_IOC_MAGIC, 22, struct coz_costs)
#define COZ_IOC_KERNEL_SYMBOL	_IOWR(COZ_IOC_MAGIC, 23, struct coz_kernel_symbol)
#define COZ_IOC_NAME_QUOTA	_IOW(COZ_IOC_MAGIC, 24, struct coz_cgroup_quota)

/*
 * Generic netlink, in the initial network namespace only. GET_SESSION, START and STOP take SESSION,
 * and the other requests no attribute. ENOENT: no session has had that number since the module was
 * loaded. ESTALE, from GET_SESSION: it ended, and is no longer remembered.
 *
 * A session's description is SESSION, STATE, the PID of its opener, and MEMBERS to LOST_EVENTS. One
 * that has ended has ERROR, MESSAGE and KEPT_EXPERIMENTS too, unless its opener set no outcome.
 *
 * START and STOP don't wait, have no reply, and are harmless twice or after the end. STOP ends all
 * pauses at once; it is then for the opener to close the session. To wait for that, subscribe to
 * COZ_GENL_STATES, and ask GET_SESSION at first, after each event and after ENOBUFS.
 *
 * COZ_IOC_LISTEN, given a pointer to the __u32 port of a generic netlink socket, has the session's
 * own FORK, EXEC, MAP and EXIT events sent to that socket, in whatever network namespace the caller
 * is. They are of whole processes only, with the pids of the opener's namespace. Close the session
 * before the socket. EEXIST: the session has a listener. EINVAL: the port is 0.
 */
#define COZ_GENL_NAME		"coz"
#define COZ_GENL_VERSION	1
#define COZ_GENL_EVENTS		"events"	/* the multicast group for FORK, EXEC and EXIT */
#define COZ_GENL_STATES		"states"	/* and that for STATE */

#define COZ_CAN_PROBE		(1U << 0)	/* instructions */
#define COZ_CAN_PROBE_SYSCALLS	(1U << 1)
#define COZ_CAN_WALK_STACKS	(1U << 2)
#define COZ_CAN_FOLLOW_CGROUPS	(1U << 3)

enum coz_command {
	COZ_CMD_UNSPEC,
	COZ_CMD_GET_MODULE,	/* do: ABI_VERSION, MODULE_VERSION, ABILITIES */
	COZ_CMD_GET_SESSIONS,	/* dump: the description of each open one */
	COZ_CMD_FORK,		/* event, for threads too: SESSION, PID, TID, PARENT_PID */
	COZ_CMD_EXEC,		/* event: SESSION, PID, TID */
	COZ_CMD_EXIT,		/* event, for threads too: SESSION, PID, TID */
	COZ_CMD_GET_SESSION,	/* do: its description */
	COZ_CMD_START,		/* do */
	COZ_CMD_STOP,		/* do */
	COZ_CMD_STATE,		/* event, when it has changed: SESSION, STATE */
	COZ_CMD_MAP,		/* event, when a process has joined or mapped code: as EXEC */
};

enum coz_attribute {
	COZ_ATTR_UNSPEC,
	COZ_ATTR_PAD,
	COZ_ATTR_ABI_VERSION,		/* u32 */
	COZ_ATTR_MODULE_VERSION,	/* string */
	COZ_ATTR_SESSION,		/* u32 */
	COZ_ATTR_PID,			/* u32 */
	COZ_ATTR_TID,			/* u32 */
	COZ_ATTR_PARENT_PID,		/* u32: the process that forked */
	COZ_ATTR_MEMBERS,		/* u32: live threads */
	COZ_ATTR_EXPERIMENTS,		/* u64: begun so far */
	COZ_ATTR_SAMPLES,		/* u64 */
	COZ_ATTR_LOST_SAMPLES,		/* u64 */
	COZ_ATTR_MISSED_MEMBERS,	/* u64 */
	COZ_ATTR_LOST_EVENTS,		/* u64 */
	COZ_ATTR_STATE,			/* u32: enum coz_state */
	COZ_ATTR_ABILITIES,		/* u32: COZ_CAN_* */
	COZ_ATTR_ERROR,			/* u32, and the next two: from struct coz_outcome */
	COZ_ATTR_MESSAGE,		/* string */
	COZ_ATTR_KEPT_EXPERIMENTS,	/* u64 */
	__COZ_ATTR_COUNT
};

#define COZ_ATTR_MAX		(__COZ_ATTR_COUNT - 1)

#endif
