/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How long has this thread spent in the selected code?
 *
 * Samples answer that in lumps of a whole period, which is too coarse for a thread that
 * synchronises every few periods or faster: each wake takes the later of two clocks, so noise in
 * either becomes bias. The meter cuts the thread's run into segments at each block and wake, learns
 * from the samples what share of each kind of segment is in the selected code, and reports that
 * share of the segment's exact length.
 *
 * Pure arithmetic: this also compiles in user space.
 */
#ifndef COZ_METER_H
#define COZ_METER_H

#include "clock/arithmetic.h"

#define COZ_METER_KINDS 16

/* Segments are of one kind when they begin and end at the same sites and are about as long. */
struct coz_segment_kind {
	u32 from;
	u32 to;
	u32 sampled_ns;		/* 0 in an unused slot */
	u32 share;		/* in the selected code, as a binary fraction */
};

struct coz_meter {
	u64 ran_ns;		/* these five describe the open segment */
	u64 sampled_ns;
	u64 selected_ns;
	u64 guessed_ns;		/* selected, of the samples that showed nothing */
	u64 reported_ns;
	u32 lately_sampled_ns;	/* these two: in any segment */
	u32 lately_selected_ns;
	u32 unguessed_ns;	/* skipped in this segment, before enough samples were read */
	u32 from;
	u32 expected_share;
	bool expecting;		/* else the open segment goes by its own samples */
	bool ever_selected;
	struct coz_segment_kind kinds[COZ_METER_KINDS];
};

/* Each returns the time in the selected code since the last call; a correction is negative. */
s64 coz_meter_run(struct coz_meter *meter, u64 ns);
s64 coz_meter_sample(struct coz_meter *meter, u32 weight_ns, bool selected);
s64 coz_meter_cut(struct coz_meter *meter, u32 site);

/* A sample that could not be read teaches nothing, and its time is taken to be like the rest. */
s64 coz_meter_skip(struct coz_meter *meter, u32 weight_ns);
u32 coz_meter_guess(const struct coz_meter *meter, u32 weight_ns);

/*
 * Until a few have been read, skipped time waits for the samples that follow. This much of it goes
 * the way of the next one: only a part, since that one may be a stray, such as an interrupt's.
 */
static inline u32 coz_meter_instalment(const struct coz_meter *meter, u32 weight_ns)
{
	return min_t(u64, meter->unguessed_ns, 2ULL * weight_ns);
}

/* For skipped time that mustn't wait. */
static inline void coz_meter_drop_unguessed(struct coz_meter *meter)
{
	meter->unguessed_ns = 0;
}

#endif
