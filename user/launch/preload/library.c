// SPDX-License-Identifier: GPL-2.0
/* What programs built with upstream's coz.h look up. It runs inside them. */
#include "launch/bare.h"
#include "launch/preload/relay.h"

static uint32_t new_label(struct counter_table *table, uint32_t kind, const char *name)
{
	uint64_t index = __atomic_fetch_add(&table->labels_taken, 1, __ATOMIC_RELAXED);

	if (index >= COUNTER_LABELS)
		return 0;
	table->labels[index].kind = kind;
	bare_append(table->labels[index].name, COUNTER_NAME_SIZE, name);
	return (uint32_t)index + 1;
}

static bool label_is(const struct counter_label *label, uint32_t kind, const char *name)
{
	for (size_t i = 0; i < COUNTER_NAME_SIZE - 1; i++) {
		if (label->name[i] != name[i])
			return false;
		if (!name[i])
			break;
	}
	return label->kind == kind;
}

static uint64_t *find_count(struct counter_table *table, uint32_t kind, const char *name)
{
	uint32_t own = 0;

	for (int slot = 0; slot < COUNTER_SLOTS; slot++) {
		uint32_t label = __atomic_load_n(&table->slots[slot], __ATOMIC_ACQUIRE);

		if (!label && !own)
			own = new_label(table, kind, name);
		if (!label && !own)
			return NULL;
		if (!label && __atomic_compare_exchange_n(&table->slots[slot], &label, own, false,
							  __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
			return table->counts[slot];
		if (label <= COUNTER_LABELS && label_is(&table->labels[label - 1], kind, name))
			return table->counts[slot];
	}
	return NULL;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): upstream's names */
EXPORTED void *_coz_get_counter(int kind, const char *name)
{
	static uint64_t unread[COUNTER_SLOT_WORDS];
	struct counter_table *table = relay_table();
	uint64_t *count;

	if (!table || !name || kind < COUNTER_THROUGHPUT || kind > COUNTER_END)
		return unread;
	/* The module must read a latency's begins before its ends. */
	if (kind == COUNTER_END)
		find_count(table, COUNTER_BEGIN, name);
	count = find_count(table, (uint32_t)kind, name);
	return count ? count : unread;
}

/* The module pauses threads, and sees them block, by itself. */
EXPORTED void _coz_add_delays(void)
{
}

EXPORTED void _coz_pre_block(void)
{
}

EXPORTED void _coz_post_block(int skip_delays)
{
	(void)skip_delays;
}

/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
