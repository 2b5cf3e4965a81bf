/* SPDX-License-Identifier: GPL-2.0 */
/* A subsystem that is a folder of source files. */
#ifndef BENCH_CODEC_H
#define BENCH_CODEC_H

void decode(void);
void encode(void);

#endif
