/* SPDX-License-Identifier: GPL-2.0 */
/* Frames to and from the consumer socket of Perfetto's traced. */
#ifndef PERFETTO_LINK_H
#define PERFETTO_LINK_H

#include "base/error.h"
#include "perfetto/service.pb-c.h"

#define LINK_SOCKET_VARIABLE "PERFETTO_CONSUMER_SOCK_NAME"

struct link {
	int fd;
	GByteArray *received;		/* the start of a frame */
	uint64_t requests;
};

/* A descriptor, or -1. With no @path, the socket is where Perfetto's own tools would look. */
int link_connect(const char *path, int64_t timeout_ms, GError **err);

/* Takes over @fd. */
void link_init(struct link *link, int fd, int64_t timeout_ms);
void link_clear(struct link *link);

/* Numbers @frame and sends it, with the descriptor @passed unless that is -1. */
bool link_send(struct link *link, struct Frame *frame, int passed, GError **err);

/* Hands @take the frames that have come, if any, and doesn't wait. */
bool link_receive(struct link *link,
		  bool (*take)(const struct Frame *frame, void *data, GError **err), void *data,
		  GError **err);

/* @what is what the service has sent. Returns false. */
bool link_nonsense(const char *what, GError **err);

#endif
