// SPDX-License-Identifier: GPL-2.0
/* The programs and scripts that the preloaded library looks at before each exec. */
#include <elf.h>
#include <glib.h>

#include "fuzz.h"
#include "launch/loadable.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const Elf64_Ehdr *header = (const void *)data;
	char first[LOADABLE_NAME_SIZE];

	g_assert_true(g_file_set_contents_full("program", (const char *)data, (ssize_t)size,
					       G_FILE_SET_CONTENTS_NONE, 0700, NULL));
	if (!loadable_check("program", file_id_of("/lib64/" LOADABLE_LOADER), size % 2, first))
		return 0;
	g_assert_cmpuint(strnlen(first, sizeof(first)), <, sizeof(first));
	g_assert_true(!*first || strstr(first, "asan"));
	if (size >= SELFMAG && !memcmp(data, ELFMAG, SELFMAG)) {
		g_assert_cmpuint(size, >=, sizeof(*header));
		g_assert_cmpuint(header->e_machine, ==, EM_X86_64);
	}
	return 0;
}
