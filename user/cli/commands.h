/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The subcommands. Each takes its own name as argv[0] and returns the exit status. If it sets
 * *err, main() prints that, and raises the status to 2 for a usage error and else to 1.
 */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include <glib.h>

#define EXIT_USAGE 2

int command_attach(int argc, char **argv, GError **err);
int command_diff(int argc, char **argv, GError **err);
int command_doctor(int argc, char **argv, GError **err);
int command_export(int argc, char **argv, GError **err);
int command_points(int argc, char **argv, GError **err);
int command_query(int argc, char **argv, GError **err);
int command_run(int argc, char **argv, GError **err);
int command_report(int argc, char **argv, GError **err);
int command_start(int argc, char **argv, GError **err);
int command_status(int argc, char **argv, GError **err);
int command_stop(int argc, char **argv, GError **err);
int command_wait(int argc, char **argv, GError **err);

#endif
