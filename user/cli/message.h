/* SPDX-License-Identifier: GPL-2.0 */
/* What cozctl tells its user on standard error. */
#ifndef CLI_MESSAGE_H
#define CLI_MESSAGE_H

#include <glib.h>

/* Prints "cozctl: " and the text, made safe for a terminal. Later lines are indented. */
void message(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Prints @error, and returns the exit status that it calls for. */
int message_failure(const GError *error);

/* The same for what a function of the library has just returned, which may be 0. */
int message_result(int result);

#endif
