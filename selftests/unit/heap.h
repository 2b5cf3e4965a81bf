/* SPDX-License-Identifier: GPL-2.0 */
/* AddressSanitizer has this, but gcc ships no header for it. */
#ifndef UNIT_HEAP_H
#define UNIT_HEAP_H

#include <stddef.h>

size_t __sanitizer_get_current_allocated_bytes(void);

#endif
