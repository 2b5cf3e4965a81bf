/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A process of another user that holds files open, so that the user's programs can open them by a
 * path in /proc. Nothing is inherited and nothing is left on disk: it ends when we do.
 */
#ifndef LAUNCH_LENDER_H
#define LAUNCH_LENDER_H

#include "launch/account.h"

#define LENDER_FILES 2

struct lender;

/* Lends the files at @paths, for reading. Returns NULL with errno set if it fails. */
struct lender *lender_new(const struct account *account, char *const paths[LENDER_FILES]);
void lender_free(struct lender *lender);

/* The user's path for one of the files, as a new string. It allows what the file's mode does. */
char *lender_path(const struct lender *lender, int index);

#endif
