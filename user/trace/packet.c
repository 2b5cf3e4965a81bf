// SPDX-License-Identifier: GPL-2.0
#include "trace/packet.h"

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

void packet_release(void *variable)
{
	protobuf_c_message_free_unpacked(*(ProtobufCMessage **)variable, NULL);
}
