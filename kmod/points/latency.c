// SPDX-License-Identifier: GPL-2.0
#include <linux/log2.h>
#include <linux/percpu.h>
#include <linux/slab.h>
#include <linux/spinlock.h>
#include <linux/timekeeping.h>

#include "clock/clock.h"
#include "points/latency.h"
#include "points/tokens.h"

/* A search for orphans reads every CPU's part. */
#define SEARCH_INTERVAL_NS	10000000
/* Where there was one orphan there may be more, so this many ends after it are all searched. */
#define EAGER_SEARCHES		1024

/* Other CPUs take the lock only at the edges of a window, and to read or reset the figures. */
struct latency_part {
	raw_spinlock_t lock;		/* taken inside an experiment's, or the point's */
	bool measuring;
	s64 opened;			/* virtual time */
	u64 arrivals;			/* these three: in the whole session */
	u64 departures;
	u64 orphans;
	u64 threads;
	struct coz_call_counts calls;
	struct coz_spans spans[COZ_LATENCY_OCTAVES];

	typeof(((struct coz_latency *)NULL)->window) window;
} ____cacheline_aligned;

struct coz_latency_point {
	struct latency_part __percpu *parts;
	u32 point;
	bool confirmed;			/* it has had a probe; under the session's lock */
	u64 outstanding;		/* when the last window closed */
	u64 since;			/* the last reset: edges before it may have been missed */
	struct coz_edge_rule rule;
	raw_spinlock_t lock;		/* for searches and resets */
	u64 drains;
	atomic64_t long_ends;		/* in the open window, under a rule */
	struct coz_tokens searches;
	u32 eager_searches;
};

static_assert(sizeof_field(struct coz_requests, open) * BITS_PER_BYTE >= COZ_MAX_LATENCIES);

/* NULL past the last. */
static struct coz_latency_point *latency_at(const struct coz_latencies *latencies, int slot)
{
	/* Pairs with the release in coz_latencies_claim(). */
	return slot < COZ_MAX_LATENCIES ? smp_load_acquire(&latencies->slots[slot]) : NULL;
}

/* The point's own slot, or else the first that is free. */
static int slot_of(const struct coz_latencies *latencies, u32 point)
{
	const struct coz_latency_point *latency;
	int slot = 0;

	while ((latency = latency_at(latencies, slot)) && latency->confirmed &&
	       latency->point != point)
		slot++;
	return slot;
}

static struct coz_latency_point *new_latency(void)
{
	struct coz_latency_point *latency = kzalloc(sizeof(*latency), GFP_KERNEL);
	int cpu;

	if (!latency)
		return NULL;
	latency->parts = alloc_percpu(struct latency_part);
	if (!latency->parts) {
		kfree(latency);
		return NULL;
	}
	raw_spin_lock_init(&latency->lock);
	for_each_possible_cpu(cpu)
		raw_spin_lock_init(&per_cpu_ptr(latency->parts, cpu)->lock);
	return latency;
}

int coz_latencies_claim(struct coz_latencies *latencies, u32 point)
{
	int slot = slot_of(latencies, point);
	struct coz_latency_point *latency;

	if (slot == COZ_MAX_LATENCIES)
		return -ENOSPC;
	latency = latency_at(latencies, slot) ?: new_latency();
	if (!latency)
		return -ENOMEM;
	latency->point = point;
	/* Pairs with the acquire in latency_at(). */
	smp_store_release(&latencies->slots[slot], latency);
	return slot;
}

void coz_latencies_confirm(struct coz_latencies *latencies, u8 slot)
{
	latency_at(latencies, slot)->confirmed = true;
}

static struct coz_latency_point *find(const struct coz_latencies *latencies, u32 point)
{
	struct coz_latency_point *latency = latency_at(latencies, slot_of(latencies, point));

	return latency && latency->confirmed ? latency : NULL;
}

static void forget_window(struct coz_latency_point *latency)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct latency_part *part = per_cpu_ptr(latency->parts, cpu);

		raw_spin_lock_irq(&part->lock);
		part->measuring = false;
		memset(&part->window, 0, sizeof(part->window));
		raw_spin_unlock_irq(&part->lock);
	}
	latency->outstanding = 0;
	atomic64_set(&latency->long_ends, 0);
}

static void forget_edges(struct coz_latency_point *latency, bool begins)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct latency_part *part = per_cpu_ptr(latency->parts, cpu);

		raw_spin_lock(&part->lock);
		if (begins)
			part->arrivals = 0;
		else
			part->departures = 0;
		part->orphans = 0;
		raw_spin_unlock(&part->lock);
	}
}

void coz_latencies_reset(struct coz_latencies *latencies, u32 point)
{
	struct coz_latency_point *latency = find(latencies, point);

	if (!latency)
		return;
	WRITE_ONCE(latency->since, ktime_get_mono_fast_ns());
	forget_window(latency);
	raw_spin_lock_irq(&latency->lock);
	/* Begins go last: one that outlived its end would stay in flight for good. */
	forget_edges(latency, false);
	forget_edges(latency, true);
	WRITE_ONCE(latency->drains, 0);
	WRITE_ONCE(latency->eager_searches, EAGER_SEARCHES);
	raw_spin_unlock_irq(&latency->lock);
}

/* Below 0 on a CPU that ends requests which others begin. */
static s64 in_flight(const struct latency_part *part)
{
	return part->arrivals + part->orphans - part->departures;
}

static void add_part(struct coz_latency *sum, const struct latency_part *part)
{
	sum->session.arrivals += part->arrivals;
	sum->session.departures += part->departures;
	sum->session.orphans += part->orphans;
	sum->session.in_flight += in_flight(part);
	sum->threads += part->threads;
	sum->calls.entered += part->calls.entered;
	sum->calls.unwound += part->calls.unwound;
	sum->calls.crowded_out += part->calls.crowded_out;
	for (int i = 0; i < COZ_LATENCY_OCTAVES; i++) {
		sum->spans[i].count += part->spans[i].count;
		sum->spans[i].ns += part->spans[i].ns;
	}
	sum->window.arrivals += part->window.arrivals;
	sum->window.departures += part->window.departures;
	sum->window.flight_ns += part->window.flight_ns;
	sum->window.unpaired += part->window.unpaired;
	sum->window.timed += part->window.timed;
	sum->window.timed_ns += part->window.timed_ns;
	for (int i = 0; part->window.timed && i < COZ_LATENCY_BUCKETS; i++)
		sum->window.histogram[i] += part->window.histogram[i];
}

int coz_latencies_copy(const struct coz_latencies *latencies, struct coz_latency *copy,
		       bool is_busy)
{
	struct coz_latency_point *latency = find(latencies, copy->point);
	int cpu;

	if (!latency)
		return -ENOENT;
	if (is_busy)
		return -EBUSY;
	WRITE_ONCE(latency->rule.span_ns, copy->rule.span_ns);
	WRITE_ONCE(latency->rule.patience_ns, copy->rule.patience_ns);
	WRITE_ONCE(latency->rule.multiple, copy->rule.multiple);
	memset(copy, 0, sizeof(*copy));
	copy->point = latency->point;
	copy->rule = latency->rule;
	copy->session.drains = READ_ONCE(latency->drains);
	copy->window.outstanding = latency->outstanding;
	for_each_possible_cpu(cpu) {
		struct latency_part *part = per_cpu_ptr(latency->parts, cpu);

		raw_spin_lock_irq(&part->lock);
		add_part(copy, part);
		raw_spin_unlock_irq(&part->lock);
	}
	if ((s64)copy->session.in_flight < 0) {
		copy->session.orphans -= copy->session.in_flight;
		copy->session.in_flight = 0;
	}
	return 0;
}

void coz_latencies_free(struct coz_latencies *latencies)
{
	struct coz_latency_point *latency;

	for (int slot = 0; (latency = latency_at(latencies, slot)); slot++) {
		free_percpu(latency->parts);
		kfree(latency);
	}
}

void coz_latencies_forget_window(struct coz_latencies *latencies)
{
	struct coz_latency_point *latency;

	for (int slot = 0; (latency = latency_at(latencies, slot)); slot++)
		forget_window(latency);
}

static void open_part(struct latency_part *part, s64 virtual_now)
{
	raw_spin_lock(&part->lock);
	part->measuring = true;
	part->opened = virtual_now;
	raw_spin_unlock(&part->lock);
}

void coz_latencies_open_window(struct coz_latencies *latencies, s64 virtual_now)
{
	struct coz_latency_point *latency;
	int cpu;

	for (int slot = 0; (latency = latency_at(latencies, slot)); slot++) {
		for_each_possible_cpu(cpu)
			open_part(per_cpu_ptr(latency->parts, cpu), virtual_now);
	}
}

/* The integral is the sum of the ends' times less the begins'. Here the open requests end too. */
static s64 close_part(struct latency_part *part, s64 virtual_now)
{
	s64 outstanding;

	raw_spin_lock(&part->lock);
	outstanding = part->measuring ? in_flight(part) : 0;
	part->window.flight_ns += outstanding * (virtual_now - part->opened);
	part->measuring = false;
	raw_spin_unlock(&part->lock);
	return outstanding;
}

void coz_latencies_close_window(struct coz_latencies *latencies, s64 virtual_now)
{
	struct coz_latency_point *latency;
	int cpu;

	for (int slot = 0; (latency = latency_at(latencies, slot)); slot++) {
		s64 outstanding = 0;

		for_each_possible_cpu(cpu)
			outstanding += close_part(per_cpu_ptr(latency->parts, cpu), virtual_now);
		latency->outstanding = max_t(s64, outstanding, 0);
	}
}

/* Drops what the thread knew of an earlier experiment, or from before the figures started. */
static void catch_up(const struct coz_latency_point *latency, u8 slot,
		     const struct coz_passage *passage, bool is_end)
{
	struct coz_requests *requests = passage->requests;
	u64 epoch = passage->clock ? passage->clock->epoch : 0;
	u64 since = READ_ONCE(latency->since);

	if (requests->epoch != epoch)
		requests->stamped = 0;
	requests->epoch = epoch;
	if (requests->last_edge[slot] >= since)
		return;
	/* Its last edges went unseen. If this is an end, the request has been in flight all along. */
	requests->last_edge[slot] = max(since, requests->joined);
	requests->stamped &= ~BIT(slot);
	requests->open &= ~BIT(slot);
	if (is_end && passage->born < since)
		requests->open |= BIT(slot);
}

static void stamp(u8 slot, const struct coz_passage *passage)
{
	struct coz_requests *requests = passage->requests;

	requests->last_edge[slot] = passage->now;
	if (!passage->clock)
		return;
	requests->stamped |= BIT(slot);
	requests->last_virtual[slot] = coz_clock_read(passage->clock);
}

void coz_latency_begin(struct coz_latencies *latencies, u8 slot, u32 count,
		       const struct coz_passage *passage)
{
	struct coz_latency_point *latency = latency_at(latencies, slot);
	struct latency_part *part = this_cpu_ptr(latency->parts);
	struct coz_requests *requests = passage->requests;
	const struct coz_clock *clock = passage->clock;
	bool paired = false, is_first = false;

	if (requests) {
		catch_up(latency, slot, passage, false);
		is_first = !(requests->begins & BIT(slot));
		paired = !(requests->open & BIT(slot));
		requests->open |= BIT(slot);
		requests->begins |= BIT(slot);
		stamp(slot, passage);
	}

	raw_spin_lock(&part->lock);
	WRITE_ONCE(part->arrivals, part->arrivals + count);
	part->threads += is_first;
	if (part->measuring && clock) {
		part->window.arrivals += count;
		part->window.flight_ns -= (u64)count * (coz_clock_read(clock) - part->opened);
		part->window.unpaired += paired ? 0 : count;
	}
	raw_spin_unlock(&part->lock);
}

void coz_latency_enter_call(struct coz_latencies *latencies, u8 slot, enum coz_displaced displaced,
			    const struct coz_passage *passage)
{
	struct latency_part *part = this_cpu_ptr(latency_at(latencies, slot)->parts);
	struct coz_requests *requests = passage->requests;

	raw_spin_lock(&part->lock);
	part->threads += !(requests->begins & BIT(slot));
	part->calls.entered++;
	part->calls.unwound += displaced == COZ_DISPLACED_UNWOUND;
	part->calls.crowded_out += displaced == COZ_DISPLACED_OLDEST;
	raw_spin_unlock(&part->lock);
	requests->begins |= BIT(slot);
}

bool coz_latency_adopt_call(struct coz_latencies *latencies, u8 slot,
			    const struct coz_call_start *start, const struct coz_passage *passage)
{
	struct coz_latency_point *latency = latency_at(latencies, slot);
	struct latency_part *part = this_cpu_ptr(latency->parts);
	struct coz_requests *requests = passage->requests;
	const struct coz_clock *clock = passage->clock;
	/* Until the experiment began, virtual time was real time. */
	s64 began = clock && clock->epoch == start->epoch ? start->virtual_time : start->time;

	if (start->time < READ_ONCE(latency->since))
		return false;
	catch_up(latency, slot, passage, false);
	requests->last_edge[slot] = start->time;
	requests->last_virtual[slot] = began;
	requests->stamped |= BIT(slot);
	requests->open |= BIT(slot);

	raw_spin_lock(&part->lock);
	WRITE_ONCE(part->arrivals, part->arrivals + 1);
	part->threads += !(requests->begins & BIT(slot));
	if (part->measuring && clock) {
		part->window.arrivals++;
		part->window.flight_ns -= began - part->opened;
	}
	raw_spin_unlock(&part->lock);
	requests->begins |= BIT(slot);
	return true;
}

static unsigned int bucket_of(s64 ns)
{
	int octave;

	if (ns < (s64)COZ_BUCKET_FLOOR_NS(0))
		return 0;
	octave = ilog2(ns);
	return min_t(unsigned int, COZ_LATENCY_BUCKETS - 1,
		     (octave - COZ_BUCKET_FIRST_OCTAVE) << COZ_BUCKET_BITS |
		     (ns >> (octave - COZ_BUCKET_BITS) & (BIT(COZ_BUCKET_BITS) - 1)));
}

/* Ends that no begin accounts for. Other CPUs count on meanwhile, which can only hide some. */
static s64 count_new_orphans(const struct coz_latency_point *latency)
{
	s64 count = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		count += READ_ONCE(per_cpu_ptr(latency->parts, cpu)->departures);
	/* The begin of each end that was read is read too. */
	smp_rmb();
	for_each_possible_cpu(cpu) {
		const struct latency_part *part = per_cpu_ptr(latency->parts, cpu);

		count -= READ_ONCE(part->arrivals) + part->orphans;
	}
	return count;
}

/*
 * An end with nothing in flight belongs to a request from before the attach, and is given a begin
 * at the same moment. Only the sum over all CPUs shows one, so not every end is followed by a
 * search, unless searches keep finding them.
 */
static void search_for_orphans(struct coz_latency_point *latency, const struct coz_clock *clock,
			       u64 now)
{
	struct latency_part *part = this_cpu_ptr(latency->parts);
	s64 count;

	if ((!READ_ONCE(latency->eager_searches) &&
	     coz_tokens_are_spent(&latency->searches, now)) ||
	    !raw_spin_trylock(&latency->lock))
		return;
	if (latency->eager_searches)
		WRITE_ONCE(latency->eager_searches, latency->eager_searches - 1);
	else
		coz_tokens_take(&latency->searches, now, SEARCH_INTERVAL_NS);
	count = count_new_orphans(latency);
	if (!count)
		WRITE_ONCE(latency->drains, latency->drains + 1);
	if (count > 0) {
		WRITE_ONCE(latency->eager_searches, EAGER_SEARCHES);
		raw_spin_lock(&part->lock);
		part->orphans += count;
		if (part->measuring && clock)
			part->window.flight_ns -= count * (coz_clock_read(clock) - part->opened);
		raw_spin_unlock(&part->lock);
	}
	raw_spin_unlock(&latency->lock);
}

/* Since the thread's last edge. Until the experiment began, virtual time was real time. */
static s64 virtual_span(u8 slot, const struct coz_passage *passage)
{
	const struct coz_requests *requests = passage->requests;
	s64 from = requests->stamped & BIT(slot) ? requests->last_virtual[slot] :
						   requests->last_edge[slot];

	return (passage->clock ? coz_clock_read(passage->clock) : passage->now) - from;
}

static u64 span_of(u8 slot, const struct coz_passage *passage, s64 virtual_ns)
{
	s64 real_ns = coz_elapsed(passage->requests->last_edge[slot], passage->now);
	int left = COZ_SPEEDUP_SCALE - passage->speedup;

	if (!left || virtual_ns >= real_ns)
		return real_ns;
	return min_t(s64, real_ns, div_s64(max_t(s64, virtual_ns, 0) * COZ_SPEEDUP_SCALE, left));
}

u64 coz_latency_end(struct coz_latencies *latencies, u8 slot, u32 count,
		    const struct coz_passage *passage)
{
	struct coz_latency_point *latency = latency_at(latencies, slot);
	struct latency_part *part = this_cpu_ptr(latency->parts);
	struct coz_requests *requests = passage->requests;
	const struct coz_clock *clock = passage->clock;
	bool paired = false;
	s64 virtual_ns = 0;
	u64 span_ns = 0;

	if (requests) {
		catch_up(latency, slot, passage, true);
		paired = requests->open & BIT(slot);
		virtual_ns = virtual_span(slot, passage);
		if (requests->begins & BIT(slot))
			span_ns = span_of(slot, passage, virtual_ns);
		requests->open &= ~BIT(slot);
		stamp(slot, passage);
	}

	raw_spin_lock(&part->lock);
	WRITE_ONCE(part->departures, part->departures + count);
	if (span_ns) {
		struct coz_spans *spans = &part->spans[bucket_of(span_ns) >> COZ_BUCKET_BITS];

		spans->count++;
		spans->ns += span_ns;
	}
	if (part->measuring && clock) {
		part->window.departures += count;
		part->window.flight_ns += count * (coz_clock_read(clock) - part->opened);
		part->window.unpaired += paired ? 0 : count;
		if (paired) {
			part->window.timed++;
			part->window.timed_ns += virtual_ns;
			part->window.histogram[bucket_of(virtual_ns)]++;
		}
	}
	raw_spin_unlock(&part->lock);

	/* Counters have seen every begin, though an end may be noticed first. */
	if (requests)
		search_for_orphans(latency, clock, passage->now);
	return span_ns;
}

bool coz_latency_pass_rule(struct coz_latencies *latencies, u8 slot, u64 span_ns, bool is_open,
			   u64 due_ns)
{
	struct coz_latency_point *latency = latency_at(latencies, slot);
	u64 patience_ns = READ_ONCE(latency->rule.patience_ns);
	u64 multiple = READ_ONCE(latency->rule.multiple);
	s64 count;

	if (due_ns >= patience_ns)
		return true;
	if (span_ns < READ_ONCE(latency->rule.span_ns))
		return false;
	if (!is_open || multiple <= 1)
		return true;
	count = atomic64_read(&latency->long_ends);
	while (!atomic64_try_cmpxchg(&latency->long_ends, &count, count + 1))
		;
	return (count + 1) % multiple == 0;
}
