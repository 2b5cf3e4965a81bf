/* SPDX-License-Identifier: GPL-2.0 */
/* How errors and sized structures pass between the library and its caller. */
#ifndef LIBRARY_BOUNDARY_H
#define LIBRARY_BOUNDARY_H

#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"

/* Each sets the thread's last error, and returns a negative errno. */
int boundary_fail(int number, const char *format, ...) G_GNUC_PRINTF(2, 3);
int boundary_error(const GError *error);

/* The caller's structure may be older or newer than ours. Errors call it @name. */
bool boundary_copy_in(void *ours, size_t size, const void *theirs, const char *name, GError **err);
bool boundary_check_out(const void *theirs, const char *name, GError **err);
bool boundary_check_reserved(const uint8_t *bytes, size_t count, GError **err);
bool boundary_check_pids(const pid_t *pids, size_t count, GError **err);
void boundary_copy_out(void *theirs, const void *ours, size_t size);

#endif
