/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How far a virtual speedup may be from a real one, however many experiments measure it. The
 * constants are calibrated against real speedups: docs/accuracy.md has the coverage that they give.
 */
#ifndef ANALYSIS_METHOD_ERROR_H
#define ANALYSIS_METHOD_ERROR_H

#include <math.h>

/* For any gain: watching moves a program's timing a little. */
#define METHOD_ERROR_FLOOR	0.005
/* Of the gain: our own costs dilute it, and credits fall a little early or late. */
#define METHOD_ERROR_OF_GAIN	0.015
/* Of the share of the threads' time that was paused: pauses reorder their work. */
#define METHOD_ERROR_OF_PAUSES	0.015
/* Of the change in the mix of work, if threads queue: they would be placed on the CPUs otherwise. */
#define METHOD_ERROR_OF_QUEUES	0.36
/* That is in full once they queue for this share of the time in which they want a CPU. */
#define METHOD_ERROR_QUEUED	0.3

/* Of some experiments. Each is a share of the threads' time. */
struct disturbance {
	double paused;
	double queued;
	double selected;
};

/* The half-width of a 95% interval. */
static inline double method_error(double gain, double speedup, struct disturbance shares)
{
	/* To speed up all the work changes its mix no more than to speed up none. */
	double remixed = speedup * shares.selected * (1 - shares.selected);

	return METHOD_ERROR_FLOOR + METHOD_ERROR_OF_GAIN * fabs(gain) +
	       METHOD_ERROR_OF_PAUSES * shares.paused +
	       METHOD_ERROR_OF_QUEUES * remixed * fmin(shares.queued / METHOD_ERROR_QUEUED, 1);
}

#endif
