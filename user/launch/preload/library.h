/* SPDX-License-Identifier: GPL-2.0 */
/* The shared object that the Makefile builds from this folder, as bytes inside cozctl. */
#ifndef LAUNCH_PRELOAD_LIBRARY_H
#define LAUNCH_PRELOAD_LIBRARY_H

extern const unsigned char preload_library[];
extern const unsigned long preload_library_size;

#endif
