// SPDX-License-Identifier: GPL-2.0
/* A jitdump, of which the last quarter is unflushed. What follows its last zero is every script. */
#include <unistd.h>

#include "fuzz.h"
#include "generated.h"
#include "symbols/jit/jitdump.h"

static char *read_script(const char *path G_GNUC_UNUSED, void *data)
{
	const GByteArray *input = data;
	const uint8_t *zero = memrchr(input->data, 0, input->len);

	return zero ? g_strndup((char *)zero + 1, input->len - (zero + 1 - input->data)) : NULL;
}

static void fill(struct generated *generated, void *data)
{
	struct jit_sink sink = generated_sink(generated, JIT_DUMP);
	const GByteArray *input = data;
	size_t flushed = input->len - input->len / 4;
	struct jitdump_file file = { .fd = fuzz_file(input->data, flushed), .size = flushed };
	struct jitdump dump = { 0 };

	generated_set_script_reader(generated, (struct script_reader){ read_script, data });
	jitdump_read(&dump, &file, &sink);
	file.tail = input->data + flushed;
	file.tail_size = input->len - flushed;
	jitdump_read(&dump, &file, &sink);
	close(file.fd);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	GByteArray input = { (uint8_t *)data, size };

	fuzz_generated(RUNTIME_NODE, fill, &input);
	return 0;
}
