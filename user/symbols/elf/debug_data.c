// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf/debug_data.h"

#include <lzma.h>

/* For the result, and again for the decoder: xz -9 needs 65 MB. */
#define MAX_MEGABYTES	128
#define MAX_BYTES	((size_t)MAX_MEGABYTES << 20)
#define FIRST_BYTES	((size_t)1 << 16)

/* Returns why it failed, or NULL. */
static const char *unpack(const Elf_Data *packed, uint8_t **bytes, size_t *size)
{
	lzma_stream stream = LZMA_STREAM_INIT;
	lzma_ret status = lzma_stream_decoder(&stream, MAX_BYTES, 0);
	size_t room = 0;

	stream.next_in = packed->d_buf;
	stream.avail_in = packed->d_size;
	while (status == LZMA_OK && stream.total_out < MAX_BYTES) {
		if (!stream.avail_out) {
			room = room ? 2 * room : FIRST_BYTES;
			*bytes = g_realloc(*bytes, room);
			stream.next_out = *bytes + stream.total_out;
			stream.avail_out = room - stream.total_out;
		}
		status = lzma_code(&stream, LZMA_FINISH);
	}
	*size = stream.total_out;
	lzma_end(&stream);
	if (status == LZMA_OK || status == LZMA_MEMLIMIT_ERROR)
		return "needs more than " G_STRINGIFY(MAX_MEGABYTES) " MB";
	return status == LZMA_STREAM_END ? NULL : "is damaged";
}

void debug_data_read(struct debug_data *data, struct object *object)
{
	Elf_Data *packed = elf_getdata(elf_file_section(object_elf(object), ".gnu_debugdata"), NULL);
	const char *fault;
	size_t size;

	*data = (struct debug_data){ 0 };
	if (!packed || !packed->d_buf)
		return;
	fault = unpack(packed, &data->bytes, &size);
	if (!fault)
		data->elf = elf_memory((char *)data->bytes, size);
	if (elf_kind(data->elf) == ELF_K_ELF)
		return;
	debug_data_clear(data);
	object_add_notice(
		object,
		g_strdup_printf(
			"%s has a .gnu_debugdata section that %s, so some functions lack names. Install its debug package, or give --debug-dir.",
			object_path(object), fault ?: "holds no ELF file"));
}

void debug_data_clear(struct debug_data *data)
{
	elf_end(data->elf);
	g_free(data->bytes);
	*data = (struct debug_data){ 0 };
}
