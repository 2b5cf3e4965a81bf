/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How far a virtual speedup may be from a real one, however many experiments measure it. The
 * constants are calibrated against real speedups: docs/accuracy.md has the coverage that they give.
 */
#ifndef ANALYSIS_METHOD_ERROR_H
#define ANALYSIS_METHOD_ERROR_H

#include <math.h>

/* For any gain: watching moves a program's timing a little. */
#define METHOD_ERROR_FLOOR	0.003
/* Of the gain: our own costs dilute it, and credits fall a little early or late. */
#define METHOD_ERROR_OF_GAIN	0.015
/* Of the share of the threads' time that was paused: pauses reorder their work. */
#define METHOD_ERROR_OF_PAUSES	0.015

/* The half-width of a 95% interval. */
static inline double method_error(double gain, double paused_share)
{
	return METHOD_ERROR_FLOOR + METHOD_ERROR_OF_GAIN * fabs(gain) +
	       METHOD_ERROR_OF_PAUSES * paused_share;
}

#endif
