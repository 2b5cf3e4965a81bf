/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The sample counts of programs that are long gone. A profile has its samples at the end, so they
 * wait in a temporary file: a build may run any number of programs.
 */
#ifndef PROFILE_SAMPLE_FILE_H
#define PROFILE_SAMPLE_FILE_H

#include "profile/writer.h"

struct sample_file;

/* NULL if no file can be made. */
struct sample_file *sample_file_new(void);

/* Takes NULL. */
void sample_file_free(struct sample_file *file);

/* False if there is no room, and then the file is as it was. */
bool sample_file_add(struct sample_file *file, const struct profile_sample *sample);

/* Appends them all to a run that has had its ending. */
bool sample_file_write(struct sample_file *file, struct profile_writer *writer, GError **err);

#endif
