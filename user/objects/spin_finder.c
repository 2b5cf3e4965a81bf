// SPDX-License-Identifier: GPL-2.0
#include "objects/spin_finder.h"

#include <sys/syscall.h>

#include "symbols/elf/spin_loops.h"

#define SAMPLED_BITS	16
#define GOLDEN_RATIO	0x9e3779b97f4a7c15ULL

struct spin_finder {
	const struct symbolizer *symbolizer;
	struct operation_decoder *decoder;
	GTree *objects;		/* struct spin_loops, by id */
	GArray *ranges;
	bool is_stale;		/* the ranges are */
	bool sampled[1 << SAMPLED_BITS];	/* by a hash of the place */
};

static int compare_ids(const void *a, const void *b, void *unused)
{
	(void)unused;
	return (GPOINTER_TO_UINT(a) > GPOINTER_TO_UINT(b)) - (GPOINTER_TO_UINT(a) < GPOINTER_TO_UINT(b));
}

struct spin_finder *spin_finder_new(const struct symbolizer *symbolizer)
{
	struct spin_finder *finder = g_new0(struct spin_finder, 1);

	finder->symbolizer = symbolizer;
	finder->decoder = operation_decoder_new();
	finder->objects = g_tree_new_full(compare_ids, NULL, NULL, (GDestroyNotify)spin_loops_free);
	finder->ranges = g_array_new(false, false, sizeof(struct coz_range));
	return finder;
}

void spin_finder_free(struct spin_finder *finder)
{
	g_array_unref(finder->ranges);
	g_tree_unref(finder->objects);
	operation_decoder_free(finder->decoder);
	g_free(finder);
}

/* A search decodes dozens of instructions. Most places are sampled once, and no spin loop's are. */
static bool is_sampled_again(struct spin_finder *finder, uint64_t place)
{
	bool *sampled = &finder->sampled[place * GOLDEN_RATIO >> (64 - SAMPLED_BITS)];
	bool was_sampled = *sampled;

	*sampled = true;
	return was_sampled;
}

/* With @yields, @place is where a call of sched_yield returns to. */
static bool look_at(struct spin_finder *finder, uint64_t place, bool yields)
{
	const struct object *object = symbolizer_object(finder->symbolizer, COZ_PLACE_OBJECT(place));
	void *id = GUINT_TO_POINTER(COZ_PLACE_OBJECT(place));
	struct spin_loops *loops = g_tree_lookup(finder->objects, id);
	unsigned int version;
	bool spins;

	if (!object)
		return false;
	if (!loops) {
		loops = spin_loops_new(finder->decoder);
		g_tree_insert(finder->objects, id, loops);
	}
	version = spin_loops_version(loops);
	if (yields)
		spin_loops_note_yield(loops, object_fd(object), COZ_PLACE_OFFSET(place));
	spins = spin_loops_look_at(loops, is_sampled_again(finder, place) ? object_fd(object) : -1,
				   COZ_PLACE_OFFSET(place));
	finder->is_stale |= spin_loops_version(loops) != version;
	return spins;
}

bool spin_finder_add(struct spin_finder *finder, const struct coz_sample *sample)
{
	const __u64 *frames = sample->frames + sample->nr_kernel_frames;
	int count = sample->nr_frames - sample->nr_kernel_frames;

	if (count <= 0)
		return false;
	if (sample->syscall != SYS_sched_yield)
		return sample->syscall == COZ_NO_SYSCALL && look_at(finder, frames[0], false);
	/* The place of a call or a system call is its last byte. */
	for (int i = 0; i < MIN(count, 2); i++)
		look_at(finder, frames[i] + 1, true);
	return true;
}

void spin_finder_forget_object(struct spin_finder *finder, uint32_t id)
{
	finder->is_stale |= g_tree_remove(finder->objects, GUINT_TO_POINTER(id));
}

static gboolean add_ranges(void *id, void *loops, void *data)
{
	const GArray *spans = spin_loops_spans(loops);
	GArray *ranges = data;

	for (unsigned int i = 0; i < spans->len && ranges->len < COZ_MAX_RANGES; i++) {
		const struct span *span = &g_array_index(spans, struct span, i);
		struct coz_range range = { COZ_PLACE(GPOINTER_TO_UINT(id), span->start),
					   COZ_PLACE(GPOINTER_TO_UINT(id), span->end) };

		g_array_append_val(ranges, range);
	}
	return false;
}

const GArray *spin_finder_ranges(struct spin_finder *finder)
{
	if (finder->is_stale) {
		g_array_set_size(finder->ranges, 0);
		g_tree_foreach(finder->objects, add_ranges, finder->ranges);
		finder->is_stale = false;
	}
	return finder->ranges;
}
