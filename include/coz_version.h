/* SPDX-License-Identifier: MIT */
/* The release that the module, the library and cozctl belong to. The Makefile reads it too. */
#ifndef COZ_RELEASE_H
#define COZ_RELEASE_H

#define COZ_RELEASE "0.1.0"

#endif
