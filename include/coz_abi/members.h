/* SPDX-License-Identifier: (GPL-2.0 WITH Linux-syscall-note) OR MIT */
/* Part of coz_abi.h, which includes it: which threads a session profiles. */
#ifndef COZ_ABI_MEMBERS_H
#define COZ_ABI_MEMBERS_H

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

#endif
