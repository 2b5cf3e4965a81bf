// SPDX-License-Identifier: GPL-2.0
#include "fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

#include "symbols/elf/object.h"

int fuzz_file(const uint8_t *data, size_t size)
{
	int fd = memfd_create("input", MFD_CLOEXEC);

	g_assert_cmpint(write(fd, data, size), ==, size);
	return fd;
}

struct object *fuzz_object(const uint8_t *data, size_t size)
{
	/* The root is the empty folder that we run in, so no path in the input leads anywhere. */
	return object_open(fuzz_file(data, size), "/input", ".", NULL);
}
