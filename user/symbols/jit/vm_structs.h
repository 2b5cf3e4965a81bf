/* SPDX-License-Identifier: GPL-2.0 */
/* A HotSpot JVM's memory, read by the tables of its own layout that it exports for debuggers. */
#ifndef SYMBOLS_JIT_VM_STRUCTS_H
#define SYMBOLS_JIT_VM_STRUCTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct vm_structs;

/*
 * @memory_fd is borrowed, and is read at addresses. @export gives the address of one of libjvm's
 * symbols, or 0. NULL if there are no such tables.
 */
struct vm_structs *vm_structs_new(int memory_fd, uint64_t (*export)(const char *name, void *data),
				  void *data);
void vm_structs_free(struct vm_structs *vm);

/* The offset of "Type::field", the address of a static one, or the size of "Type". Or -1. */
int64_t vm_structs_find(const struct vm_structs *vm, const char *name);

bool vm_read(const struct vm_structs *vm, uint64_t address, void *to, size_t size);

/* The unsigned number of @size bytes at @address, or 0 if it can't be read. */
uint64_t vm_number(const struct vm_structs *vm, uint64_t address, size_t size);

/* The start of the C string at @address, for g_free(). Never NULL. */
char *vm_string(const struct vm_structs *vm, uint64_t address);

#endif
