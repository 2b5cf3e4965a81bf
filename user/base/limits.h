/* SPDX-License-Identifier: GPL-2.0 */
/* The ranges of settings. The library enforces them, and cozctl names them in its own errors. */
#ifndef BASE_LIMITS_H
#define BASE_LIMITS_H

#define LIMIT_MAX_REPEAT	1000000
#define LIMIT_MAX_SECONDS	1000000000

/* In percent. */
#define LIMIT_MIN_SLOWDOWN	0.1
#define LIMIT_MAX_SLOWDOWN	1000.0
#define LIMIT_MAX_SPEEDUP	100

/* How long a search for progress points watches, in seconds. */
#define LIMIT_MIN_WATCH		0.5
#define LIMIT_DEFAULT_WATCH	3
#define LIMIT_MAX_WATCH		600.0

#endif
