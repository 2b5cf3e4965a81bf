/* SPDX-License-Identifier: GPL-2.0 */
/* Tells the user how much of the time is in runtimes that can't be seen into, and their flags. */
#ifndef RECORD_UNSEEN_H
#define RECORD_UNSEEN_H

#include "base/messages.h"
#include "objects/spaces.h"
#include "record/settings.h"

/* Fails once nearly all is unseen, unless the user asked about something else. */
bool unseen_check(const struct spaces *spaces, const struct settings *settings, bool is_final,
		  GError **err);

/* At the end of a run. The profile keeps these warnings. */
void unseen_review(const struct spaces *spaces, struct messages *messages);

#endif
