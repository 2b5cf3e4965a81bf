/* SPDX-License-Identifier: GPL-2.0 */
/* One-byte messages. Each side exits when the other has gone, so killing one ends a workload. */
#ifndef BENCH_BYTES_H
#define BENCH_BYTES_H

void send_byte(int fd);
void receive_byte(int fd);

#endif
