// SPDX-License-Identifier: GPL-2.0
#include "clock/meter.h"

#define SHARE_BITS	16

/* A segment this long has enough samples to speak for itself. */
#define LONG_SEGMENT_NS	(1U << 24)

/* Segments below this are all of one length class; above it, a class spans a factor of two. */
#define LENGTH_CLASS_SHIFT 17

/* A share is the mean over about this much sampled time, so that it can follow a change. */
#define MEMORY_NS	(64U * 1000 * 1000)

/* With less, one stray sample could decide a long stretch that can't be read. */
#define TELLING_NS	(4U * 1000 * 1000)

static s64 report(struct coz_meter *meter, u64 estimate_ns)
{
	s64 news = estimate_ns - meter->reported_ns;

	meter->reported_ns = estimate_ns;
	return news;
}

static u64 share_of(u64 ns, u32 share)
{
	return ns * share >> SHARE_BITS;
}

static u64 by_own_samples(const struct coz_meter *meter)
{
	return meter->selected_ns + meter->guessed_ns;
}

s64 coz_meter_run(struct coz_meter *meter, u64 ns)
{
	meter->ran_ns += ns;
	if (meter->expecting && meter->ran_ns < LONG_SEGMENT_NS)
		return report(meter, share_of(meter->ran_ns, meter->expected_share));
	return report(meter, by_own_samples(meter));
}

s64 coz_meter_sample(struct coz_meter *meter, u32 weight_ns, bool selected)
{
	u32 instalment_ns = coz_meter_instalment(meter, weight_ns);

	if (meter->lately_sampled_ns > MEMORY_NS) {
		meter->lately_sampled_ns /= 2;
		meter->lately_selected_ns /= 2;
	}
	meter->lately_sampled_ns += weight_ns;
	meter->sampled_ns += weight_ns;
	if (selected) {
		meter->lately_selected_ns += weight_ns;
		meter->selected_ns += weight_ns;
		meter->guessed_ns += instalment_ns;
		meter->ever_selected = true;
	}
	meter->unguessed_ns -= instalment_ns;
	return coz_meter_run(meter, 0);
}

u32 coz_meter_guess(const struct coz_meter *meter, u32 weight_ns)
{
	if (meter->lately_sampled_ns < TELLING_NS)
		return 0;
	return div64_u64((u64)weight_ns * meter->lately_selected_ns, meter->lately_sampled_ns);
}

s64 coz_meter_skip(struct coz_meter *meter, u32 weight_ns)
{
	if (meter->lately_sampled_ns < TELLING_NS)
		meter->unguessed_ns = min_t(u64, (u64)meter->unguessed_ns + weight_ns, MEMORY_NS);
	meter->guessed_ns += coz_meter_guess(meter, weight_ns);
	return coz_meter_run(meter, 0);
}

static struct coz_segment_kind *find_kind(struct coz_meter *meter, u32 to)
{
	for (int i = 0; i < COZ_METER_KINDS && meter->kinds[i].sampled_ns; i++) {
		if (meter->kinds[i].from == meter->from && meter->kinds[i].to == to)
			return &meter->kinds[i];
	}
	return NULL;
}

static struct coz_segment_kind *replace_rarest_kind(struct coz_meter *meter, u32 to)
{
	struct coz_segment_kind *rarest = &meter->kinds[0];

	for (int i = 1; i < COZ_METER_KINDS; i++) {
		if (meter->kinds[i].sampled_ns < rarest->sampled_ns)
			rarest = &meter->kinds[i];
	}
	*rarest = (struct coz_segment_kind){ .from = meter->from, .to = to };
	return rarest;
}

static void learn(struct coz_segment_kind *kind, const struct coz_meter *meter)
{
	u64 sampled_ns = kind->sampled_ns + meter->sampled_ns;

	kind->share = div64_u64((u64)kind->sampled_ns * kind->share +
				(meter->selected_ns << SHARE_BITS), sampled_ns);
	kind->sampled_ns = min_t(u64, sampled_ns, MEMORY_NS);
}

/*
 * Until a kind has been sampled its segments report nothing, so the first that is sampled reports
 * its whole samples. That keeps the sum true for kinds, and threads, that are seldom seen.
 */
static u64 estimate_closed_segment(struct coz_meter *meter, u32 site)
{
	u32 to = site + fls64(meter->ran_ns >> LENGTH_CLASS_SHIFT);
	struct coz_segment_kind *kind;

	if (meter->ran_ns >= LONG_SEGMENT_NS)
		return by_own_samples(meter);

	kind = find_kind(meter, to);
	if (!kind) {
		if (meter->sampled_ns)
			learn(replace_rarest_kind(meter, to), meter);
		return by_own_samples(meter);
	}
	if (meter->sampled_ns)
		learn(kind, meter);
	return share_of(meter->ran_ns, kind->share);
}

/* The others should pause while this segment runs, so guess its kind from where it begins. */
static void expect(struct coz_meter *meter)
{
	u32 most_ns = 0;

	for (int i = 0; i < COZ_METER_KINDS && meter->kinds[i].sampled_ns; i++) {
		const struct coz_segment_kind *kind = &meter->kinds[i];

		if (kind->from == meter->from && kind->sampled_ns > most_ns) {
			most_ns = kind->sampled_ns;
			meter->expected_share = kind->share;
		}
	}
	meter->expecting = most_ns;
}

s64 coz_meter_cut(struct coz_meter *meter, u32 site)
{
	s64 news = 0;

	if (meter->ever_selected || meter->sampled_ns)
		news = report(meter, estimate_closed_segment(meter, site));

	meter->ran_ns = 0;
	meter->sampled_ns = 0;
	meter->selected_ns = 0;
	meter->guessed_ns = 0;
	meter->reported_ns = 0;
	/* A credit that comes after a wake would pause the others, and gain nothing. */
	coz_meter_drop_unguessed(meter);
	meter->from = site;
	if (meter->ever_selected)
		expect(meter);
	return news;
}
