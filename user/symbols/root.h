/* SPDX-License-Identifier: GPL-2.0 */
/* The directory that a process sees as "/", and files at paths where anything at all may be. */
#ifndef SYMBOLS_ROOT_H
#define SYMBOLS_ROOT_H

#include <stdbool.h>

/*
 * No path, ".." or link leads out of a root. Where one is taken, NULL stands for the ordinary
 * lookup, which is only for paths that the user chose.
 */
struct root;

/* Holds @directory open, so it outlives its process. Equal roots are one pointer. May be NULL. */
struct root *root_get(const char *directory);
void root_put(struct root *root);

/*
 * Opens @path for reading, but never what is not a regular file. On failure returns -1, and
 * *@fault says why, or is NULL if it's absent.
 */
int root_open_file(const struct root *root, const char *path, const char **fault);

/* A descriptor of the folder @path, which serves only to name files in it. Or -1. */
int root_open_folder(const struct root *root, const char *path);

/* Whether @path leads to the file that is open as @fd. */
bool root_has_file(const struct root *root, const char *path, int fd);

/* What a path that /proc shows to us is called within @root: a suffix of @path. */
const char *root_inner_path(const struct root *root, const char *path);

/* Where the file that is open as @fd lies in @root, with links resolved. To be freed. */
char *root_path_of(const struct root *root, int fd);

#endif
