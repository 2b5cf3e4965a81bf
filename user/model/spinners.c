// SPDX-License-Identifier: GPL-2.0
#include "model/spinners.h"

#include "base/clock.h"

/* CPUs that are sampled together are still this far apart. */
#define TOGETHER_NS	(100 * NS_PER_US)
/* A thread that runs has a sample at least this often. */
#define RUNNING_NS	(1600 * NS_PER_US)
/* Threads that take turns faster than they are sampled may all be seen spinning for this long. */
#define LATELY_NS	(8 * NS_PER_MS)
#define MEMORY_NS	NS_PER_SECOND

/* A thread's shares are averages over about this many samples. */
#define SHARE_SAMPLES	64
/* One that spins less keeps its own path, or a chance meeting would take all of that away. */
#define HABITUAL_SHARE	(1.0 / 16)
/* Peers take turns if they do about one CPU's work, and are seen to work while one of them spins. */
#define TURNS_LOAD	0.75
#define TURNS_SHARE	0.1

struct thread {
	int32_t pid;
	uint64_t seen_at;
	uint64_t met_at;	/* when it last spun, or slept until a member woke it */
	double spin_share;
	double peer_share;
	bool is_spinning;
	bool is_listed;
	bool is_monitor;

	/* Its last sample of work. */
	struct {
		uint64_t id;
		uint64_t parent;
		uint64_t time;
		uint32_t node;
		bool is_teamwork;
	} work;
};

/* How likely a thread is to be the one that is waited for, the likeliest last. */
enum tie {
	TIE_NONE,
	TIE_EARLIER,	/* in the same process, but not seen working just then */
	TIE_OUTSIDER,	/* in another process, with which it might share memory */
	TIE_STRANGER,	/* it never waits: a producer, or a background loop */
	TIE_PEER,	/* it waits for others too, or runs the same code as those that do */
};

/* What a process's threads were doing at a moment. All that spin then share it. */
struct snapshot {
	uint64_t noted;
	int32_t pid;
	const struct thread *awaited;
	enum tie tie;
	double team_load;	/* the CPUs' worth of work that its peers do */
};

struct spinners {
	struct steps *steps;
	uint64_t noted;		/* the id up to which the threads are known */
	uint64_t swept_at;
	GHashTable *threads;	/* by their ids */
	GPtrArray *workers;	/* those that have worked lately */
	struct snapshot snapshot;
	GHashTable *team_nodes;	/* a set of the stacks of threads that wait for others */
};

struct spinners *spinners_new(struct steps *steps)
{
	struct spinners *spinners = g_new0(struct spinners, 1);

	spinners->steps = steps;
	spinners->threads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	spinners->workers = g_ptr_array_new();
	spinners->team_nodes = g_hash_table_new(NULL, NULL);
	return spinners;
}

void spinners_free(struct spinners *spinners)
{
	g_hash_table_unref(spinners->team_nodes);
	g_ptr_array_unref(spinners->workers);
	g_hash_table_unref(spinners->threads);
	g_free(spinners);
}

static struct thread *find_or_add(struct spinners *spinners, int32_t tid)
{
	struct thread *thread = g_hash_table_lookup(spinners->threads, GINT_TO_POINTER(tid));

	if (!thread) {
		thread = g_new0(struct thread, 1);
		g_hash_table_insert(spinners->threads, GINT_TO_POINTER(tid), thread);
	}
	return thread;
}

void spinners_note_monitor(struct spinners *spinners, int32_t tid)
{
	find_or_add(spinners, tid)->is_monitor = true;
}

static bool is_by_monitor(const struct spinners *spinners, const struct path_step *step)
{
	const struct thread *thread = g_hash_table_lookup(spinners->threads,
							  GINT_TO_POINTER(step->tid));

	return thread && thread->is_monitor;
}

static struct thread *thread_of(struct spinners *spinners, const struct path_step *step)
{
	struct thread *thread = find_or_add(spinners, step->tid);

	thread->pid = step->pid;
	thread->seen_at = MAX(thread->seen_at, step->time);
	return thread;
}

static void average(double *share, bool is_so)
{
	*share += ((is_so ? 1 : 0) - *share) / SHARE_SAMPLES;
}

static void note_work(struct spinners *spinners, struct thread *thread, const struct path_step *step)
{
	void *node = GUINT_TO_POINTER(step->node);

	if (thread->met_at && step->time < thread->met_at + MEMORY_NS)
		g_hash_table_add(spinners->team_nodes, node);
	thread->work.id = step->link.id;
	thread->work.parent = step->link.parent;
	thread->work.time = step->time;
	thread->work.node = step->node;
	thread->work.is_teamwork = g_hash_table_contains(spinners->team_nodes, node);
	if (!thread->is_listed)
		g_ptr_array_add(spinners->workers, thread);
	thread->is_listed = true;
}

static void note(struct spinners *spinners, const struct path_step *step)
{
	struct thread *thread;

	if (step->link.type == COZ_TYPE_WAIT && step->link.wait == COZ_WAIT_MEMBER &&
	    !step->link.wait_for_cpu)
		thread_of(spinners, step)->met_at = step->time;
	if (step->link.type != COZ_TYPE_CPU || !step->node || is_by_monitor(spinners, step))
		return;
	thread = thread_of(spinners, step);
	thread->is_spinning = step->is_spinning;
	average(&thread->spin_share, step->is_spinning);
	if (step->is_spinning)
		thread->met_at = step->time;
	else
		note_work(spinners, thread, step);
}

static void drop_idle_workers(struct spinners *spinners, uint64_t now)
{
	for (unsigned int i = spinners->workers->len; i--;) {
		struct thread *thread = spinners->workers->pdata[i];

		thread->is_listed = now < thread->work.time + LATELY_NS;
		if (!thread->is_listed)
			g_ptr_array_remove_index_fast(spinners->workers, i);
	}
}

static int is_forgotten(void *id G_GNUC_UNUSED, void *value, void *now)
{
	const struct thread *thread = value;

	return !thread->is_listed && thread->seen_at + MEMORY_NS < *(const uint64_t *)now;
}

static enum tie tie_of(const struct thread *other, const struct path_step *spin)
{
	bool is_working = !other->is_spinning && spin->time < other->work.time + RUNNING_NS;

	if (other->pid != spin->pid)
		return is_working ? TIE_OUTSIDER : TIE_NONE;
	if (!is_working)
		return TIE_EARLIER;
	return other->work.is_teamwork ? TIE_PEER : TIE_STRANGER;
}

static double load_of(const struct thread *thread)
{
	return thread->is_listed && thread->work.is_teamwork ? 1 - thread->spin_share : 0;
}

/* Among equals the awaited is the one that spins least, as the slowest at a barrier does. */
static struct snapshot take_snapshot(struct spinners *spinners, const struct thread *own,
				     const struct path_step *spin)
{
	struct snapshot now = { .noted = spinners->noted, .pid = spin->pid };

	drop_idle_workers(spinners, spin->time);
	for (unsigned int i = 0; i < spinners->workers->len; i++) {
		const struct thread *other = spinners->workers->pdata[i];
		enum tie tie = other == own ? TIE_NONE : tie_of(other, spin);

		now.team_load += other->pid == spin->pid ? load_of(other) : 0;
		if (tie > now.tie ||
		    (now.awaited && tie == now.tie && other->spin_share < now.awaited->spin_share)) {
			now.awaited = other;
			now.tie = tie;
		}
	}
	return now;
}

/* Then they wait for one another, even where the samples don't show it. */
static bool takes_turns(const struct spinners *spinners, const struct thread *own)
{
	double load = spinners->snapshot.team_load - load_of(own) + 1 - own->spin_share;

	return own->peer_share >= TURNS_SHARE && load >= TURNS_LOAD;
}

/* The path goes on back through @awaited's work, with no time lost or counted twice. */
static void hand_over(struct path_step *spin, const struct thread *awaited)
{
	if (awaited->work.id < spin->link.id) {
		spin->link.parent = awaited->work.id;
		spin->weight_ns = (uint32_t)(spin->time - MIN(awaited->work.time, spin->time));
	} else if (awaited->work.parent < spin->link.id) {
		spin->link.parent = awaited->work.parent;
	}
}

static void resolve(struct spinners *spinners, struct path_step *spin)
{
	struct thread *own = thread_of(spinners, spin);
	struct snapshot *now = &spinners->snapshot;
	const struct thread *awaited;
	enum tie tie;

	if (now->noted != spinners->noted || now->pid != spin->pid || now->awaited == own)
		*now = take_snapshot(spinners, own, spin);
	awaited = now->awaited;
	tie = now->tie;
	average(&own->peer_share, tie == TIE_PEER);
	if (!awaited || (tie == TIE_EARLIER && !takes_turns(spinners, own)))
		return;
	spin->node = awaited->work.node;
	spin->is_spinning = false;
	if (own->spin_share >= HABITUAL_SHARE &&
	    (tie == TIE_PEER || (tie == TIE_STRANGER && !takes_turns(spinners, own))))
		hand_over(spin, awaited);
}

/* A path that went on through a monitor's own sleeps would never come back to the program. */
static void bypass_monitor(struct spinners *spinners, struct path_step *step)
{
	uint64_t latest = 0;

	thread_of(spinners, step);
	drop_idle_workers(spinners, step->time);
	for (unsigned int i = 0; i < spinners->workers->len; i++) {
		const struct thread *other = spinners->workers->pdata[i];

		if (other->pid == step->pid)
			latest = MAX(latest, other->work.id < step->link.id ? other->work.id :
									      other->work.parent);
	}
	if (!latest || latest >= step->link.id)
		return;
	step->link = (struct coz_link){ .id = step->link.id, .parent = latest, .type = COZ_TYPE_CPU };
	step->weight_ns = 0;
	step->node = 0;
}

void spinners_read(struct spinners *spinners, uint32_t index)
{
	struct path_step *step = &g_array_index(spinners->steps->all, struct path_step, index);
	/* One look ahead serves all the CPUs of a moment, or the work would go by their square. */
	bool looks_ahead = step->is_spinning && step->link.id > spinners->noted;
	uint64_t until = step->link.id + (looks_ahead ? steps_id_at(TOGETHER_NS) : 0);

	for (; index < spinners->steps->nr_sorted; index++) {
		const struct path_step *next = steps_at(spinners->steps, index);

		if (next->link.id > until)
			break;
		if (next->link.id > spinners->noted)
			note(spinners, next);
		spinners->noted = MAX(spinners->noted, next->link.id);
	}
	if (is_by_monitor(spinners, step))
		bypass_monitor(spinners, step);
	else if (step->is_spinning)
		resolve(spinners, step);
	if (step->time > spinners->swept_at + MEMORY_NS) {
		spinners->swept_at = step->time;
		spinners->snapshot = (struct snapshot){ 0 };
		drop_idle_workers(spinners, step->time);
		g_hash_table_foreach_remove(spinners->threads, is_forgotten, &spinners->swept_at);
	}
}
