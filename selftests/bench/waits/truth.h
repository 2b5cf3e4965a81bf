/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_TRUTH_H
#define BENCH_TRUTH_H

#include "scene.h"

/* Adds to @pairs timings of the program as it is and really changed, and leaves it as it was. */
void truth_time(struct scene *scene, struct pairs *pairs);

/* The same, and more for as long as the gain's interval is wide. */
void truth_complete(struct scene *scene, struct pairs *pairs);

#endif
