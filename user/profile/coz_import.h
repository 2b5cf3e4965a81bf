/* SPDX-License-Identifier: GPL-2.0 */
/* Coz's records, in either of its formats, turned into ours. For reader.c. */
#ifndef PROFILE_COZ_IMPORT_H
#define PROFILE_COZ_IMPORT_H

#include "profile/events.h"

#define COZ_RECORD_START "{\"type\":"

/* Coz writes an ending again and again as a run goes on. Only the last is passed on. */
struct coz_import {
	struct reader *reader;
	bool in_run;
	int64_t runtime_ns;	/* 0 once an experiment has followed it */
	double measured_ns;	/* the sum of the run's experiments */
	GArray *samples;	/* NULL until the run has had an ending */
};

bool coz_text_is_record(const char *line);

/* The same record as Coz's JSON would have it. */
json_t *coz_text_parse(const char *line);

/* Whether it is of a known type, and has all its keys. */
bool coz_record_is_whole(const json_t *record);

bool coz_import_record(struct coz_import *import, const json_t *record);

/* Ends the run, if there is one. */
bool coz_import_flush(struct coz_import *import);
void coz_import_clear(struct coz_import *import);

#endif
