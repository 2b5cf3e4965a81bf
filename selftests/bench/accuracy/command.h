/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_COMMAND_H
#define BENCH_COMMAND_H

/*
 * Runs @argv, found on the PATH, and returns its output for g_free(). If it fails, shows its
 * errors and exits.
 */
char *command_output(const char *const *argv);

#define COMMAND_OUTPUT(...) command_output((const char *const []){ __VA_ARGS__, NULL })

#endif
