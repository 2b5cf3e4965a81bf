/* SPDX-License-Identifier: GPL-2.0 */
/* A user for a command to run as, looked up ahead so that a forked child need only make calls. */
#ifndef LAUNCH_ACCOUNT_H
#define LAUNCH_ACCOUNT_H

#include <sys/types.h>

#include "base/error.h"

struct account;

/* By name, or else by number. Fails too if this process may not become that user. */
struct account *account_find(const char *user, GError **err);
void account_free(struct account *account);

const char *account_name(const struct account *account);
bool account_is_root(const struct account *account);

/* Sets the variables that describe the user in @environment, which it takes. */
char **account_introduce(const struct account *account, char **environment);

/* For a forked child, and async-signal-safe. It can't be undone. Sets errno if it fails. */
bool account_assume(const struct account *account);

/* 0 if the user may execute @path, and else an errno. */
int account_check_program(const struct account *account, const char *path);

#endif
