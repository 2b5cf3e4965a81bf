/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_LATENCY_SERVER_H
#define BENCH_LATENCY_SERVER_H

/* The hot line of the shapes that sleep, as FILE:LINE. */
extern const char hot_sleep_line[];

#endif
