// SPDX-License-Identifier: GPL-2.0
#include "perfetto/offers.h"

#include "perfetto/packet.h"

#define MAX_STATE_BYTES (16 << 20)

/* Encoded messages that are joined decode as their merger. */
static bool take_part(const struct Reply *reply, void *data, GError **err)
{
	GByteArray *parts = data;

	if (!reply->success || parts->len > MAX_STATE_BYTES)
		return link_nonsense("no usable list of its data sources", err);
	g_byte_array_append(parts, reply->content.data, (unsigned int)reply->content.len);
	return true;
}

static bool is_idle(const void *call)
{
	return !((const struct port_call *)call)->data;
}

static bool fetch(struct port *port, GByteArray *parts, GError **err)
{
	struct port_call *call = &port->calls[PORT_QUERY];
	bool fetched;

	PORT_GUARD(port);
	/* Another thread's query ends within its own timeout. */
	if (!port_await(port, is_idle, call, INT64_MAX, err))
		return false;
	call->take = take_part;
	call->data = parts;
	port_call(port, PORT_QUERY, NULL, -1);
	fetched = port_await_reply(port, PORT_QUERY, err);
	call->take = NULL;
	call->data = NULL;
	if (!fetched || !port->failure)
		return fetched;
	g_propagate_error(err, g_error_copy(port->failure));
	return false;
}

static void clear_offer(void *data)
{
	struct offer *offer = data;

	g_free(offer->source);
	g_free(offer->producer);
}

static void describe(const struct ServiceState *state, GArray *offers)
{
	g_autoptr(GHashTable) producers = g_hash_table_new(NULL, NULL);

	for (size_t i = 0; i < state->n_producers; i++)
		g_hash_table_insert(producers, GINT_TO_POINTER(state->producers[i]->id),
				    state->producers[i]->name);
	for (size_t i = 0; i < state->n_offers; i++) {
		const struct Offer *theirs = state->offers[i];
		const char *producer = g_hash_table_lookup(producers,
							   GINT_TO_POINTER(theirs->producer_id));

		if (theirs->source && theirs->source->name)
			g_array_append_vals(offers, &(struct offer){
				.source = g_utf8_make_valid(theirs->source->name, -1),
				.producer = g_utf8_make_valid(producer ?: "", -1),
			}, 1);
	}
}

GArray *offers_list(struct port *port, GError **err)
{
	g_autoptr(GByteArray) parts = g_byte_array_new();
	struct StateReply *reply PACKET_AUTO = NULL;
	GArray *offers;

	if (!fetch(port, parts, err))
		return NULL;
	reply = state_reply__unpack(NULL, parts->len, parts->data);
	if (!reply) {
		link_nonsense("a list of data sources that can't be decoded", err);
		return NULL;
	}
	offers = g_array_new(false, false, sizeof(struct offer));
	g_array_set_clear_func(offers, clear_offer);
	if (reply->state)
		describe(reply->state, offers);
	return offers;
}
