/* SPDX-License-Identifier: GPL-2.0 */
/* What the writers and the reader of a Perfetto trace must agree on. */
#ifndef PERFETTO_PACKET_H
#define PERFETTO_PACKET_H

#include <glib.h>
#include <stdbool.h>

#include "perfetto/trace.pb-c.h"

#define PACKET_MAX_MIB		16
#define PACKET_MAX_BYTES	((size_t)PACKET_MAX_MIB << 20)
#define PACKET_MAX_DECODED_MIB	128
#define PACKET_BOOT_CLOCK	6

enum packet_event {
	PACKET_BEGIN = 1,
	PACKET_END,
	PACKET_INSTANT,
	PACKET_COUNTER,
};

/* Sets an optional number of a message. */
#define PACKET_SET(message, field, value) ((message).has_##field = true, (message).field = (value))

/* A new array with the encoded @message. */
GByteArray *packet_encode(const ProtobufCMessage *message);

/* The same for the bytes of a packet, as they stand in a trace. */
GByteArray *packet_frame(const GByteArray *packet);

enum packet_fault {
	PACKET_BROKEN,
	PACKET_TOO_DENSE,	/* decoded, it would be over PACKET_MAX_DECODED_MIB */
	PACKET_NO_MEMORY,
};

/* For a variable marked PACKET_AUTO. If it gives NULL, *@fault says why. */
struct TracePacket *packet_decode(const GByteArray *bytes, enum packet_fault *fault);

/* Frees what protobuf-c has unpacked, as a variable marked PACKET_AUTO goes out of scope. */
void packet_release(void *variable);
#define PACKET_AUTO __attribute__((cleanup(packet_release)))

static inline ProtobufCBinaryData packet_bytes(const void *data, size_t size)
{
	return (ProtobufCBinaryData) { size, (void *)data };
}

#endif
