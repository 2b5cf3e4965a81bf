/* SPDX-License-Identifier: GPL-2.0 */
/* Where a benchmark's profiles go. Every failure exits, and every result is for g_free(). */
#ifndef BENCH_PROFILES_H
#define BENCH_PROFILES_H

/* Creates the folder @keep if need be, or a temporary one if it is NULL. */
char *profiles_folder(const char *keep);

/* The path of a file that must not exist yet. */
char *profiles_new(const char *folder, const char *name, const char *extension);

#endif
