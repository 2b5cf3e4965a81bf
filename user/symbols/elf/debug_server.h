/* SPDX-License-Identifier: GPL-2.0 */
/* Debug files from the debuginfod servers that DEBUGINFOD_URLS names. */
#ifndef SYMBOLS_ELF_DEBUG_SERVER_H
#define SYMBOLS_ELF_DEBUG_SERVER_H

/*
 * The path of the cached copy, to be freed, or NULL. *@fault then says what went wrong, or is NULL
 * if no server is named or none has the file.
 */
char *debug_server_fetch(const char *build_id, const char **fault);

#endif
