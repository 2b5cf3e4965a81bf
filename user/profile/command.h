/* SPDX-License-Identifier: GPL-2.0 */
/* Telling commands apart without their arguments, which may hold secrets. */
#ifndef PROFILE_COMMAND_H
#define PROFILE_COMMAND_H

/* A prime. Of any guesses at a secret, one in this many fits, and so do as few other commands. */
#define COMMAND_DIGESTS 1021

/* The digest of a command that has one more @argument. That of none is 0. Profiles hold these. */
unsigned int command_digest_add(unsigned int digest, const char *argument);

/* The same for all of @command, which NULL ends. */
unsigned int command_digest(const char *const *command);

#endif
