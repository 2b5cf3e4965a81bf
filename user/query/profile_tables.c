// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/analysis.h"
#include "analysis/verdict.h"
#include "query/table.h"

#define LOCATION "file TEXT, line INTEGER, object TEXT, build_id TEXT"
#define USAGE "target TEXT, in_function TEXT, self_share REAL, total_share REAL, kernel_share REAL"

static void put_location(struct table_row *row, const struct target *target)
{
	if (target->kind == TARGET_LINE)
		put_text(row, target->name);
	else
		put_new_text(row, target_spelling(target));
	put_integer(row, target->line);
	put_text(row, target->object);
	put_text(row, target->build_id ?: target->checksum);
}

static void fill_runs(struct table_row *row, const void *source)
{
	const struct analysis *analysis = source;

	for (unsigned int i = 0; i < analysis->profile->runs->len; i++) {
		const struct run *run = profile_run(analysis->profile, i);

		put_integer(row, i + 1);
		put_text(row, run->source);
		put_if(row, run->timestamp_ns, run->timestamp_ns);
		put_text(row, run->command);
		put_if(row, run->duration_ns, (int64_t)run->duration_ns);
		put_integer(row, run->end_to_end);
		put_integer(row, (int64_t)run->lost_samples);
		put_if(row, run->command, run->command_digest);
		end_row(row);
	}
}

static void add_experiment(struct table_row *row, const struct profile *profile, unsigned int run,
			   uint32_t index)
{
	const struct experiment *experiment = profile_experiment(profile, index);

	put_integer(row, index + 1);
	put_integer(row, run + 1);
	put_location(row, profile->targets->pdata[experiment->target]);
	put_real(row, (double)experiment->speedup / PROFILE_SPEEDUP_SCALE);
	put_integer(row, experiment->duration_ns);
	put_integer(row, (int64_t)experiment->selected_samples);
	put_if(row, experiment->real_duration_ns, (int64_t)experiment->real_duration_ns);
	put_if(row, experiment->has_pauses, (int64_t)experiment->paused_ns);
	end_row(row);
}

static void fill_experiments(struct table_row *row, const void *source)
{
	const struct analysis *analysis = source;

	for (unsigned int run = 0; run < analysis->profile->runs->len; run++) {
		struct index_span span = profile_run(analysis->profile, run)->experiments;

		for (uint32_t i = span.first; i < span.end; i++)
			add_experiment(row, analysis->profile, run, i);
	}
}

static void fill_throughput(struct table_row *row, const void *source)
{
	const struct analysis *analysis = source;
	const struct profile *profile = analysis->profile;

	for (unsigned int i = 0; i < profile->experiments->len; i++) {
		struct index_span span = profile_experiment(profile, i)->visits;

		for (uint32_t j = span.first; j < span.end; j++) {
			struct count visits = g_array_index(profile->visits, struct count, j);

			put_integer(row, i + 1);
			put_text(row, profile->points->pdata[visits.id]);
			put_if(row, visits.value, (int64_t)visits.value);
			end_row(row);
		}
	}
}

static void fill_latency(struct table_row *row, const void *source)
{
	const struct analysis *analysis = source;
	const struct profile *profile = analysis->profile;

	for (unsigned int i = 0; i < profile->experiments->len; i++) {
		struct index_span span = profile_experiment(profile, i)->latencies;

		for (uint32_t j = span.first; j < span.end; j++) {
			struct latency one = g_array_index(profile->latencies, struct latency, j);

			put_integer(row, i + 1);
			put_text(row, profile->points->pdata[one.point]);
			put_integer(row, (int64_t)one.departures);
			put_integer(row, one.flight_ns);
			put_real(row, one.departures ? (double)one.flight_ns / (double)one.departures :
						       NAN);
			end_row(row);
		}
	}
}

static void fill_samples(struct table_row *row, const void *source)
{
	const struct analysis *analysis = source;
	const struct profile *profile = analysis->profile;

	for (unsigned int run = 0; run < profile->runs->len; run++) {
		struct index_span span = profile_run(profile, run)->samples;

		for (uint32_t i = span.first; i < span.end; i++) {
			struct count samples = g_array_index(profile->samples, struct count, i);

			put_integer(row, run + 1);
			put_location(row, profile->targets->pdata[samples.id]);
			put_integer(row, (int64_t)samples.value);
			end_row(row);
		}
	}
}

static void put_estimate(struct table_row *row, struct estimate estimate)
{
	put_real(row, estimate.value);
	put_real(row, estimate.low);
	put_real(row, estimate.high);
}

static void put_usage(struct table_row *row, const struct attribution *code)
{
	put_new_text(row, target_spelling(code->target));
	put_text(row, code->function ? code->function->name : NULL);
	put_real(row, code->self_share);
	put_real(row, code->total_share);
	put_real(row, code->kernel_share);
}

static void fill_results(struct table_row *row, const void *source)
{
	const struct analysis *analysis = source;
	unsigned int ranks[PROFILE_MAX_POINTS][NR_MEASURES] = { { 0 } };

	for (unsigned int i = 0; i < analysis->results->len; i++) {
		const struct result *result = analysis_result(analysis, i);
		bool levels_off = result->plateau.speedup > 0;

		if (attribution_is_waiting(result->code, result->point))
			continue;
		put_text(row, analysis_point(analysis, result->point)->name);
		put_text(row, measure_name(result->measure));
		put_integer(row, ++ranks[result->point][result->measure]);
		put_location(row, result->target);
		put_text(row, verdict_name(result->verdict));
		put_estimate(row, result->slope);
		put_estimate(row, result->gain);
		put_real(row, levels_off ? result->plateau.speedup : NAN);
		put_real(row, levels_off ? result->plateau.gain : NAN);
		put_integer(row, result->experiments);
		put_real(row, result->code->sample_share);
		put_usage(row, result->code);
		put_real(row, result->critical_share);
		put_text(row, verdict_reason(result->reason));
		end_row(row);
	}
}

static void add_shares(struct table_row *row, const struct analysis *analysis, uint32_t point,
		       enum measure measure)
{
	g_autoptr(GArray) shares = critical_path_targets(analysis_path(analysis, point, measure),
							 analysis->attributions);

	for (unsigned int i = 0; i < shares->len; i++) {
		struct path_share one = path_share_at(shares, i);

		put_text(row, analysis_point(analysis, point)->name);
		put_text(row, measure_name(measure));
		put_integer(row, i + 1);
		put_location(row, one.code->target);
		put_usage(row, one.code);
		put_real(row, one.share);
		put_integer(row, path_may_lead(one.code));
		end_row(row);
	}
}

static void fill_shares(struct table_row *row, const void *source)
{
	const struct analysis *analysis = source;

	for (uint32_t point = 0; point < analysis->points->len; point++)
		for (enum measure measure = 0; measure < NR_MEASURES; measure++)
			if (measure != MEASURE_P50 && analysis_path(analysis, point, measure))
				add_shares(row, analysis, point, measure);
}

static const struct table tables[] = {
	{ "runs", "id INTEGER PRIMARY KEY, source TEXT, timestamp_ns INTEGER, command TEXT,\n"
	  "duration_ns INTEGER, end_to_end INTEGER, lost_samples INTEGER, command_digest INTEGER",
	  fill_runs },
	{ "experiments", "id INTEGER PRIMARY KEY, run INTEGER, " LOCATION ", speedup REAL,\n"
	  "duration_ns INTEGER, selected_samples INTEGER, real_duration_ns INTEGER,\n"
	  "paused_ns INTEGER", fill_experiments },
	{ "throughput", "experiment INTEGER, point TEXT, visits INTEGER", fill_throughput },
	{ "latency", "experiment INTEGER, point TEXT, departures INTEGER, flight_ns INTEGER,\n"
	  "mean_ns REAL", fill_latency },
	{ "samples", "run INTEGER, " LOCATION ", count INTEGER", fill_samples },
	{ "results", "point TEXT, measure TEXT, rank INTEGER, " LOCATION ", verdict TEXT,\n"
	  "slope REAL, slope_low REAL, slope_high REAL, gain REAL, gain_low REAL, gain_high REAL,\n"
	  "plateau_speedup REAL, plateau_gain REAL, experiments INTEGER, sample_share REAL,\n"
	  USAGE ",\ncritical_share REAL, reason TEXT", fill_results },
	{ "shares", "point TEXT, measure TEXT, rank INTEGER, " LOCATION ",\n"
	  USAGE ",\ncritical_share REAL, may_lead INTEGER", fill_shares },
};

int tables_add_profile(sqlite3 *database, const struct profile *profile)
{
	struct analysis *analysis = analysis_new(profile);
	int status = tables_add(database, tables, G_N_ELEMENTS(tables), analysis);

	analysis_free(analysis);
	return status;
}
