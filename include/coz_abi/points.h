/* SPDX-License-Identifier: (GPL-2.0 WITH Linux-syscall-note) OR MIT */
/* Part of coz_abi.h, which includes it: progress points, their probes, and latency. */
#ifndef COZ_ABI_POINTS_H
#define COZ_ABI_POINTS_H

/* At most one of these two. A begin is no visit; an end is one. See COZ_IOC_LATENCY. */
#define COZ_PROBE_BEGIN		(1U << 0)
#define COZ_PROBE_END		(1U << 1)

/* And at most one of these, which make @place a plain number. */
#define COZ_PROBE_SYSCALL	(1U << 2)	/* a 64-bit system call, counted as it is entered */
#define COZ_PROBE_COUNTER	(1U << 3)	/* a word of the page of counters */

/*
 * With a begin or an end on code: the stack pointer there is at a call's return address. An end then
 * belongs to the begin that had the same frame and return address, on whichever thread. One that has
 * no such begin is ignored, and a request is counted only once it ends. The stack is never written.
 * With COZ_PROBE_GO as well, a frame is known by its goroutine, whose stack may move.
 */
#define COZ_PROBE_CALL		(1U << 4)
#define COZ_PROBE_GO		(1U << 5)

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
 * latency figures; its count of visits stays. COZ_ALL_POINTS clears them all, in about the time
 * that one takes. EBUSY: an experiment has not been collected.
 */
#define COZ_ALL_POINTS		0xffffffffU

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

/* Bucket n starts here, and ends where the next starts. The first and the last are open-ended. */
#define COZ_LATENCY_BUCKETS	512
#define COZ_BUCKET_BITS		4
#define COZ_BUCKET_FIRST_OCTAVE	8
#define COZ_BUCKET_FLOOR_NS(n) \
	(((1ULL << COZ_BUCKET_BITS) + (n) % (1 << COZ_BUCKET_BITS)) << \
	 ((n) / (1 << COZ_BUCKET_BITS) + COZ_BUCKET_FIRST_OCTAVE - COZ_BUCKET_BITS))

/* Octave n starts where bucket n << COZ_BUCKET_BITS does. */
#define COZ_LATENCY_OCTAVES	(COZ_LATENCY_BUCKETS >> COZ_BUCKET_BITS)

/*
 * A request's span is the real time from its thread's last begin or end to its own end: its whole
 * length, unless requests overlap. To keep pauses out, it is at most the virtual time divided by
 * 1 - speedup. An end on a thread that begins no requests has none.
 */
struct coz_spans {
	__u64 count;
	__u64 ns;
};

struct coz_request_counts {
	__u64 arrivals;
	__u64 departures;
	__u64 in_flight;
	__u64 orphans;		/* ends with nothing known to be in flight */
	__u64 drains;		/* ends that left none in flight, of those that were looked at */
};

/* Begins with COZ_PROBE_CALL, and those of them that will never be timed. */
struct coz_call_counts {
	__u64 entered;
	__u64 unwound;		/* another began in the same frame, so it had left by no end */
	__u64 crowded_out;	/* forgotten, to make room: some thousands may be open at once */
};

/*
 * Which ends of a latency point may be the edges of a window. A long request is one with a span of
 * @span_ns or more. Any long one may open the window, and it may close only when it holds a multiple
 * of @multiple of them. Any end at all will do once the edge has been due for @patience_ns, so all
 * zeros are no rule.
 */
struct coz_edge_rule {
	__u64 span_ns;
	__u64 patience_ns;
	__u64 multiple;		/* 0 is the same as 1 */
};

/*
 * COZ_IOC_LATENCY: the requests of @point. The only other input is @rule, which holds until the next
 * call. ENOENT: it has never had a begin or an end. EBUSY: an experiment has not been collected.
 * All figures but @threads, @calls and @spans start afresh whenever the point gets a probe, other
 * than a counter, or its probes go into a new target.
 *
 * A request is timed in the window in which it ends. Any part of it from before the experiment
 * counts as real time. If a thread's first edge since the figures started is an end, that request
 * is timed from their start.
 */
struct coz_latency {
	__u32 point;
	__u32 reserved;
	struct coz_edge_rule rule;
	struct coz_request_counts session;
	__u64 threads;		/* that have begun requests */
	struct coz_call_counts calls;
	struct coz_spans spans[COZ_LATENCY_OCTAVES];	/* in windows or not */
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

#endif
