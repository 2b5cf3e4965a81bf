/* SPDX-License-Identifier: GPL-2.0 */
/* The variables that make a command's Java, Node or Python describe its code. */
#ifndef LAUNCH_RUNTIMES_H
#define LAUNCH_RUNTIMES_H

/* Takes over @environment, and returns it with those if @command is likely to start a runtime. */
char **runtimes_introduce(char *const *command, char **environment);

#endif
