// SPDX-License-Identifier: GPL-2.0
#include <linux/hash.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/spinlock.h>

#include "arch/arch.h"
#include "arch/goroutine.h"
#include "points/calls.h"

#define BUCKET_BITS	11
#define WAYS		8

struct call {
	struct coz_call_key key;
	struct coz_call_start start;	/* the place is free if its time is 0 */
};

struct bucket {
	raw_spinlock_t lock;
	struct call calls[WAYS];
} ____cacheline_aligned;

struct coz_calls {
	struct bucket buckets[1 << BUCKET_BITS];
};

struct coz_calls *coz_calls_new(void)
{
	struct coz_calls *calls = kvzalloc(sizeof(*calls), GFP_KERNEL);

	for (size_t i = 0; calls && i < ARRAY_SIZE(calls->buckets); i++)
		raw_spin_lock_init(&calls->buckets[i].lock);
	return calls;
}

void coz_calls_free(struct coz_calls *calls)
{
	kvfree(calls);
}

struct coz_call_key coz_call_key(struct pt_regs *regs, u8 slot, bool is_go)
{
	unsigned long sp = user_stack_pointer(regs), goroutine = coz_goroutine_of(regs);
	struct coz_call_key key = { .frame = sp, .process = current->tgid, .slot = slot };
	struct coz_goroutine_stack stack;

	if (!coz_peek_user(&key.return_address, sp, sizeof(key.return_address)))
		key.return_address = 0;
	/* C code in a Go program has no goroutine. */
	if (is_go && coz_peek_user(&stack, goroutine, sizeof(stack)) && sp >= stack.low &&
	    sp < stack.high) {
		key.stack = goroutine;
		key.frame = stack.high - sp;
	}
	return key;
}

static struct bucket *bucket_of(struct coz_calls *calls, const struct coz_call_key *key)
{
	u64 stack = (key->stack + key->process) * GOLDEN_RATIO_64;

	return &calls->buckets[hash_64(stack ^ (key->frame + key->slot), BUCKET_BITS)];
}

static struct call *call_in_frame(struct bucket *bucket, const struct coz_call_key *key)
{
	for (struct call *call = bucket->calls; call < bucket->calls + WAYS; call++) {
		if (call->start.time && call->key.frame == key->frame &&
		    call->key.stack == key->stack && call->key.process == key->process &&
		    call->key.slot == key->slot)
			return call;
	}
	return NULL;
}

/* A free place, or else the call that is likeliest to have been unwound long ago. */
static struct call *oldest_call(struct bucket *bucket)
{
	struct call *oldest = bucket->calls;

	for (struct call *call = oldest + 1; call < bucket->calls + WAYS; call++) {
		if (call->start.time < oldest->start.time)
			oldest = call;
	}
	return oldest;
}

enum coz_displaced coz_calls_put(struct coz_calls *calls, const struct coz_call_key *key,
				 const struct coz_call_start *start)
{
	struct bucket *bucket = bucket_of(calls, key);
	enum coz_displaced displaced = COZ_DISPLACED_UNWOUND;
	struct call *call;

	raw_spin_lock(&bucket->lock);
	call = call_in_frame(bucket, key);
	if (!call) {
		call = oldest_call(bucket);
		displaced = call->start.time ? COZ_DISPLACED_OLDEST : COZ_DISPLACED_NOTHING;
	}
	*call = (struct call){ *key, *start };
	raw_spin_unlock(&bucket->lock);
	return displaced;
}

bool coz_calls_take(struct coz_calls *calls, const struct coz_call_key *key,
		    struct coz_call_start *start)
{
	struct bucket *bucket = bucket_of(calls, key);
	struct call *call;
	bool found;

	raw_spin_lock(&bucket->lock);
	call = call_in_frame(bucket, key);
	/* An exit may be shared with another function, which has the frame of a call that was unwound. */
	found = call && call->key.return_address == key->return_address;
	if (found) {
		*start = call->start;
		call->start.time = 0;
	}
	raw_spin_unlock(&bucket->lock);
	return found;
}
