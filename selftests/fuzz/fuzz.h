/* SPDX-License-Identifier: GPL-2.0 */
/* What the fuzzers share. Each NAME_fuzz.c is a program for libFuzzer; scripts/fuzz runs them. */
#ifndef SELFTESTS_FUZZ_H
#define SELFTESTS_FUZZ_H

#include <stddef.h>
#include <stdint.h>

struct object;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A new descriptor of a file with those bytes. */
int fuzz_file(const uint8_t *data, size_t size);

/* NULL if those bytes are refused as an ELF file. */
struct object *fuzz_object(const uint8_t *data, size_t size);

#endif
