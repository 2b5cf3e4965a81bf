// SPDX-License-Identifier: GPL-2.0
#include "kernel/collector.h"

#include <pthread.h>
#include <signal.h>

#include "kernel/ring.h"

/*
 * A ring holds 250 ms of stacks that each bring COMMON_FRAMES new frames. Deeper ones can fill it in
 * 30 ms, if threads take turns on the CPU.
 */
#define COMMON_FRAMES		128
#define PERIOD_US		(100 * G_TIME_SPAN_MILLISECOND)
#define HURRIED_PERIOD_US	(10 * G_TIME_SPAN_MILLISECOND)
#define HURRIED_PERIODS		100
/* Past this the rings are left to fill, and the module counts what is lost. */
#define MAX_BACKLOG_BYTES	(256U << 20)

struct collector {
	const struct coz_info *info;
	char *sample_rings;
	pthread_t thread;
	struct ring_stack *stacks;	/* one for each ring; only for collector_drain() */

	GMutex lock;		/* covers the rest, and the rings' tails */
	GCond ended;
	bool ending;
	char *event_rings;
	GByteArray *samples;
	GByteArray *events;
	int damaged_ring;	/* or -1 */
	uint64_t cpu;		/* whose ring is being emptied */
	unsigned int hurried_periods;	/* still to come */
};

/* In the backlog, each sample comes after the number of its ring. */
static void keep_sample(const struct coz_sample *sample, void *data)
{
	struct collector *collector = data;

	if (sample->nr_frames - sample->nr_shared_frames > COMMON_FRAMES)
		collector->hurried_periods = HURRIED_PERIODS;
	g_byte_array_append(collector->samples, (const void *)&collector->cpu,
			    sizeof(collector->cpu));
	g_byte_array_append(collector->samples, (const void *)sample, ring_sample_size(sample));
}

static void keep_event(const struct coz_event *event, void *backlog)
{
	g_byte_array_append(backlog, (const void *)event, sizeof(*event));
}

static struct coz_ring *ring_at(const struct collector *collector, char *rings, uint32_t cpu)
{
	return (void *)(rings + (size_t)cpu * collector->info->ring_stride);
}

static void collect_samples(struct collector *collector)
{
	const struct coz_info *info = collector->info;

	for (uint32_t cpu = 0; cpu < info->nr_rings; cpu++) {
		struct coz_ring *ring = ring_at(collector, collector->sample_rings, cpu);

		/* Waits can bring many more samples than CPU time does. */
		if (__atomic_load_n(&ring->head, __ATOMIC_RELAXED) - ring->tail > info->ring_words / 3)
			collector->hurried_periods = HURRIED_PERIODS;
		collector->cpu = cpu;
		if (collector->samples->len < MAX_BACKLOG_BYTES &&
		    !ring_drain(ring, info->ring_words, keep_sample, collector))
			collector->damaged_ring = (int)cpu;
	}
}

static void collect_events(struct collector *collector)
{
	for (uint32_t cpu = 0; collector->event_rings && cpu < collector->info->nr_rings; cpu++)
		if (collector->events->len < MAX_BACKLOG_BYTES)
			ring_drain_events(ring_at(collector, collector->event_rings, cpu),
					  collector->info->ring_words, keep_event,
					  collector->events);
}

static void *collect(void *data)
{
	struct collector *collector = data;

	pthread_setname_np(pthread_self(), "coz-collector");
	g_mutex_lock(&collector->lock);
	while (!collector->ending) {
		int64_t period_us = collector->hurried_periods ? HURRIED_PERIOD_US : PERIOD_US;

		collector->hurried_periods -= !!collector->hurried_periods;
		g_cond_wait_until(&collector->ended, &collector->lock,
				  g_get_monotonic_time() + period_us);
		collect_samples(collector);
		collect_events(collector);
	}
	g_mutex_unlock(&collector->lock);
	return NULL;
}

/* 0, or the error number. Signals are for the threads of the program that we are in. */
static int start(struct collector *collector)
{
	pthread_attr_t attributes;
	sigset_t all;
	int cause;

	sigfillset(&all);
	pthread_attr_init(&attributes);
	cause = pthread_attr_setsigmask_np(&attributes, &all) ?:
		pthread_create(&collector->thread, &attributes, collect, collector);
	pthread_attr_destroy(&attributes);
	return cause;
}

static void release(struct collector *collector)
{
	g_byte_array_unref(collector->samples);
	g_byte_array_unref(collector->events);
	g_cond_clear(&collector->ended);
	g_mutex_clear(&collector->lock);
	g_free(collector->stacks);
	g_free(collector);
}

struct collector *collector_new(const struct coz_info *info, char *rings, GError **err)
{
	struct collector *collector = g_new0(struct collector, 1);
	int cause;

	collector->info = info;
	collector->sample_rings = rings;
	collector->samples = g_byte_array_new();
	collector->events = g_byte_array_new();
	collector->stacks = g_new0(struct ring_stack, info->nr_rings);
	collector->damaged_ring = -1;
	g_mutex_init(&collector->lock);
	g_cond_init(&collector->ended);
	cause = start(collector);
	if (!cause)
		return collector;
	release(collector);
	error_set(err, ERROR_FAILED, "can't start a thread: %s\nSee the limits: ulimit -a",
		  g_strerror(cause));
	return NULL;
}

void collector_free(struct collector *collector)
{
	g_mutex_lock(&collector->lock);
	collector->ending = true;
	g_cond_signal(&collector->ended);
	g_mutex_unlock(&collector->lock);
	pthread_join(collector->thread, NULL);
	release(collector);
}

void collector_add_events(struct collector *collector, char *rings)
{
	g_mutex_lock(&collector->lock);
	collector->event_rings = rings;
	g_mutex_unlock(&collector->lock);
}

static GByteArray *take(struct collector *collector, void (*top_up)(struct collector *collector),
			GByteArray **backlog)
{
	GByteArray *taken;

	g_mutex_lock(&collector->lock);
	top_up(collector);
	taken = *backlog;
	*backlog = g_byte_array_new();
	g_mutex_unlock(&collector->lock);
	return taken;
}

bool collector_drain(struct collector *collector,
		     void (*consume)(const struct coz_sample *sample, void *data), void *data,
		     GError **err)
{
	g_autoptr(GByteArray) samples = take(collector, collect_samples, &collector->samples);
	int damaged_ring;

	g_mutex_lock(&collector->lock);
	damaged_ring = collector->damaged_ring;
	g_mutex_unlock(&collector->lock);
	for (size_t at = 0; at < samples->len;) {
		const uint64_t *cpu = (const void *)(samples->data + at);
		const struct coz_sample *sample = (const void *)(cpu + 1);
		const struct coz_sample *whole = ring_rebuild(&collector->stacks[*cpu], sample);

		if (whole)
			consume(whole, data);
		else
			damaged_ring = (int)*cpu;
		at += sizeof(*cpu) + ring_sample_size(sample);
	}
	return damaged_ring < 0 ||
	       error_set(err, ERROR_DAMAGED,
			 "the sample ring of CPU %d is damaged\nLook for the cause with: sudo dmesg",
			 damaged_ring);
}

void collector_drain_events(struct collector *collector,
			    void (*consume)(const struct coz_event *event, void *data), void *data)
{
	g_autoptr(GByteArray) events = take(collector, collect_events, &collector->events);

	for (size_t at = 0; at < events->len; at += sizeof(struct coz_event))
		consume((const void *)(events->data + at), data);
}
