// SPDX-License-Identifier: GPL-2.0
/* Random pauses and windows, through the timeline and back through the reader. */
#include "perfetto/pauses.h"
#include "perfetto/reader.h"

#define SPAN	2000
#define THREADS	3
#define TO_BOOT	1000000

struct world {
	bool is_measured[SPAN];
	bool is_paused[THREADS][SPAN];
};

/* A pause is told of as it ends, and a window once it has closed. */
static void play(struct world *world, GRand *random, struct pauses *pauses)
{
	int began[THREADS] = { 0 }, opened = 0;

	for (int now = 1; now < SPAN; now++) {
		for (int i = 0; i < THREADS; i++) {
			struct coz_event event = { .began = began[i], .ended = now, .pid = 1,
						   .tid = i + 1, .name = "t\xff" };

			if (g_rand_int_range(random, 0, 10 << 2 * i))
				continue;
			if (began[i]) {
				memset(&world->is_paused[i][began[i]], true, now - began[i]);
				pauses_take(&event, pauses);
			}
			began[i] = began[i] ? 0 : now;
		}
		if (g_rand_int_range(random, 0, 30))
			continue;
		if (opened && g_rand_int_range(random, 0, 4)) {
			memset(&world->is_measured[opened], true, now - opened);
			pauses_note_window(pauses, opened, now);
		}
		if (opened)
			pauses_flush(pauses, UINT64_MAX);
		opened = opened ? 0 : now;
	}
	pauses_flush(pauses, UINT64_MAX);
}

/* Takes each slice's time off the world, which must be left with none. */
static void check(struct world *world, const struct trace *trace)
{
	for (unsigned int i = 0; i < trace->slices->len; i++) {
		const struct trace_slice *slice = TRACE_AT(trace, slices, slice, i);
		uint32_t thread = TRACE_AT(trace, tracks, track, slice->track)->thread;
		bool *is_paused = world->is_paused[TRACE_AT(trace, threads, thread, thread)->tid - 1];

		g_assert_cmpuint(slice->depth, ==, 0);
		g_assert_cmpstr(TRACE_AT(trace, threads, thread, thread)->name, ==, "t\ufffd");
		for (int64_t t = slice->time - TO_BOOT, n = 0; n < slice->duration; n++, t++) {
			g_assert_true(is_paused[t]);
			g_assert_cmpint(g_str_equal(slice->name, "pause"), ==, world->is_measured[t]);
			is_paused[t] = false;
		}
	}
	g_assert_null(memchr(world->is_paused, true, sizeof(world->is_paused)));
}

static void test_slices_tile_the_pauses(void)
{
	for (unsigned int seed = 0; seed < 200; seed++) {
		g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
		g_autoptr(GRand) random = g_rand_new_with_seed(seed);
		FILE *file = tmpfile();
		struct timeline *timeline = timeline_new(file);
		struct pauses *pauses = pauses_new(timeline, TO_BOOT);
		struct world world = { 0 };
		struct trace *trace;

		play(&world, random, pauses);
		rewind(file);
		trace = trace_read(file, "trace", notes, NULL);
		g_assert_cmpuint(notes->len, ==, 0);
		g_assert_cmpuint(trace->slices->len, >, 0);
		check(&world, trace);
		trace_free(trace);
		pauses_free(pauses);
		timeline_free(timeline);
		fclose(file);
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/pauses/slices-tile-the-pauses", test_slices_tile_the_pauses);
	return g_test_run();
}
