// SPDX-License-Identifier: GPL-2.0
#include "perfetto/config.h"

#include "perfetto/packet.h"
#include "perfetto/service.pb-c.h"

/* Some three million switches. */
#define BUFFER_KB (64 << 10)

GByteArray *config_for_scheduler(bool with_commands)
{
	struct SourceConfig kernel = SOURCE_CONFIG__INIT, names = SOURCE_CONFIG__INIT;
	struct SourceEntry first = SOURCE_ENTRY__INIT, second = SOURCE_ENTRY__INIT;
	struct ProcessStatsConfig processes = PROCESS_STATS_CONFIG__INIT;
	struct BufferConfig buffer = BUFFER_CONFIG__INIT;
	struct CompactConfig compact = COMPACT_CONFIG__INIT;
	struct FtraceConfig ftrace = FTRACE_CONFIG__INIT;
	struct TraceConfig config = TRACE_CONFIG__INIT;
	static const char *const events[] = { "sched/sched_switch", "sched/sched_waking" };
	struct SourceEntry *sources[] = { &first, &second };
	struct BufferConfig *buffers[] = { &buffer };

	PACKET_SET(compact, enabled, true);
	ftrace.compact_sched = &compact;
	ftrace.events = (char **)events;
	ftrace.n_events = G_N_ELEMENTS(events);
	kernel.name = CONFIG_SCHEDULER_SOURCE;
	kernel.ftrace = &ftrace;
	first.config = &kernel;

	PACKET_SET(processes, scan_all_processes_on_start, true);
	PACKET_SET(processes, record_thread_names, true);
	names.name = "linux.process_stats";
	names.process_stats = &processes;
	second.config = &names;

	PACKET_SET(buffer, size_kb, BUFFER_KB);
	config.buffers = buffers;
	config.n_buffers = G_N_ELEMENTS(buffers);
	config.sources = sources;
	config.n_sources = with_commands ? G_N_ELEMENTS(sources) : 1;
	return packet_encode(&config.base);
}
