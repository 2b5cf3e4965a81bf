/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Requests in flight between a latency point's begins and ends. Their number, integrated over
 * virtual time, is the sum of their latencies, whoever begins and ends which.
 *
 * That integral is a sum over begins and ends, so each CPU keeps its own part of it.
 */
#ifndef COZ_LATENCY_H
#define COZ_LATENCY_H

#include <coz_abi.h>

#include "clock/arithmetic.h"

struct coz_clock;
struct coz_latency_point;

struct coz_latencies {
	struct coz_latency_point *slots[COZ_MAX_LATENCIES]; /* filled in order, and never emptied */
};

/* The requests that one thread has begun, by slot. */
struct coz_requests {
	u64 joined;			/* when it became a member */
	u64 epoch;
	u8 open;
	u8 begins;			/* the thread is one that begins requests */
	u8 stamped;			/* its last edge was in this epoch */
	u64 last_edge[COZ_MAX_LATENCIES];
	s64 last_virtual[COZ_MAX_LATENCIES];
};

/* A thread at a begin or an end. */
struct coz_passage {
	u64 now;
	u64 born;
	const struct coz_clock *clock;	/* up to date, or NULL between experiments */
	u32 speedup;
	struct coz_requests *requests;	/* NULL if it merely noticed those of any thread */
};

/* When a call began. */
struct coz_call_start {
	u64 time;
	u64 epoch;			/* 0 between experiments */
	s64 virtual_time;
};

/* What the record of a new call took the place of. */
enum coz_displaced { COZ_DISPLACED_NOTHING, COZ_DISPLACED_UNWOUND, COZ_DISPLACED_OLDEST };

/*
 * These five need the session's lock. A claim gives a slot's number or a negative errno, and the
 * next claim may take the same slot unless it has been confirmed. A copy takes @copy's rule.
 */
int coz_latencies_claim(struct coz_latencies *latencies, u32 point);
void coz_latencies_confirm(struct coz_latencies *latencies, u8 slot);
int coz_latencies_copy(const struct coz_latencies *latencies, struct coz_latency *copy,
		       bool is_busy);
void coz_latencies_reset(struct coz_latencies *latencies, u32 point);
void coz_latencies_forget_window(struct coz_latencies *latencies);

void coz_latencies_free(struct coz_latencies *latencies);

/* The rest need interrupts off. */
void coz_latencies_open_window(struct coz_latencies *latencies, s64 virtual_now);
void coz_latencies_close_window(struct coz_latencies *latencies, s64 virtual_now);

void coz_latency_begin(struct coz_latencies *latencies, u8 slot, u32 count,
		       const struct coz_passage *passage);

/* A call is no request until it returns, since it may never do so. */
void coz_latency_enter_call(struct coz_latencies *latencies, u8 slot, enum coz_displaced displaced,
			    const struct coz_passage *passage);

/*
 * Makes the call that began at @start the thread's request, for coz_latency_end() to end at once.
 * False if it began before the figures did, since then its own return may have gone unseen.
 */
bool coz_latency_adopt_call(struct coz_latencies *latencies, u8 slot,
			    const struct coz_call_start *start, const struct coz_passage *passage);

/* Returns the request's span, or 0. */
u64 coz_latency_end(struct coz_latencies *latencies, u8 slot, u32 count,
		    const struct coz_passage *passage);

/*
 * Once for each end while its point times an experiment: whether it may be the next edge of the
 * window, which has been due for @due_ns.
 */
bool coz_latency_pass_rule(struct coz_latencies *latencies, u8 slot, u64 span_ns, bool is_open,
			   u64 due_ns);

#endif
