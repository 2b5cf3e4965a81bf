/* SPDX-License-Identifier: GPL-2.0 */
/* System calls by name. */
#ifndef SYMBOLS_SYSCALL_H
#define SYMBOLS_SYSCALL_H

#include "base/error.h"

/* The number of @name. Else -1, and an error of @kind with the nearest names. */
int syscall_find(const char *name, enum error_kind kind, GError **err);

#endif
