// SPDX-License-Identifier: GPL-2.0
/* Measures what being profiled costs a program and its neighbours, and prints a Markdown table. */
#include "cpus.h"
#include "memory.h"
#include "rounds.h"

#include <err.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#define TARGET		"overhead-target"
#define MARKED_TARGET	"overhead-target-coz"
#define MIN_ROUNDS	3
#define MAX_SECONDS	3600

#define MAX_OVER_PERF	0.01
#define MAX_PING_PONG	0.10
#define MAX_FINEST	0.05
#define MAX_OUTSIDER	0.02
#define MAX_DEEP	0.01
#define MAX_NO_PAUSE	0.005
#define MAX_GROWTH	1.1

struct row {
	const char *name;
	void (*measure)(int64_t deadline);
	double share;		/* of --seconds */
	const char *note;
};

/* The rounds of one program under each profiler. */
struct contest {
	struct pairs ours;
	struct pairs perf;
	struct pairs coz;
};

static char *hot_line;

#define AT_ZERO WORDS("--fixed-line", hot_line, "--fixed-speedup", "0")

static bool wants_round(const struct pairs *pairs, int64_t deadline)
{
	return pairs->count < MIN_ROUNDS || g_get_monotonic_time() < deadline;
}

static void print_ratio(const char *what, const struct pairs *pairs)
{
	struct estimate slowdown = rounds_slowdown(pairs);

	printf("| %s | %.4f ± %.4f | %u ", what, 1 + slowdown.value, slowdown.margin, pairs->count);
}

static void print_reference(const char *what, const struct pairs *pairs)
{
	print_ratio(what, pairs);
	puts("| | |");
}

static void print_verdict(struct estimate measured, double limit)
{
	printf("| %s%s |\n", measured.value <= limit ? "met" : "missed",
	       fabs(measured.value - limit) < measured.margin ? ", within the noise" : "");
}

static void print_limited(const char *what, const struct pairs *pairs, double limit)
{
	print_ratio(what, pairs);
	printf("| ≤ %g ", 1 + limit);
	print_verdict(rounds_slowdown(pairs), limit);
}

static void print_excess(const char *what, struct estimate excess, double limit)
{
	printf("| %s | %+.4f ± %.4f | | ≤ %g ", what, excess.value, excess.margin, limit);
	print_verdict(excess, limit);
}

static void print_peers(const struct contest *contest)
{
	print_reference("the same, `perf record -F 1000`", &contest->perf);
	print_reference("the same, Coz at 0%", &contest->coz);
}

static void start_twin(struct process *twin, const char *program, const char *kind,
		       const char *const *launcher)
{
	process_start(twin, launcher, program, WORDS(kind, "0"));
	process_freeze(twin);
}

static struct contest run_contest(const char *kind, int64_t deadline)
{
	g_autofree char *profile = NULL, *text = NULL;
	struct process plain, under_perf, under_coz;
	struct contest contest = {};

	if (close(g_file_open_tmp("coz-overhead-XXXXXX", &profile, NULL)))
		errx(1, "cannot create a file in %s; set TMPDIR", g_get_tmp_dir());
	start_twin(&under_perf, TARGET, kind,
		   WORDS("perf", "record", "-q", "-F", "1000", "--no-bpf-event",
			 "-o", "/dev/null", "--"));
	start_twin(&under_coz, MARKED_TARGET, kind,
		   WORDS("coz", "run", "--fixed-speedup", "0", "--fixed-line", hot_line,
			 "-o", profile, "---"));
	process_start(&plain, NULL, TARGET, WORDS(kind, "0"));
	while (wants_round(&contest.ours, deadline)) {
		round_attached(&contest.ours, &plain, &plain, AT_ZERO);
		round_launched(&contest.perf, &plain, &under_perf);
		round_launched(&contest.coz, &plain, &under_coz);
	}
	process_kill(&plain);
	process_kill(&under_perf);
	process_kill(&under_coz);

	if (!g_file_get_contents(profile, &text, NULL, NULL) || !strstr(text, "throughput-point"))
		errx(1, "Coz measured nothing, so its cost is unknown; see %s", profile);
	unlink(profile);
	return contest;
}

static void measure_cpu(int64_t deadline)
{
	struct contest contest = run_contest("compute", deadline);
	struct estimate ours = rounds_slowdown(&contest.ours), coz = rounds_slowdown(&contest.coz);

	print_reference("CPU-bound, cozctl at 0%", &contest.ours);
	print_peers(&contest);
	print_excess("cozctl's slowdown less perf's",
		     estimate_difference(ours, rounds_slowdown(&contest.perf)), MAX_OVER_PERF);
	print_excess("cozctl's slowdown less half of Coz's",
		     estimate_difference(ours, (struct estimate){ coz.value / 2, coz.margin / 2 }), 0);
}

static void time_attached(struct pairs *pairs, const char *const *arguments,
			  const char *const *options, int64_t deadline)
{
	struct process process;

	process_start(&process, NULL, TARGET, arguments);
	while (wants_round(pairs, deadline))
		round_attached(pairs, &process, &process, options);
	process_kill(&process);
}

static void measure_pipe(int64_t deadline)
{
	int64_t now = g_get_monotonic_time();
	struct contest contest = run_contest("pipe-apart", now + (deadline - now) / 2);

	print_limited("pipe ping-pong between two CPUs, at 0%", &contest.ours, MAX_PING_PONG);
	print_peers(&contest);
	contest = run_contest("pipe-together", deadline);
	print_limited("pipe ping-pong on one CPU, at 0%", &contest.ours, MAX_PING_PONG);
	print_peers(&contest);
}

/* One after the other, since freezing a process would wake all its idle threads. */
static void measure_threads(int64_t deadline)
{
	int64_t now = g_get_monotonic_time();
	struct pairs few = {}, many = {};
	struct estimate growth;

	time_attached(&few, WORDS("pipe-together", "10"), AT_ZERO, now + (deadline - now) / 3);
	print_limited("pipe ping-pong on one CPU, 10 idle threads", &few, MAX_PING_PONG);
	time_attached(&many, WORDS("pipe-together", "10000"), AT_ZERO, deadline);
	print_limited("pipe ping-pong on one CPU, 10,000 idle threads", &many, MAX_PING_PONG);

	growth = estimate_difference(rounds_slowdown(&many), rounds_slowdown(&few));
	printf("| slowdown with 10,000 less that with 10 | %+.3f ± %.3f | | no growth shown | %s |\n",
	       growth.value, growth.margin, growth.value <= growth.margin ? "met" : "missed");
}

static void measure_outsider(int64_t deadline)
{
	struct process outsider, member;
	struct pairs pairs = {};

	process_start(&outsider, NULL, TARGET, WORDS("compute", "0"));
	process_start(&member, NULL, TARGET, WORDS("rivals", "0"));
	cpus_use(1, 1);
	while (wants_round(&pairs, deadline))
		round_attached(&pairs, &outsider, &member, NULL);
	cpus_use(0, 1);
	process_kill(&member);
	process_kill(&outsider);
	print_limited("outsider with a CPU to itself, full experiments", &pairs, MAX_OUTSIDER);
}

static void measure_frames(int64_t deadline)
{
	struct pairs pairs = {};

	time_attached(&pairs, WORDS("deep", "0"), AT_ZERO, deadline);
	print_limited("CPU-bound under 30 frames, at 0%", &pairs, MAX_DEEP);
}

static void measure_finest(int64_t deadline)
{
	struct pairs pairs = {};

	time_attached(&pairs, WORDS("mutex", "0"), AT_ZERO, deadline);
	print_limited("a mutex that is handed over every 50 µs, at 0%", &pairs, MAX_FINEST);
}

static void print_no_pause(const char *what, const char *kind, double limit, int64_t deadline)
{
	struct pairs pairs = {};

	time_attached(&pairs, WORDS(kind, "0"), WORDS("--no-pause"), deadline);
	print_limited(what, &pairs, limit);
}

static void measure_no_pause_cpu(int64_t deadline)
{
	print_no_pause("CPU-bound, `--no-pause`", "compute", MAX_NO_PAUSE, deadline);
}

static void measure_no_pause_pipe(int64_t deadline)
{
	print_no_pause("pipe ping-pong on one CPU, `--no-pause`", "pipe-together", MAX_PING_PONG,
		       deadline);
}

static void print_memory(const char *what, const char *kind, int64_t deadline)
{
	double seconds = (double)(deadline - g_get_monotonic_time()) / G_USEC_PER_SEC;
	struct process process;
	struct memory memory;
	double growth;

	process_start(&process, NULL, TARGET, WORDS(kind, "0"));
	memory = memory_measure(&process, seconds);
	process_kill(&process);
	growth = (double)memory.late_kib / memory.early_kib;
	printf("| cozctl's memory, %s | %lu KiB after %.0f s, %lu after %.0f s: %.2f | | ≤ %.2f ",
	       what, memory.early_kib, seconds, memory.late_kib, MEMORY_LATE * seconds, growth,
	       MAX_GROWTH);
	print_verdict((struct estimate){ growth, 0 }, MAX_GROWTH);
}

static void measure_memory(int64_t deadline)
{
	print_memory("30 frames", "deep", deadline);
}

static void measure_branching(int64_t deadline)
{
	print_memory("ever new stacks", "branching", deadline);
}

static const struct row rows[] = {
	{ "cpu", measure_cpu, 0.35,
	  "The CPU-bound program visits its progress point every 2 ms." },
	{ "pipe", measure_pipe, 0.3,
	  "A ping-pong is two threads with no other work, and a visit every 100 round trips." },
	{ "outsider", measure_outsider, 0.15,
	  "The outsider is CPU-bound. Two profiled threads and cozctl share the other CPU." },
	{ "threads", measure_threads, 0.2,
	  "Idle threads are members of the session. The visit is every 100 round trips." },
	{ "frames", measure_frames, 0.15,
	  "The 30 frames are of distinct functions, which have no frame pointers." },
	{ "finest", measure_finest, 0.15,
	  "The mutex is that of the finest workload, with a visit at each hand-over." },
	{ "no-pause-cpu", measure_no_pause_cpu, 0.15,
	  "With `--no-pause`, the CPU-bound program's visit is every 2 ms." },
	{ "no-pause-pipe", measure_no_pause_pipe, 0.5,
	  "With `--no-pause`, the ping-pong's visit is every 100 round trips." },
	{ "memory", measure_memory, 1,
	  "Memory is anonymous and resident, in one unguided run with default options." },
	{ "branching", measure_branching, 1,
	  "Each new stack is one of 16 million, 24 calls deep." },
};

static char *row_names(void)
{
	GString *names = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
		g_string_append_printf(names, " %s", rows[i].name);
	return g_string_free(names, FALSE);
}

static void check_row_name(const char *name, const char *known)
{
	for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
		if (g_str_equal(name, rows[i].name))
			return;
	errx(2, "there is no row '%s'; there are:%s", name, known);
}

/* Returns the names of the rows that were asked for, or NULL for all. */
static char **parse(int argc, char **argv, double *seconds)
{
	g_autoptr(GOptionContext) context = g_option_context_new("[ROW...]");
	g_autofree char *known = row_names();
	g_autofree char *summary = g_strconcat("The rows are:", known, NULL);
	char **names = NULL;
	const GOptionEntry entries[] = {
		{ "seconds", 0, 0, G_OPTION_ARG_DOUBLE, seconds,
		  "Each row takes a share of this; those of memory take ten times it (20)", "S" },
		{ G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_STRING_ARRAY, &names, "", NULL },
		{}
	};
	GError *error = NULL;

	g_option_context_set_summary(context, summary);
	g_option_context_add_main_entries(context, entries, NULL);
	if (!g_option_context_parse(context, &argc, &argv, &error))
		errx(2, "%s; see --help", error->message);
	if (!(*seconds >= 1 && *seconds <= MAX_SECONDS))
		errx(2, "--seconds is %g, and must be 1 to %d", *seconds, MAX_SECONDS);
	for (char **name = names; name && *name; name++)
		check_row_name(*name, known);
	return names;
}

int main(int argc, char **argv)
{
	double seconds = 20;
	g_auto(GStrv) names = parse(argc, argv, &seconds);
	g_autoptr(GString) notes = g_string_new(NULL);

	setlinebuf(stdout);
	cpus_init();
	hot_line = process_ask(TARGET, "--hot-line");
	puts("| Measure | Time against unprofiled, 95% interval | Rounds | Target | Verdict |");
	puts("|---|---|---|---|---|");
	for (const struct row *row = rows; row < rows + G_N_ELEMENTS(rows); row++) {
		if (names && !g_strv_contains((const char *const *)names, row->name))
			continue;
		row->measure(g_get_monotonic_time() + seconds * row->share * G_USEC_PER_SEC);
		g_string_append_printf(notes, "- %s\n", row->note);
	}
	printf("\n%s", notes->str);
	return 0;
}
