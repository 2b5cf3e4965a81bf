// SPDX-License-Identifier: GPL-2.0
#include "profile/sample_file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/error.h"

/* The count, the line, and then the file, object, build ID and checksum as bytes. */
#define RECORD_TYPE	"(tu^ay^ay^ay^ay)"
#define BORROWED_TYPE	"(tu^&ay^&ay^&ay^&ay)"
#define STORED_TYPE	G_VARIANT_TYPE("(tuayayayay)")

/* Each record follows its size. */
struct sample_file {
	int fd;
	off_t size;
};

struct sample_file *sample_file_new(void)
{
	/* Unlike /tmp, this is seldom in memory. */
	int fd = open(g_getenv("TMPDIR") ?: "/var/tmp", O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
	struct sample_file *file;

	if (fd < 0)
		return NULL;
	file = g_new0(struct sample_file, 1);
	file->fd = fd;
	return file;
}

void sample_file_free(struct sample_file *file)
{
	if (file)
		close(file->fd);
	g_free(file);
}

bool sample_file_add(struct sample_file *file, const struct profile_sample *sample)
{
	const struct target *at = &sample->target;
	g_autoptr(GVariant) record = g_variant_new(RECORD_TYPE, (guint64)sample->count,
						   (guint32)at->line, at->name, at->object,
						   at->build_id ?: "", at->checksum ?: "");
	ssize_t size = (ssize_t)g_variant_get_size(record);

	if (pwrite(file->fd, &size, sizeof(size), file->size) != sizeof(size) ||
	    pwrite(file->fd, g_variant_get_data(record), (size_t)size,
		   file->size + (off_t)sizeof(size)) != size)
		return false;
	file->size += (off_t)sizeof(size) + size;
	return true;
}

/* NULL if it can't be read. */
static GVariant *read_record(const struct sample_file *file, off_t *offset)
{
	g_autoptr(GBytes) bytes = NULL;
	g_autofree void *data = NULL;
	ssize_t size;

	if (pread(file->fd, &size, sizeof(size), *offset) != sizeof(size))
		return NULL;
	*offset += (off_t)sizeof(size);
	data = g_malloc((size_t)size);
	if (pread(file->fd, data, (size_t)size, *offset) != size)
		return NULL;
	*offset += size;
	bytes = g_bytes_new_take(g_steal_pointer(&data), (size_t)size);
	return g_variant_new_from_bytes(STORED_TYPE, bytes, TRUE);
}

bool sample_file_write(struct sample_file *file, struct profile_writer *writer, GError **err)
{
	for (off_t offset = 0; offset < file->size;) {
		g_autoptr(GVariant) record = read_record(file, &offset);
		struct profile_sample sample = { 0 };
		struct target *at = &sample.target;
		guint32 line;

		if (!record)
			return error_set(err, ERROR_FAILED,
					 "can't read back the samples of earlier programs: %s\n"
					 "Name a sound folder for temporary files in TMPDIR",
					 g_strerror(errno));
		g_variant_get(record, BORROWED_TYPE, &sample.count, &line, &at->name, &at->object,
			      &at->build_id, &at->checksum);
		at->kind = line ? TARGET_LINE : TARGET_FUNCTION;
		at->line = line;
		at->build_id = *at->build_id ? at->build_id : NULL;
		at->checksum = *at->checksum ? at->checksum : NULL;
		if (!profile_write_samples(writer, &sample, 1, err))
			return false;
	}
	return true;
}
