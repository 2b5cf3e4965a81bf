/* SPDX-License-Identifier: GPL-2.0 */
/* The record that opens a run in the profile. */
#ifndef RECORD_RUN_HEADER_H
#define RECORD_RUN_HEADER_H

#include "launch/launch.h"
#include "members/members.h"
#include "objects/object_sync.h"
#include "profile/writer.h"
#include "record/settings.h"

struct run_header;

/* Notes the command now. @launch is NULL for processes that were running. */
struct run_header *run_header_new(const struct settings *settings, const struct members *members,
				  const struct launch *launch);

/* Takes NULL. */
void run_header_free(struct run_header *header);

/* As it is stored: with its arguments only if the settings ask for them. Ended by NULL. */
char *const *run_header_command(const struct run_header *header);

bool run_header_write(const struct run_header *header, struct object_sync *sync,
		      struct profile_writer *writer, GError **err);

#endif
