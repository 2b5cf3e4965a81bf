/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_ITEMS_H
#define BENCH_ITEMS_H

/* From one visit of the slow point, and of the control block, to the next. */
#define ITEMS_PER_VISIT 2000

#endif
