// SPDX-License-Identifier: GPL-2.0
/* The ring reader, against a writer that follows coz_abi.h. */
#include <glib.h>

#include "kernel/ring.h"

#define RING_WORDS	2048
#define HEADER_WORDS	(sizeof(struct coz_sample) / sizeof(__u64))

static struct coz_ring *ring_new(uint64_t position)
{
	struct coz_ring *ring = g_malloc0(sizeof(*ring) + RING_WORDS * sizeof(__u64));

	ring->head = position;
	ring->tail = position;
	return ring;
}

/* Every field follows from @serial, so that the reader can check it. False if there is no room. */
static bool put(struct coz_ring *ring, uint64_t serial, uint16_t nr_frames)
{
	struct coz_sample header = { .time = serial, .tid = nr_frames, .nr_frames = nr_frames };
	__u64 words[HEADER_WORDS];

	if (ring->head - ring->tail + HEADER_WORDS + nr_frames > RING_WORDS)
		return false;
	memcpy(words, &header, sizeof(words));
	for (size_t i = 0; i < HEADER_WORDS; i++)
		ring->data[ring->head++ % RING_WORDS] = words[i];
	for (size_t i = 0; i < nr_frames; i++)
		ring->data[ring->head++ % RING_WORDS] = COZ_PLACE(i, serial);
	return true;
}

static void expect_next(const struct coz_sample *sample, void *data)
{
	uint64_t *serial = data;

	g_assert_cmpuint(sample->time, ==, *serial);
	g_assert_cmpint(sample->nr_frames, ==, sample->tid);
	for (size_t i = 0; i < sample->nr_frames; i++)
		g_assert_cmpuint(sample->frames[i], ==, COZ_PLACE(i, *serial));
	++*serial;
}

static void test_samples_arrive_whole_and_in_order(void)
{
	g_autofree struct coz_ring *ring = ring_new((1ULL << 32) - 1000);
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	uint64_t written = 0, read = 0;

	for (int round = 0; round < 1000; round++) {
		int longest = round % 2 ? COZ_MAX_FRAMES : 3;

		for (int n = g_rand_int_range(random, 0, 70); n; n--)
			written += put(ring, written, g_rand_int_range(random, 1, longest + 1));
		g_assert_true(ring_drain(ring, RING_WORDS, expect_next, &read));
		g_assert_cmpuint(read, ==, written);
		g_assert_cmpuint(ring->tail, ==, ring->head);
	}
	g_assert_cmpuint(read, >, 10000);
}

static void test_full_ring(void)
{
	g_autofree struct coz_ring *ring = ring_new(RING_WORDS - 1);
	uint64_t written = 0, read = 0;

	while (put(ring, written, 16 - HEADER_WORDS))
		written++;
	g_assert_cmpuint(ring->head - ring->tail, ==, RING_WORDS);
	g_assert_true(ring_drain(ring, RING_WORDS, expect_next, &read));
	g_assert_cmpuint(read, ==, written);
}

/* One good sample, then one of @nr_frames, with the head moved by @shift. */
static void check_damage(uint16_t nr_frames, int shift, uint64_t survivors)
{
	g_autofree struct coz_ring *ring = ring_new(0);
	uint64_t read = 0;

	put(ring, 0, 1);
	put(ring, 1, nr_frames);
	ring->head += shift;
	g_assert_false(ring_drain(ring, RING_WORDS, expect_next, &read));
	g_assert_cmpuint(read, ==, survivors);

	put(ring, survivors, 2);
	g_assert_true(ring_drain(ring, RING_WORDS, expect_next, &read));
	g_assert_cmpuint(read, ==, survivors + 1);
}

static void test_damage_is_reported_and_skipped(void)
{
	check_damage(0, 0, 1);
	check_damage(COZ_MAX_FRAMES + 1, 0, 1);
	check_damage(4, -1, 1);
	check_damage(1, -2, 1);
	check_damage(1, RING_WORDS, 0);
	check_damage(1, -100, 0);
}

/* The innermost @fresh of @nr_frames are new, and are all @value. */
static const struct coz_sample *rebuild(struct ring_stack *last, uint16_t nr_frames, uint16_t fresh,
					uint64_t value)
{
	g_autofree struct coz_sample *sample = g_malloc0(sizeof(*sample) + fresh * sizeof(__u64));

	sample->time = value;
	sample->nr_frames = nr_frames;
	sample->nr_shared_frames = nr_frames - fresh;
	for (unsigned int i = 0; i < fresh; i++)
		sample->frames[i] = value;
	return ring_rebuild(last, sample);
}

static void test_shared_frames_come_back(void)
{
	g_autofree struct ring_stack *last = g_new0(struct ring_stack, 1);
	const uint16_t most = COZ_MAX_KERNEL_FRAMES + COZ_MAX_FRAMES;
	const __u64 expected[] = { 5, 3, 2, 1, 1 };
	const struct coz_sample *sample;

	g_assert_null(rebuild(last, 2, 1, 9));
	g_assert_cmpuint(rebuild(last, most, most, 1)->frames[most - 1], ==, 1);
	rebuild(last, 3, 1, 2);
	rebuild(last, 7, 4, 3);
	rebuild(last, 4, 0, 4);
	sample = rebuild(last, 5, 1, 5);
	g_assert_cmpuint(sample->time, ==, 5);
	g_assert_cmpmem(sample->frames, sample->nr_frames * sizeof(__u64), expected,
			sizeof(expected));
	g_assert_null(rebuild(last, 7, 1, 6));
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/ring/whole-and-in-order", test_samples_arrive_whole_and_in_order);
	g_test_add_func("/ring/full", test_full_ring);
	g_test_add_func("/ring/damage", test_damage_is_reported_and_skipped);
	g_test_add_func("/ring/shared-frames", test_shared_frames_come_back);
	return g_test_run();
}
