/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_RANDOM_CALLS_H
#define BENCH_RANDOM_CALLS_H

#include "program.h"

/* Burns @us beneath @step's nested calls, on the hot line or on its cold one. */
void call_work(const struct step *step, bool hot, double us);

#endif
