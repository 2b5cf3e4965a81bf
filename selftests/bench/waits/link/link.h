/* SPDX-License-Identifier: GPL-2.0 */
/* TCP between the two ends of scripts/vm-device's network. A message is one byte. */
#ifndef BENCH_LINK_H
#define BENCH_LINK_H

#define LINK_NEAR	"192.0.2.1"
#define LINK_FAR	"192.0.2.2"

/* These return a socket, and exit on failure. A connection waits for its server to start. */
int link_listen(const char *address);
int link_accept(int listener);
int link_connect(const char *address);

#endif
