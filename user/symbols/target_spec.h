/* SPDX-License-Identifier: GPL-2.0 */
/* The syntax of --what-if. No file is read here. */
#ifndef SYMBOLS_TARGET_SPEC_H
#define SYMBOLS_TARGET_SPEC_H

#include "model/target.h"

/* ERROR_USAGE if no program could have @spec. */
bool target_spec_check(const char *spec, GError **err);

/* The same, but the names of system calls are not looked up. */
bool target_spec_check_form(const char *spec, GError **err);

/* The target that is spelled @spec, with no binary, for g_free(). Its name is as it was written. */
struct target *target_spec_parse(const char *spec);

/* The same for the two halves of the name of a TARGET_CALL. */
void target_spec_parse_call(const char *name, struct target **caller, struct target **callee);

#endif
