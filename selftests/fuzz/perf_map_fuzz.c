// SPDX-License-Identifier: GPL-2.0
/* A perf map, and the names in it. The first half is read before the rest is there. */
#include <unistd.h>

#include "fuzz.h"
#include "generated.h"
#include "symbols/jit/perf_map.h"

static void fill(struct generated *generated, void *data)
{
	struct jit_sink sink = generated_sink(generated, JIT_PERF_MAP);
	const GByteArray *input = data;
	struct perf_map map = { 0 };

	for (unsigned int parts = 2; parts; parts--) {
		int fd = fuzz_file(input->data, input->len / parts);

		perf_map_read(&map, fd, &sink);
		close(fd);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	fuzz_generated(size % 2 ? RUNTIME_JAVA : RUNTIME_NONE, fill,
		       &(GByteArray){ (uint8_t *)data, size });
	return 0;
}
