/* SPDX-License-Identifier: GPL-2.0 */
/* What a recording does about the runs of a command: their repeats, and what they leave behind. */
#ifndef RECORD_RUNS_H
#define RECORD_RUNS_H

#include "launch/launch.h"
#include "record/settings.h"

struct session;

/* Before settings_check(): sets what --repeat implies. Twice is harmless. */
void runs_adjust(struct settings *settings);

struct launch_options runs_launch_options(const struct settings *settings);

/* Once the command's own file is in the object sync, and before it is let go. */
bool runs_prepare(struct session *session, const struct launch *launch, GError **err);

/* At each tick: says once that the command has exited, if its descendants go on. */
void runs_watch(struct session *session);

/* Why a command that was to repeat gave no experiment. Returns false. */
bool runs_explain_too_few(const struct session *session, GError **err);

#endif
