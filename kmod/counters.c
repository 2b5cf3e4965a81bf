// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/slab.h>

#include "counters.h"

static_assert(COZ_COUNTER_WORDS * sizeof(u64) <= PAGE_SIZE);

static u64 read_word(const struct coz_counters *counters, u32 word)
{
	return READ_ONCE(((const u64 *)page_address(counters->page))[word]);
}

int coz_counters_share(struct coz_counters *counters, u64 address)
{
	struct page *page;
	u64 *seen;

	if (!PAGE_ALIGNED(address))
		return -EINVAL;
	if (counters->page)
		return -EEXIST;
	seen = kcalloc(COZ_COUNTER_WORDS, sizeof(*seen), GFP_KERNEL);
	if (!seen)
		return -ENOMEM;
	/* For writing, or we might pin a page of zeros that the first count replaces. */
	if (pin_user_pages_fast(address, 1, FOLL_WRITE | FOLL_LONGTERM, &page) != 1) {
		kfree(seen);
		return -EFAULT;
	}
	counters->seen = seen;
	counters->page = page;
	return 0;
}

int coz_counters_add(struct coz_counters *counters, u64 word, struct coz_role role)
{
	const struct coz_taps *taps = rcu_dereference_protected(counters->taps, true);

	if (word >= COZ_COUNTER_WORDS)
		return -EINVAL;
	if (!counters->page)
		return -ENOENT;
	for (u32 i = 0; taps && i < taps->count; i++) {
		if (taps->taps[i].number == word)
			return -EEXIST;
	}
	/* A latency's counts are taken whole, so that requests now in flight are known. */
	counters->seen[word] = role.edge ? 0 : read_word(counters, word);
	return coz_taps_add(&counters->taps, word, role);
}

void coz_counters_remove(struct coz_counters *counters, u32 points)
{
	coz_taps_remove(&counters->taps, points);
}

void coz_counters_free(struct coz_counters *counters)
{
	if (counters->page)
		unpin_user_page(counters->page);
	kfree(counters->seen);
}

/* The visits since any CPU last looked. The target may write anything, so a fall counts as none. */
static u32 take_news(struct coz_counters *counters, u32 word)
{
	u64 seen = READ_ONCE(counters->seen[word]);
	u64 value = read_word(counters, word);

	if (value == seen || cmpxchg(&counters->seen[word], seen, value) != seen)
		return 0;
	return value - seen <= S32_MAX ? value - seen : 0;
}

void coz_counters_read(struct coz_counters *counters, struct coz_member *member, bool may_wake)
{
	const struct coz_taps *taps = coz_taps_read(&counters->taps);

	for (u32 i = 0; taps && i < taps->count; i++) {
		u32 word = READ_ONCE(taps->taps[i].number);
		u32 count = word == COZ_TAP_REMOVED ? 0 : take_news(counters, word);

		if (count)
			coz_point_notice(member, taps->taps[i].role, count, may_wake);
	}
}
