/* SPDX-License-Identifier: GPL-2.0 */
/* Takes the offer that brought the library here, and passes it on at each exec. */
#ifndef LAUNCH_PRELOAD_RELAY_H
#define LAUNCH_PRELOAD_RELAY_H

#include "launch/counter_table.h"

#define EXPORTED __attribute((visibility("default")))

/* NULL if it could not be mapped. */
struct counter_table *relay_table(void);

#endif
