/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SPELLED_STACK_H
#define SPELLED_STACK_H

#include "model/call_tree.h"

/*
 * Adds a stack of /bin/p to @tree. @frames are FUNCTION:LINE of /src/a.c, or targets such as
 * wait:disk, outermost first. A name that begins with _ is out of scope.
 */
uint32_t spelled_stack(struct call_tree *tree, const char *frames);

#endif
