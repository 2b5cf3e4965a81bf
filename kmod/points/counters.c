// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "points/counters.h"
#include "points/tokens.h"

/* Each reading takes a counter's cache line from the target, and writes one of our own. */
#define READING_INTERVAL_NS 50000

struct coz_readings {
	/* Apart, since only a sample can open or close a window, and switches may be many more. */
	struct coz_tokens for_samples;
	struct coz_tokens for_switches;
	u64 seen[COZ_COUNTER_WORDS];	/* each word of the page, as last read */
};

static_assert(COZ_COUNTER_WORDS * sizeof(u64) <= PAGE_SIZE);

static u64 read_word(const struct coz_counters *counters, u32 word)
{
	return READ_ONCE(((const u64 *)page_address(counters->page))[word]);
}

int coz_counters_share(struct coz_counters *counters, u64 address)
{
	struct coz_readings *readings;
	struct page *page;

	if (!PAGE_ALIGNED(address))
		return -EINVAL;
	if (counters->page)
		return -EEXIST;
	readings = kzalloc(sizeof(*readings), GFP_KERNEL);
	if (!readings)
		return -ENOMEM;
	/* For writing, or we might pin a page of zeros that the first count replaces. */
	if (pin_user_pages_fast(address, 1, FOLL_WRITE | FOLL_LONGTERM, &page) != 1) {
		kfree(readings);
		return -EFAULT;
	}
	counters->readings = readings;
	counters->page = page;
	return 0;
}

int coz_counters_add(struct coz_counters *counters, u64 word, struct coz_probe_action action)
{
	const struct coz_numbered_probes *probes =
		rcu_dereference_protected(counters->probes, true);

	if (word >= COZ_COUNTER_WORDS)
		return -EINVAL;
	if (!counters->page)
		return -ENOENT;
	for (u32 i = 0; probes && i < probes->count; i++) {
		if (probes->list[i].number == word)
			return -EEXIST;
	}
	/* A latency's counts are taken whole, so that requests now in flight are known. */
	counters->readings->seen[word] = action.edge ? 0 : read_word(counters, word);
	return coz_numbered_probes_add(&counters->probes, word, action);
}

void coz_counters_remove(struct coz_counters *counters, u32 points)
{
	coz_numbered_probes_remove(&counters->probes, points);
}

void coz_counters_free(struct coz_counters *counters)
{
	if (counters->page)
		unpin_user_page(counters->page);
	kfree(counters->readings);
}

/* The visits since any CPU last looked. The target may write anything, so a fall counts as none. */
static u32 take_news(struct coz_counters *counters, u32 word)
{
	u64 seen = READ_ONCE(counters->readings->seen[word]);
	u64 value = read_word(counters, word);

	if (value == seen || cmpxchg(&counters->readings->seen[word], seen, value) != seen)
		return 0;
	return value - seen <= S32_MAX ? value - seen : 0;
}

bool coz_counters_read(struct coz_counters *counters, enum coz_poll why,
		       void (*notice)(struct coz_member *member, struct coz_probe_action action,
				      u32 count, enum coz_poll why),
		       struct coz_member *member)
{
	const struct coz_numbered_probes *probes = coz_numbered_probes_read(&counters->probes);
	u64 now = ktime_get_mono_fast_ns();
	struct coz_tokens *tokens;
	bool moved = false;

	if (!probes)
		return true;
	tokens = why == COZ_POLL_SAMPLE ? &counters->readings->for_samples :
					  &counters->readings->for_switches;
	if (why != COZ_POLL_EXIT && coz_tokens_are_spent(tokens, now))
		return false;

	for (u32 i = 0; i < probes->count; i++) {
		u32 word = READ_ONCE(probes->list[i].number);
		u32 count = word == COZ_PROBE_REMOVED ? 0 : take_news(counters, word);

		if (count)
			notice(member, probes->list[i].action, count, why);
		moved |= count > 0;
	}
	/* A counter that stands still is in every CPU's cache, and costs nothing to read. */
	if (moved && why != COZ_POLL_EXIT)
		coz_tokens_take(tokens, now, READING_INTERVAL_NS);
	return true;
}
