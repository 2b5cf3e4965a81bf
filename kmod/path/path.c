// SPDX-License-Identifier: GPL-2.0
#include "path/path.h"

/* What a thread has done lately is halved whenever its own time reaches this. */
#define MEMORY_NS		(1U << 27)

/* Waits are a habit if they take one part in this many of that own time. */
#define SITE_HABIT_PARTS	32
#define QUEUE_HABIT_PARTS	8

/* Soon after a long sleep, only a wait that is worth a part of it follows the sleeper. */
#define LONG_SLEEP_NS		20000000
#define SOON_PARTS		4
#define SLEEP_WAIT_PARTS	32

/* With this many samples in a row, a thread uses what CPU it gets, and waits for nobody. */
#define LONE_SAMPLES		64

/* Any less is the time to wake up, on a CPU whose throttle has ended unseen. */
#define MIN_THROTTLE_NS		500000

#define ID_STEP			(1ULL << COZ_ID_CPU_BITS)

static u32 add_capped(u32 sum, u64 ns)
{
	return min_t(u64, sum + ns, U32_MAX);
}

u64 coz_path_new_id(struct coz_cpu_path *cpu, u64 now, u64 parent)
{
	u64 after = (max(cpu->last_id, parent) >> COZ_ID_CPU_BITS) + 1;

	cpu->last_id = max(now >> COZ_ID_TIME_SHIFT, after) << COZ_ID_CPU_BITS |
		       cpu->last_id % ID_STEP;
	return cpu->last_id;
}

static void extend(struct coz_path *path, struct coz_cpu_path *cpu, u64 now, struct coz_link *link)
{
	link->parent = path->head.id;
	link->id = coz_path_new_id(cpu, now, max(link->parent, link->cause));
	path->head.id = link->id;
}

void coz_path_sample(struct coz_path *path, struct coz_cpu_path *cpu, u64 now,
		     struct coz_link *link)
{
	extend(path, cpu, now, link);
	path->lone_samples += path->lone_samples < LONE_SAMPLES;
}

static struct coz_bare_sample *new_sample(struct coz_cpu_path *cpu, enum coz_sample_type type,
					  u64 began, u64 time)
{
	struct coz_bare_sample *sample = &cpu->samples[cpu->nr_samples++];

	*sample = (struct coz_bare_sample){ .time = time, .link = { .began = began, .type = type } };
	return sample;
}

static struct coz_bare_sample *new_wait(struct coz_cpu_path *cpu, enum coz_wait wait, u64 began,
					u64 ended, u32 weight_ns)
{
	struct coz_bare_sample *sample = new_sample(cpu, COZ_TYPE_WAIT, began, ended);

	sample->weight_ns = weight_ns;
	sample->link.wait = wait;
	return sample;
}

/* Time that the path spent waiting, and that no other sample tells of. */
static __always_inline void add_wait(struct coz_path *path, struct coz_cpu_path *cpu,
				     enum coz_wait wait, u64 began, u64 ended, bool needs_stack)
{
	u32 weight_ns = coz_thin_wait(&cpu->waits[wait], coz_elapsed(began, ended), ended);
	struct coz_bare_sample *sample;

	if (!weight_ns)
		return;
	sample = new_wait(cpu, wait, began, ended, weight_ns);
	sample->needs_stack = needs_stack;
	extend(path, cpu, ended, &sample->link);
}

/* These samples only name locks, and each costs two walks, so half as many will do. */
static __always_inline u32 thin_hand_over(struct coz_wait_thinning *thinning, u64 began, u64 ended)
{
	return 2 * coz_thin_wait(thinning, coz_elapsed(began, ended) / 2, ended);
}

static void add_own_time(struct coz_path *path, u64 ns)
{
	path->own_ns += min_t(u64, ns, MEMORY_NS);
	if (path->own_ns < MEMORY_NS)
		return;
	path->own_ns /= 2;
	path->queued_ns /= 2;
	for (int i = 0; i < COZ_PATH_SITES; i++)
		path->sites[i].waited_ns /= 2;
}

static u8 find_site(struct coz_path *path, u32 site)
{
	u8 rarest = 0;

	for (u8 i = 0; i < COZ_PATH_SITES; i++) {
		if (path->sites[i].site == site)
			return i;
		if (path->sites[i].waited_ns < path->sites[rarest].waited_ns)
			rarest = i;
	}
	path->sites[rarest] = (struct coz_wait_site){ .site = site };
	return rarest;
}

void coz_path_send_outside(struct coz_path *path, struct coz_path_peers *peers, u64 peer, u64 now)
{
	struct coz_path_peer *slot = &peers->slots[hash_64(peer, COZ_PATH_PEER_BITS)];

	path->answering = 0;
	path->lone_samples = 0;
	WRITE_ONCE(slot->head.id, path->head.id);
	WRITE_ONCE(slot->head.began, path->head.began);
	WRITE_ONCE(slot->sent, now);
	WRITE_ONCE(slot->peer, peer);
}

void coz_path_leave_cpu(struct coz_path *path, struct coz_cpu_path *cpu,
			struct coz_path_peers *peers, u64 now, u32 site)
{
	add_own_time(path, coz_elapsed(path->arrived, now));
	if (site) {
		if (path->sites[path->site].site != site)
			WRITE_ONCE(path->site, find_site(path, site));
		path->lone_samples = 0;
		/* An answer to a peer that was not asleep leaves no trace but this. */
		if (path->answering)
			coz_path_send_outside(path, peers, path->answering, now);
	}
	WRITE_ONCE(path->left, now);
	WRITE_ONCE(path->blocked, site != 0);
	cpu->head = path->head;
	cpu->arrived = path->arrived;
	cpu->left = now;
	cpu->was_lone = path->lone_samples == LONE_SAMPLES;
}

static bool is_habit(const struct coz_path *path, u64 more_ns)
{
	return READ_ONCE(path->sites[READ_ONCE(path->site)].waited_ns) + more_ns >=
	       READ_ONCE(path->own_ns) / SITE_HABIT_PARTS;
}

bool coz_path_wake(struct coz_path *waker, struct coz_path *wakee, struct coz_cpu_path *cpu,
		   u64 now)
{
	struct coz_path_wake *wake = &wakee->wake;
	/* It may be on its CPU still, and then it has not waited. */
	u64 began = READ_ONCE(wakee->blocked) ? READ_ONCE(wakee->left) : now;

	waker->lone_samples = 0;
	/* Waits for one lock overlap, so each speaks only for its last holder. */
	if (began < waker->joined && is_habit(wakee, coz_elapsed(began, now)))
		began = waker->joined;
	wake->time = now;
	wake->wait = COZ_WAIT_MEMBER;
	wake->head = waker->head;
	wake->weight_ns = thin_hand_over(&cpu->waits[COZ_WAIT_MEMBER], began, now);
	if (!wake->weight_ns)
		return false;
	wake->began = began;
	wake->release = 0;
	return true;
}

/* A periodic thread may hold a lock or a CPU for a moment, but nobody has waited for its timer. */
static bool is_passing(const struct coz_path *path, const struct coz_head *other, u64 began, u64 ended)
{
	u32 awake = (u32)(ended >> COZ_WOKE_SHIFT) - other->woke;

	return other->woke != path->head.woke &&
	       awake < (other->slept_ns >> COZ_WOKE_SHIFT) / SOON_PARTS &&
	       ended - began < other->slept_ns / SLEEP_WAIT_PARTS;
}

static void end_wait_for_member(struct coz_path *path, struct coz_cpu_path *cpu, u64 ready)
{
	const struct coz_path_wake *wake = &path->wake;
	bool follows = is_habit(path, 0) && !is_passing(path, &wake->head, path->left, ready);
	struct coz_bare_sample *sample;

	if (follows) {
		path->head = wake->head;
		path->joined = ready;
	}
	if (!wake->weight_ns)
		return;
	sample = new_wait(cpu, COZ_WAIT_MEMBER, wake->began, ready, wake->weight_ns);
	sample->needs_stack = true;
	sample->link.release = wake->release;
	if (!follows) {
		sample->flags = COZ_SAMPLE_DETOUR;
		sample->link.cause = wake->head.id;
	}
	extend(path, cpu, ready, &sample->link);
}

/* An outsider's message follows our last one to it. Returns when the wait for it really began. */
static u64 follow_peer(struct coz_path *path, const struct coz_path_peers *peers, u64 ready)
{
	u64 peer = path->wake.peer;
	const struct coz_path_peer *slot = &peers->slots[hash_64(peer, COZ_PATH_PEER_BITS)];
	u64 sent = READ_ONCE(slot->sent);

	if (!peer || READ_ONCE(slot->peer) != peer || sent <= path->left || sent > ready)
		return path->left;
	path->head.id = READ_ONCE(slot->head.id);
	path->head.began = READ_ONCE(slot->head.began);
	return sent;
}

static void end_other_wait(struct coz_path *path, struct coz_cpu_path *cpu,
			   const struct coz_path_peers *peers, struct coz_absence *absence)
{
	struct coz_wait_site *site = &path->sites[path->site];
	const struct coz_path_wake *wake = &path->wake;
	u64 ready = absence->ended;

	path->makes_calls |= wake->wait == COZ_WAIT_NETWORK;
	if (wake->is_request)
		WRITE_ONCE(site->serves, true);
	if (wake->wait == COZ_WAIT_IDLE || wake->is_connection)
		absence->began = follow_peer(path, peers, ready);
	if (wake->wait == COZ_WAIT_IDLE) {
		path->answering = wake->is_connection ? 0 : wake->peer;
		path->joined = ready;
	} else {
		add_own_time(path, ready - absence->began);
	}
	site->length_ns = add_capped(0, ready - absence->began);
	if (wake->wait == COZ_WAIT_TIMER && site->length_ns >= LONG_SLEEP_NS) {
		path->head.woke = ready >> COZ_WOKE_SHIFT;
		path->head.slept_ns = site->length_ns;
	}
	absence->ended -= min_t(u64, wake->slack_ns, ready - absence->began);
	add_wait(path, cpu, wake->wait, absence->began, absence->ended, true);
	/* A shorter sleep would have just as much slack. */
	if (wake->slack_ns)
		add_wait(path, cpu, wake->wait, absence->ended, ready, false);
}

/* Returns when the thread began to wait for a CPU. */
static u64 end_wait(struct coz_path *path, struct coz_cpu_path *cpu,
		    const struct coz_path_peers *peers, u64 now, struct coz_absence *absence)
{
	struct coz_wait_site *site = &path->sites[path->site];
	u64 ready = max(min(path->wake.time, now), path->left);

	/* A signal came before it could sleep. */
	if (path->wake.time < path->arrived)
		return path->left;
	WRITE_ONCE(site->waited_ns, add_capped(site->waited_ns, ready - path->left));
	WRITE_ONCE(site->wait, path->wake.wait);
	absence->wait = path->wake.wait;
	absence->began = path->left;
	absence->ended = ready;
	if (path->wake.wait == COZ_WAIT_MEMBER)
		end_wait_for_member(path, cpu, ready);
	else
		end_other_wait(path, cpu, peers, absence);
	return ready;
}

/* A CPU is handed over like a lock. Returns how far that accounts for the time since @ready. */
static __always_inline u64 follow_cpu(struct coz_path *path, struct coz_cpu_path *cpu, u64 ready)
{
	u64 began = max(ready, cpu->arrived);
	struct coz_bare_sample *sample;
	u32 weight_ns;

	path->queued_ns = add_capped(path->queued_ns, cpu->left - ready);
	if (path->queued_ns < path->own_ns / QUEUE_HABIT_PARTS || cpu->was_lone ||
	    path->lone_samples == LONE_SAMPLES || is_passing(path, &cpu->head, ready, cpu->left))
		return ready;
	path->head = cpu->head;
	weight_ns = thin_hand_over(&cpu->hand_overs, began, cpu->left);
	if (weight_ns) {
		sample = new_wait(cpu, COZ_WAIT_MEMBER, began, cpu->left, weight_ns);
		sample->link.wait_for_cpu = true;
		extend(path, cpu, cpu->left, &sample->link);
	}
	return cpu->left;
}

/* Returns when it ended. */
static u64 end_throttle(struct coz_path *path, struct coz_throttle *throttle, u64 ready, u64 now,
			struct coz_absence *absence)
{
	bool is_marked = throttle->to == U64_MAX, is_own = path->throttled;
	/* A thread that woke during the throttle may have marked it anew. */
	bool is_unbroken = is_own && ready >= throttle->released;
	u64 began = is_marked && !is_unbroken ? max(ready, throttle->from) : ready;

	path->throttled = false;
	if (!is_marked && (!is_own || throttle->to > ready))
		return throttle->to;
	/* The threads that it was marked for may have moved to another CPU. */
	if (now <= began + MIN_THROTTLE_NS || (!is_own && ready > throttle->from)) {
		throttle->to = 0;
		return 0;
	}
	throttle->from = is_marked ? min(throttle->from, began) : began;
	throttle->to = now;
	throttle->released = now;
	absence->throttled_ns = now - began;
	return now;
}

/* Returns how far a throttle and a hand-over account for the time since @ready. */
static u64 follow_quota(struct coz_path *path, struct coz_cpu_path *cpu, u8 quota, u64 now,
			struct coz_absence *absence)
{
	struct coz_throttle *throttle = &cpu->throttles[quota];
	u64 ready = absence->ready, began;
	u64 released = end_throttle(path, throttle, ready, now, absence);

	/* It did not wait for a member that left during its throttle. */
	if (cpu->left > ready && !path->pausing &&
	    (cpu->left > released || cpu->left <= throttle->from))
		ready = follow_cpu(path, cpu, ready);
	if (released <= ready)
		return ready;
	began = max(ready, throttle->from);
	add_wait(path, cpu, COZ_WAIT_THROTTLED, began, released, false);
	/* Its time in the queue, on either side of the throttle, is still to be counted. */
	return ready + coz_elapsed(began, released);
}

void coz_path_take_cpu(struct coz_path *path, struct coz_cpu_path *cpu,
		       const struct coz_path_peers *peers, u64 now, u8 quota,
		       struct coz_absence *absence)
{
	u64 ready = path->blocked ? end_wait(path, cpu, peers, now, absence) : path->left;

	absence->ready = ready;
	if (quota)
		ready = follow_quota(path, cpu, quota, now, absence);
	else if (cpu->left > ready && !path->pausing)
		ready = follow_cpu(path, cpu, ready);
	/* A thread is preempted in proportion to the CPU time that its code takes. */
	if (now > ready && !path->pausing)
		add_wait(path, cpu, COZ_WAIT_CPU, ready, now, !path->blocked);
	path->arrived = now;
	WRITE_ONCE(path->blocked, false);
}

static void add_visit(const struct coz_path *path, struct coz_cpu_path *cpu,
		      enum coz_sample_type type, u64 began, u64 now, u8 point, u32 visits)
{
	struct coz_link *link;

	if (!visits)
		return;
	link = &new_sample(cpu, type, began, now)->link;
	link->parent = path->head.id;
	link->id = coz_path_new_id(cpu, now, link->parent);
	link->point = point;
	link->visits = visits;
}

void coz_path_visit(struct coz_path *path, struct coz_cpu_path *cpu, u64 now, u8 point, u8 slot,
		    u64 began)
{
	path->lone_samples = 0;
	add_visit(path, cpu, COZ_TYPE_VISIT, began, now, point,
		  coz_thin_visit(&cpu->visits[point], now));
	if (began && COZ_ID_TIME(path->head.id) > began)
		add_visit(path, cpu, COZ_TYPE_REQUEST, began, now, point,
			  coz_thin_visit(&cpu->requests[slot], now));
}
