/* SPDX-License-Identifier: GPL-2.0 */
/* Names and paths come from targets and strangers' files, so they may hold any bytes. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

/* A copy of @text that can't drive a terminal: valid UTF-8, with control characters spelled out. */
char *text_for_terminal(const char *text);

/* The same for a message of several lines, whose line breaks are kept. */
char *text_lines_for_terminal(const char *text);

#endif
