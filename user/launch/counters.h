/* SPDX-License-Identifier: GPL-2.0 */
/* Counters for a launched program that was built with upstream's coz.h or Rust's coz crate. */
#ifndef LAUNCH_COUNTERS_H
#define LAUNCH_COUNTERS_H

#include "base/error.h"
#include "launch/account.h"
#include "launch/offer.h"
#include "symbols/elf/marks.h"

struct counters;

struct counter {
	const char *name;	/* good until the next call of counters_next() */
	enum mark_kind kind;
	uint32_t word;		/* in the page */
};

/* Whether the file at @path looks for counters. */
bool counters_wanted_by(const char *path);

struct counters *counters_new(GError **err);
/* Waits a moment for programs that have been offered the library to load it. */
void counters_free(struct counters *counters);

/* Before counters_source(), for a command that will run as @account. */
bool counters_lend(struct counters *counters, const struct account *account, GError **err);

/* For offer_make(). */
const struct offer_source *counters_source(const struct counters *counters);

/* For COZ_IOC_SHARE_COUNTERS. */
const void *counters_page(const struct counters *counters);

/* Gives, one by one, those that are new since the last call; a MARK_BEGIN before its MARK_END. */
bool counters_next(struct counters *counters, struct counter *counter);

#endif
