/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Requests in flight between a latency point's begins and ends. Their number, integrated over
 * virtual time, is the sum of their latencies, whoever begins and ends which.
 *
 * That integral is a sum over begins and ends, so each CPU keeps its own part of it.
 */
#ifndef COZ_FLIGHT_H
#define COZ_FLIGHT_H

#include <coz_abi.h>

#include "arithmetic.h"

struct coz_clock;
struct coz_flight;

struct coz_flights {
	struct coz_flight *slots[COZ_MAX_LATENCIES];	/* filled in order, and never emptied */
	u16 resets;
};

/* The requests that one thread has begun, by slot. */
struct coz_requests {
	u64 epoch;
	u16 resets;			/* the flights', at its last begin */
	u8 open;
	u8 stamped;			/* in this epoch */
	s64 began[COZ_MAX_LATENCIES];
};

/*
 * These five need the session's lock. A claim gives a slot's number or a negative errno, and the
 * next claim may take the same slot unless it has been confirmed.
 */
int coz_flights_claim(struct coz_flights *flights, u32 point);
void coz_flights_confirm(struct coz_flights *flights, u8 slot);
int coz_flights_copy(const struct coz_flights *flights, struct coz_latency *copy);
void coz_flights_reset(struct coz_flights *flights, u32 point);
void coz_flights_forget_window(struct coz_flights *flights);

void coz_flights_free(struct coz_flights *flights);

/* The rest need interrupts off. */
void coz_flights_open_window(struct coz_flights *flights, s64 virtual_now);
void coz_flights_close_window(struct coz_flights *flights, s64 virtual_now);

/*
 * @clock is the current thread's, up to date, or NULL between experiments. @requests is the
 * thread's, or NULL if the @count requests were merely noticed by it.
 */
void coz_flight_begin(struct coz_flights *flights, u8 slot, u32 count,
		      const struct coz_clock *clock, struct coz_requests *requests);
void coz_flight_end(struct coz_flights *flights, u8 slot, u32 count,
		    const struct coz_clock *clock, struct coz_requests *requests);

#endif
