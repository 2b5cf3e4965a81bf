/* SPDX-License-Identifier: GPL-2.0 */
/* The Makefile generates the definition from the system's headers. */
#ifndef SYMBOLS_SYSCALL_NAMES_H
#define SYMBOLS_SYSCALL_NAMES_H

#include <coz_abi.h>

/* By number, with NULL in the gaps. */
extern const char *const syscall_names[COZ_MAX_SYSCALL + 1];

#endif
