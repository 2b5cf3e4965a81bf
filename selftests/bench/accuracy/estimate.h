/* SPDX-License-Identifier: GPL-2.0 */
/* Gains with their 95% intervals. */
#ifndef BENCH_ESTIMATE_H
#define BENCH_ESTIMATE_H

/* Fractions. The interval is @value ± @margin; a margin that can't be told is NAN. */
struct estimate {
	double value;
	double margin;
};

/* Sums over pairs of times per visit, each pair measured close together. Starts zeroed. */
struct pairs {
	unsigned int count;
	double base, fast;
	double base_base, base_fast, fast_fast;
};

void pairs_add(struct pairs *pairs, double base, double fast);

/* The sum of fast over the sum of base, and one minus that. */
struct estimate pairs_ratio(const struct pairs *pairs);
struct estimate pairs_gain(const struct pairs *pairs);

/* The gain from @base to @fast, two independent times per visit. */
struct estimate estimate_gain(struct estimate base, struct estimate fast);

/* @a - @b, which must be independent. */
struct estimate estimate_difference(struct estimate a, struct estimate b);

#endif
