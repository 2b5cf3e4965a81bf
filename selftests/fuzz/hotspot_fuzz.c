// SPDX-License-Identifier: GPL-2.0
/* A JVM's memory, from address 0. It begins as seeds/hotspot.S does. */
#include <unistd.h>

#include "fuzz.h"
#include "generated.h"
#include "hotspot_image.h"
#include "symbols/jit/jit_rows.h"

static void fill(struct generated *generated, void *fd)
{
	struct vm_structs *vm = vm_structs_new(*(int *)fd, image_export, NULL);
	struct jit_sink sink = generated_sink(generated, JIT_PERF_MAP);
	g_autoptr(GArray) rows = NULL;
	struct jit_load load = { .size = 64, .name = "int Cart.handle(int)" };

	if (!vm || pread(*(int *)fd, &load.address, sizeof(load.address), 0) < 0)
		return;
	generated_set_hotspot(generated, hotspot_new(vm));
	sink.load(&load, sink.data);
	rows = jit_rows_of_java(generated);
	for (unsigned int i = 1; rows && i < rows->len; i++)
		g_assert_cmpuint(g_array_index(rows, struct coz_unwind_row, i - 1).offset, <,
				 g_array_index(rows, struct coz_unwind_row, i).offset);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int fd = fuzz_file(data, size);

	fuzz_generated(RUNTIME_JAVA, fill, &fd);
	close(fd);
	return 0;
}
