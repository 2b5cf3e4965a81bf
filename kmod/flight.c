// SPDX-License-Identifier: GPL-2.0
#include <linux/log2.h>
#include <linux/slab.h>

#include "clock.h"
#include "flight.h"

static_assert(sizeof_field(struct coz_requests, open) * BITS_PER_BYTE >= COZ_MAX_LATENCIES);

/* NULL past the last. */
static struct coz_flight *flight_at(const struct coz_flights *flights, int slot)
{
	/* Pairs with the release in coz_flights_claim(). */
	return slot < COZ_MAX_LATENCIES ? smp_load_acquire(&flights->slots[slot]) : NULL;
}

/* The point's own slot, or else the first that is free. */
static int slot_of(const struct coz_flights *flights, u32 point)
{
	const struct coz_flight *flight;
	int slot = 0;

	while ((flight = flight_at(flights, slot)) && flight->confirmed &&
	       flight->figures.point != point)
		slot++;
	return slot;
}

int coz_flights_claim(struct coz_flights *flights, u32 point)
{
	int slot = slot_of(flights, point);
	struct coz_flight *flight;

	if (slot == COZ_MAX_LATENCIES)
		return -ENOSPC;
	flight = flight_at(flights, slot);
	if (!flight) {
		flight = kzalloc(sizeof(*flight), GFP_KERNEL);
		if (!flight)
			return -ENOMEM;
		raw_spin_lock_init(&flight->lock);
	}
	flight->figures.point = point;
	/* Pairs with the acquire in flight_at(). */
	smp_store_release(&flights->slots[slot], flight);
	return slot;
}

void coz_flights_confirm(struct coz_flights *flights, u8 slot)
{
	flight_at(flights, slot)->confirmed = true;
}

static struct coz_flight *find(const struct coz_flights *flights, u32 point)
{
	struct coz_flight *flight = flight_at(flights, slot_of(flights, point));

	return flight && flight->confirmed ? flight : NULL;
}

void coz_flights_reset(struct coz_flights *flights, u32 point)
{
	struct coz_flight *flight = find(flights, point);

	if (!flight)
		return;
	raw_spin_lock_irq(&flight->lock);
	flight->measuring = false;
	memset(&flight->figures.session, 0, sizeof(flight->figures.session));
	memset(&flight->figures.window, 0, sizeof(flight->figures.window));
	raw_spin_unlock_irq(&flight->lock);
}

int coz_flights_copy(const struct coz_flights *flights, struct coz_latency *copy)
{
	struct coz_flight *flight = find(flights, copy->point);

	if (!flight)
		return -ENOENT;
	raw_spin_lock_irq(&flight->lock);
	*copy = flight->figures;
	raw_spin_unlock_irq(&flight->lock);
	if ((s64)copy->session.in_flight < 0) {
		copy->session.orphans -= copy->session.in_flight;
		copy->session.in_flight = 0;
	}
	return 0;
}

void coz_flights_free(struct coz_flights *flights)
{
	for (int slot = 0; slot < COZ_MAX_LATENCIES; slot++)
		kfree(flights->slots[slot]);
}

void coz_flights_forget_window(struct coz_flights *flights)
{
	struct coz_flight *flight;

	for (int slot = 0; (flight = flight_at(flights, slot)); slot++) {
		raw_spin_lock(&flight->lock);
		flight->measuring = false;
		memset(&flight->figures.window, 0, sizeof(flight->figures.window));
		raw_spin_unlock(&flight->lock);
	}
}

void coz_flights_open_window(struct coz_flights *flights, s64 virtual_now)
{
	struct coz_flight *flight;

	for (int slot = 0; (flight = flight_at(flights, slot)); slot++) {
		raw_spin_lock(&flight->lock);
		flight->measuring = true;
		flight->opened = virtual_now;
		raw_spin_unlock(&flight->lock);
	}
}

/* The integral is the sum of the ends' times less the begins'. Here the open requests end too. */
void coz_flights_close_window(struct coz_flights *flights, s64 virtual_now)
{
	struct coz_flight *flight;

	for (int slot = 0; (flight = flight_at(flights, slot)); slot++) {
		struct coz_latency *figures = &flight->figures;

		raw_spin_lock(&flight->lock);
		if (flight->measuring) {
			figures->window.outstanding = max_t(s64, figures->session.in_flight, 0);
			figures->window.flight_ns += figures->session.in_flight *
						     (virtual_now - flight->opened);
		}
		flight->measuring = false;
		raw_spin_unlock(&flight->lock);
	}
}

static void follow_epoch(struct coz_requests *requests, const struct coz_clock *clock)
{
	u64 epoch = clock ? clock->epoch : 0;

	if (requests->epoch != epoch)
		requests->stamped = 0;
	requests->epoch = epoch;
}

void coz_flight_begin(struct coz_flights *flights, u8 slot, u32 count,
		      const struct coz_clock *clock, struct coz_requests *requests)
{
	struct coz_flight *flight = flight_at(flights, slot);
	struct coz_latency *figures = &flight->figures;

	raw_spin_lock(&flight->lock);
	figures->session.arrivals += count;
	figures->session.in_flight += count;
	if (flight->measuring && clock) {
		figures->window.arrivals += count;
		figures->window.flight_ns -= (u64)count * (coz_clock_read(clock) - flight->opened);
		figures->window.unpaired += !requests || (requests->open & BIT(slot)) ? count : 0;
	}
	raw_spin_unlock(&flight->lock);

	if (!requests)
		return;
	follow_epoch(requests, clock);
	requests->open |= BIT(slot);
	if (clock) {
		requests->stamped |= BIT(slot);
		requests->began[slot] = coz_clock_read(clock);
	}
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

void coz_flight_end(struct coz_flights *flights, u8 slot, u32 count,
		    const struct coz_clock *clock, struct coz_requests *requests)
{
	struct coz_flight *flight = flight_at(flights, slot);
	struct coz_latency *figures = &flight->figures;
	bool paired = false, timed = false;
	u64 known;

	if (requests) {
		follow_epoch(requests, clock);
		paired = requests->open & BIT(slot);
		timed = requests->stamped & BIT(slot);
		requests->open &= ~BIT(slot);
		requests->stamped &= ~BIT(slot);
	}

	raw_spin_lock(&flight->lock);
	/* Counters have seen every begin, but an end may be noticed first: it dips below 0. */
	known = requests ? min_t(u64, count, figures->session.in_flight) : count;
	figures->session.departures += count;
	figures->session.in_flight -= known;
	figures->session.orphans += count - known;
	if (flight->measuring && clock) {
		s64 now = coz_clock_read(clock);

		figures->window.departures += count;
		figures->window.flight_ns += known * (now - flight->opened);
		figures->window.unpaired += paired ? 0 : count;
		if (timed) {
			figures->window.timed++;
			figures->window.timed_ns += now - requests->began[slot];
			figures->window.histogram[bucket_of(now - requests->began[slot])]++;
		}
	}
	raw_spin_unlock(&flight->lock);
}
