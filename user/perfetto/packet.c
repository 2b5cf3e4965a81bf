// SPDX-License-Identifier: GPL-2.0
#include "perfetto/packet.h"

#include <stdlib.h>

#define MALLOC_OVERHEAD 32

struct allowance {
	size_t left;
	enum packet_fault fault;
};

GByteArray *packet_encode(const ProtobufCMessage *message)
{
	unsigned int size = (unsigned int)protobuf_c_message_get_packed_size(message);
	GByteArray *bytes = g_byte_array_set_size(g_byte_array_sized_new(size + 1), size);

	protobuf_c_message_pack(message, bytes->data);
	return bytes;
}

GByteArray *packet_frame(const GByteArray *packet)
{
	struct TraceEntry entry = TRACE_ENTRY__INIT;

	PACKET_SET(entry, packet, packet_bytes(packet->data, packet->len));
	return packet_encode(&entry.base);
}

static void *allocate(void *data, size_t size)
{
	struct allowance *allowance = data;
	void *block;

	if (size + MALLOC_OVERHEAD > allowance->left) {
		allowance->fault = PACKET_TOO_DENSE;
		return NULL;
	}
	allowance->left -= size + MALLOC_OVERHEAD;
	block = malloc(size);
	if (!block)
		allowance->fault = PACKET_NO_MEMORY;
	return block;
}

static void deallocate(void *data G_GNUC_UNUSED, void *block)
{
	free(block);
}

/* An empty message is two bytes, and over a hundred once it is decoded. */
struct TracePacket *packet_decode(const GByteArray *bytes, enum packet_fault *fault)
{
	struct allowance allowance = { (size_t)PACKET_MAX_DECODED_MIB << 20, PACKET_BROKEN };
	ProtobufCAllocator allocator = { allocate, deallocate, &allowance };
	struct TracePacket *packet = trace_packet__unpack(&allocator, bytes->len, bytes->data);

	*fault = allowance.fault;
	return packet;
}

void packet_release(void *variable)
{
	protobuf_c_message_free_unpacked(*(ProtobufCMessage **)variable, NULL);
}
