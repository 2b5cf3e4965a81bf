// SPDX-License-Identifier: GPL-2.0
/* zlib's gzread() needs a descriptor, and the library's callers give us memory. */
#include "profile/gzip.h"

#include <errno.h>
#include <glib.h>
#include <zlib.h>

#include "profile/records.h"

#define GZIP_FORMAT	(16 + MAX_WBITS)
/* Up to this size any ratio will do, so that the longest line opens whatever it holds. */
#define FREE_BYTES	(PROFILE_MAX_LINE_BYTES + (1 << 20))

struct gzip {
	FILE *packed;
	z_stream stream;
	bool in_member;		/* files that were joined have several */
	uint64_t bytes_in;
	uint64_t bytes_out;
	enum gzip_ending *ending;
	unsigned char block[BUFSIZ];
};

bool gzip_has_magic(const void *head, size_t length)
{
	return length >= 2 && !memcmp(head, "\x1f\x8b", 2);
}

static bool has_input(struct gzip *gzip)
{
	if (!gzip->stream.avail_in) {
		gzip->stream.next_in = gzip->block;
		gzip->stream.avail_in = fread(gzip->block, 1, sizeof(gzip->block), gzip->packed);
		gzip->bytes_in += gzip->stream.avail_in;
	}
	return gzip->stream.avail_in;
}

/* False once there is no more to be had. */
static bool unpack_some(struct gzip *gzip)
{
	int status;

	if (!has_input(gzip) && !gzip->in_member)
		return false;
	status = inflate(&gzip->stream, Z_NO_FLUSH);
	gzip->in_member = status != Z_STREAM_END;
	if (status == Z_STREAM_END)
		inflateReset(&gzip->stream);
	else if (status == Z_BUF_ERROR)
		*gzip->ending = GZIP_CUT;
	else if (status != Z_OK)
		*gzip->ending = status == Z_MEM_ERROR ? GZIP_NO_MEMORY : GZIP_DAMAGED;
	return true;
}

static ssize_t read_plain(void *cookie, char *bytes, size_t size)
{
	unsigned int room = MIN(size, BUFSIZ);
	struct gzip *gzip = cookie;

	gzip->stream.next_out = (unsigned char *)bytes;
	gzip->stream.avail_out = room;
	while (!*gzip->ending && gzip->stream.avail_out == room && unpack_some(gzip))
		continue;
	gzip->bytes_out += room - gzip->stream.avail_out;
	if (gzip->bytes_out > MAX(FREE_BYTES, GZIP_MAX_RATIO * gzip->bytes_in))
		*gzip->ending = GZIP_TOO_LARGE;
	if (ferror(gzip->packed))
		return -1;
	if (*gzip->ending <= GZIP_CUT)
		return room - gzip->stream.avail_out;
	errno = EBADMSG;
	return -1;
}

static int close_plain(void *cookie)
{
	struct gzip *gzip = cookie;

	inflateEnd(&gzip->stream);
	g_free(gzip);
	return 0;
}

FILE *gzip_open(FILE *packed, enum gzip_ending *ending)
{
	const cookie_io_functions_t functions = { .read = read_plain, .close = close_plain };
	struct gzip *gzip = g_new0(struct gzip, 1);
	FILE *plain = NULL;

	gzip->packed = packed;
	gzip->ending = ending;
	if (inflateInit2(&gzip->stream, GZIP_FORMAT) == Z_OK)
		plain = fopencookie(gzip, "r", functions);
	*ending = plain ? GZIP_WHOLE : GZIP_NO_MEMORY;
	if (!plain)
		close_plain(gzip);
	return plain;
}
