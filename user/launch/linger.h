/* SPDX-License-Identifier: GPL-2.0 */
/* Notices that a command has exited while its descendants go on. */
#ifndef LAUNCH_LINGER_H
#define LAUNCH_LINGER_H

#include "base/messages.h"
#include "launch/launch.h"

struct linger;

/* @launch is NULL without a command. @has_duration: the recording will end by itself. */
struct linger *linger_new(const struct launch *launch, bool has_duration,
			  const struct messages *messages);
void linger_free(struct linger *linger);

/* At each tick. It tells the user once. */
void linger_watch(struct linger *linger, uint64_t now, bool has_members);

#endif
