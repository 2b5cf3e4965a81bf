/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Calls of traced's ConsumerPort. There is no thread: whoever waits receives for all. A failure of
 * the connection is final.
 */
#ifndef PERFETTO_PORT_H
#define PERFETTO_PORT_H

#include "perfetto/link.h"

#define PORT_TIMEOUT_MS 10000

enum port_method {
	PORT_ENABLE,
	PORT_START,
	PORT_FLUSH,
	PORT_DISABLE,
	PORT_READ,
	PORT_FREE,
	PORT_QUERY,
	PORT_METHODS
};

/* The latest call of a method. */
struct port_call {
	uint32_t method_id;		/* 0 if the service lacks it */
	uint64_t request;		/* 0 once its last reply has come */
	bool (*take)(const struct Reply *reply, void *data, GError **err);	/* may be NULL */
	void *data;
};

struct port {
	int64_t timeout_ms;		/* for an answer that is due at once */
	GMutex lock;			/* over the rest, and held around each take() */
	struct link link;
	uint32_t service_id;
	bool is_bound;
	struct port_call calls[PORT_METHODS];
	GError *failure;
};

/* Takes over @fd, even if it fails. */
struct port *port_open(int fd, int64_t timeout_ms, GError **err);

/* The service drops the session, if there is one. Takes NULL. */
void port_close(struct port *port);

/* These three: with the lock. @arguments may be NULL, and @passed is a descriptor or -1. */
void port_call(struct port *port, enum port_method method, const ProtobufCMessage *arguments,
	       int passed);

/* Receives until @done says so or the @deadline of base/deadline.h, and lets go of the lock between. */
bool port_await(struct port *port, bool (*done)(const void *data), const void *data,
		int64_t deadline, GError **err);

/* The same until @method has had its last reply, or the port's own timeout. */
bool port_await_reply(struct port *port, enum port_method method, GError **err);

/* Holds the port's lock to the end of the scope. */
#define PORT_GUARD(port) \
	g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&(port)->lock)

#endif
