// SPDX-License-Identifier: GPL-2.0
/* trace-maker pauses|switches MB: a trace of that size, on standard output, which must be a file. */
#include <err.h>
#include <stdlib.h>

#include "perfetto/packet.h"
#include "perfetto/timeline.h"

#define THREADS		64
#define CPUS		8
#define PER_BUNDLE	256

static void add_pauses(struct timeline *timeline, uint64_t time)
{
	struct timeline_thread one = { 100, 100 + g_random_int_range(0, THREADS), "worker", "shop" };
	struct timeline_thread other = { 100, 100 + g_random_int_range(0, THREADS), "worker", "shop" };

	timeline_pause(timeline, &one, time, time + 40000, true);
	timeline_wake(timeline, &one, time + 50000, &other, time + 60000, 40000);
}

/* In the compact encoding, which packs the most rows into a megabyte. */
static void add_switches(uint64_t time)
{
	struct CompactSched compact = COMPACT_SCHED__INIT;
	struct FtraceBundle bundle = FTRACE_BUNDLE__INIT;
	struct TracePacket packet = TRACE_PACKET__INIT;
	g_autoptr(GByteArray) bytes = NULL, framed = NULL;
	int32_t tids[PER_BUNDLE], priorities[PER_BUNDLE];
	uint32_t names[PER_BUNDLE] = { 0 };
	int64_t states[PER_BUNDLE] = { 0 };
	uint64_t times[PER_BUNDLE];

	for (int i = 0; i < PER_BUNDLE; i++) {
		times[i] = i ? 300 : time;
		tids[i] = 1000 + g_random_int_range(0, THREADS);
		priorities[i] = 120;
	}
	compact.names = (char *[]){ "worker" };
	compact.n_names = 1;
	compact.switch_timestamp = times;
	compact.switch_prev_state = states;
	compact.switch_next_pid = tids;
	compact.switch_next_prio = priorities;
	compact.switch_next_name = names;
	compact.n_switch_timestamp = compact.n_switch_prev_state = PER_BUNDLE;
	compact.n_switch_next_pid = compact.n_switch_next_prio = PER_BUNDLE;
	compact.n_switch_next_name = PER_BUNDLE;
	PACKET_SET(bundle, cpu, g_random_int_range(0, CPUS));
	bundle.compact_sched = &compact;
	packet.ftrace_events = &bundle;
	bytes = packet_encode(&packet.base);
	framed = packet_frame(bytes);
	fwrite(framed->data, 1, framed->len, stdout);
}

int main(int argc, char **argv)
{
	struct timeline *timeline;

	if (argc != 3 || ftell(stdout) < 0)
		errx(2, "usage: trace-maker pauses|switches MB >FILE");
	timeline = timeline_new(stdout);
	for (uint64_t time = 1ULL << 40; ftell(stdout) < atol(argv[2]) * 1000000; time += 100000) {
		if (g_str_equal(argv[1], "pauses"))
			add_pauses(timeline, time);
		else
			add_switches(time);
	}
	timeline_free(timeline);
	return 0;
}
