/* SPDX-License-Identifier: (GPL-2.0 WITH Linux-syscall-note) OR MIT */
/*
 * The interface of coz.ko, and its specification, which goes on in the headers of coz_abi/.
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
#define COZ_MAX_ALIASES		64		/* in a space */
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

#include "coz_abi/members.h"
#include "coz_abi/code.h"
#include "coz_abi/points.h"
#include "coz_abi/experiments.h"
#include "coz_abi/session.h"
#include "coz_abi/rings.h"
#include "coz_abi/netlink.h"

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
#define COZ_IOC_AMEND		_IOW(COZ_IOC_MAGIC, 25, struct coz_amendment)
#define COZ_IOC_ADD_SPACE	_IOWR(COZ_IOC_MAGIC, 26, struct coz_space)

#endif
