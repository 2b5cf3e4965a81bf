// SPDX-License-Identifier: GPL-2.0
#include "analysis/mixture.h"

#include <math.h>
#include <string.h>

#define NORMAL_975 1.959964

struct part {
	const struct latency *window;
	double weight;
};

/* A place in a histogram. */
struct position {
	unsigned int bucket;
	double ns;
};

void mixture_init(struct mixture *mixture, const struct profile *profile)
{
	*mixture = (struct mixture){
		.profile = profile,
		.parts = g_array_new(FALSE, FALSE, sizeof(struct part)),
		.indexes = g_hash_table_new(NULL, NULL),
	};
}

void mixture_clear(struct mixture *mixture)
{
	g_array_unref(mixture->parts);
	g_hash_table_unref(mixture->indexes);
}

static struct part *part_at(const struct mixture *mixture, size_t index)
{
	return &g_array_index(mixture->parts, struct part, index);
}

static void pour(double *counts, const struct profile *profile, const struct latency *window,
		 double weight)
{
	for (size_t i = window->buckets.first; i < window->buckets.end; i++) {
		struct count bucket = g_array_index(profile->buckets, struct count, i);

		counts[bucket.id] += weight * (double)bucket.value;
	}
}

void mixture_add(struct mixture *mixture, const struct latency *window, double weight)
{
	size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(mixture->indexes, window));
	struct part part = { .window = window };

	if (!number) {
		g_array_append_val(mixture->parts, part);
		number = mixture->parts->len;
		g_hash_table_insert(mixture->indexes, (void *)window, GSIZE_TO_POINTER(number));
	}
	part_at(mixture, number - 1)->weight += weight;
	pour(mixture->counts, mixture->profile, window, weight);
}

double mixture_requests(const struct mixture *mixture)
{
	double sum = 0, squares = 0;

	for (size_t i = 0; i < mixture->parts->len; i++) {
		const struct part *part = part_at(mixture, i);

		sum += part->weight * part->window->timed;
		squares += part->weight * part->weight * part->window->timed;
	}
	return squares > 0 ? sum * sum / squares : 0;
}

/* The first bucket also holds all that is shorter. */
static double bucket_floor(unsigned int bucket)
{
	return bucket ? (double)COZ_BUCKET_FLOOR_NS(MIN(bucket, COZ_LATENCY_BUCKETS)) : 0;
}

static double bucket_width(unsigned int bucket)
{
	return bucket_floor(bucket + 1) - bucket_floor(bucket);
}

/* Requests are taken to be spread evenly over their bucket. */
static struct position locate(const double *counts, double tail)
{
	struct position position = { 0 };
	double total = 0, ahead;

	for (unsigned int i = 0; i < COZ_LATENCY_BUCKETS; i++)
		total += counts[i];
	ahead = total * (1 - tail);
	for (unsigned int i = 0; i < COZ_LATENCY_BUCKETS && ahead >= 0; i++) {
		/* Taking a window out again may leave a rounding error behind. */
		if (counts[i] <= total * 1e-12)
			continue;
		position.bucket = i;
		position.ns = bucket_floor(i) + bucket_width(i) * fmin(ahead / counts[i], 1);
		ahead -= counts[i];
	}
	return position;
}

/* The jackknife leaves out one window at a time, and so sees whatever differs between them. */
static double jackknife_margin(const struct mixture *mixture, double tail, double ns)
{
	double count = mixture->parts->len, squares = 0;

	for (size_t i = 0; i < mixture->parts->len; i++) {
		const struct part *part = part_at(mixture, i);
		double rest[COZ_LATENCY_BUCKETS];

		memcpy(rest, mixture->counts, sizeof(rest));
		pour(rest, mixture->profile, part->window, -part->weight);
		squares += pow(locate(rest, tail).ns - ns, 2);
	}
	return count < 2 ? INFINITY : student_t(count - 1) * sqrt(squares * (count - 1) / count);
}

/* A bucket that is unlike its neighbours may have its requests anywhere, however many they are. */
static double resolution_margin(const double *counts, unsigned int bucket)
{
	double below = bucket ? counts[bucket - 1] : 0;
	double above = bucket < COZ_LATENCY_BUCKETS - 1 ? counts[bucket + 1] : 0;
	double steps = fabs(counts[bucket] - below) + fabs(counts[bucket] - above);

	return bucket_width(bucket) / 2 * fmin(steps / (2 * counts[bucket]), 1);
}

struct estimate mixture_percentile(const struct mixture *mixture, double tail)
{
	struct position at = locate(mixture->counts, tail);
	double scatter = jackknife_margin(mixture, tail, at.ns);
	double resolution = resolution_margin(mixture->counts, at.bucket);
	/* Chance alone moves the rank this far: maybe over a gap that the jackknife never meets. */
	double chance = NORMAL_975 * sqrt(tail * (1 - tail) / mixture_requests(mixture));
	double below = at.ns - locate(mixture->counts, fmin(tail + chance, 1)).ns;
	double above = locate(mixture->counts, fmax(tail - chance, 0)).ns - at.ns;

	return (struct estimate){
		.value = at.ns,
		.low = at.ns - hypot(fmax(below, scatter), resolution),
		.high = at.ns + hypot(fmax(above, scatter), resolution),
	};
}
