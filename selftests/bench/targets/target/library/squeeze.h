/* SPDX-License-Identifier: GPL-2.0 */
/* A subsystem that is a shared library. Each function burns that many turns. */
#ifndef BENCH_SQUEEZE_H
#define BENCH_SQUEEZE_H

#include <stdint.h>

void squeeze(int64_t turns);
void expand(int64_t turns);

#endif
