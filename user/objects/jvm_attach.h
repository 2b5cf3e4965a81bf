/* SPDX-License-Identifier: GPL-2.0 */
/* Asks a running HotSpot JVM for its perf map, as `jcmd PID Compiler.perfmap` does. */
#ifndef OBJECTS_JVM_ATTACH_H
#define OBJECTS_JVM_ATTACH_H

#include "objects/jit_files.h"

/* Zero it at first. */
struct jvm_attach {
	bool has_signalled;
	bool has_trigger;	/* the file that tells the JVM what the signal is for */
};

bool jvm_attach_is_listening(const struct jit_files *files);

/* Whether it has started, so that it listens or can be told to. The map must have been sought. */
bool jvm_attach_is_possible(const struct jit_files *files);

/* Waits some seconds at most. The JVM must not have -XX:+DisableAttachMechanism. */
bool jvm_attach_write_map(struct jvm_attach *attach, const struct jit_files *files, GError **err);

void jvm_attach_clear(struct jvm_attach *attach, const struct jit_files *files);

#endif
