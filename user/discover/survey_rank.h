/* SPDX-License-Identifier: GPL-2.0 */
/* Candidates for a progress point, and how fit each is. Pure logic. */
#ifndef DISCOVER_SURVEY_RANK_H
#define DISCOVER_SURVEY_RANK_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Visits a second. Below, experiments grow long; above, the probe costs the target too much. */
#define CANDIDATE_LOW_RATE	20.0
#define CANDIDATE_HIGH_RATE	30000.0
#define CANDIDATE_MAX_RATE	100000.0

#define SHORTLIST_MAX		12
#define SHORTLIST_MAX_OF_KIND	5

enum candidate_kind {
	CANDIDATE_MARK,
	CANDIDATE_USDT,
	CANDIDATE_FUNCTION,
	CANDIDATE_SYSCALL,
	CANDIDATE_KINDS
};

struct point_candidate {
	enum candidate_kind kind;
	char *name;		/* for people */
	char *spec;		/* for -p; NULL for a mark, which needs no option */
	GArray *probes;		/* struct coz_probe */
	GArray *sparse_probes;	/* a mark's, which are hit by only some of its visits */
	double cover;		/* a function's share of the stacks */
	double promise;		/* 0 to 1: how like a unit of work it looks, among its kind */
	double aptness;		/* 0 to 1: how like one a function's name sounds */
	double rate;		/* visits a second */
	double steadiness;	/* 0 to 1 */
	double agreement;	/* 0 to 1: how near @rate is to that of the program's replies */
	bool is_reply;		/* a system call that sends */
	bool is_hosted;		/* a function that only an interpreter or a virtual machine calls */
	bool is_costly;		/* its probes were removed early, so @rate is a guess */
};

/* An array that owns its struct point_candidate. */
GPtrArray *point_candidates_new(void);

/* Appends one with no probes yet. The strings are copied. */
struct point_candidate *point_candidates_add(GPtrArray *candidates, enum candidate_kind kind,
					     const char *name, const char *spec);

/* Whether @name speaks of a request, a transaction or the like. */
bool candidate_sounds_like_work(const char *name);

/* The share of equal spans of time that had at least half of their mean number of @hits. */
double candidate_steadiness(const uint64_t *hits, size_t nr_spans);

/* The busiest of the steady system calls that send, or NULL if there is none. */
const struct point_candidate *point_candidates_replies(const GPtrArray *candidates);

/* Sorts @candidates, the fittest first, and removes the useless and all past the limits. */
void point_candidates_shortlist(GPtrArray *candidates);

#endif
