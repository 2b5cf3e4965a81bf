// SPDX-License-Identifier: GPL-2.0
#include "perfetto/reader.h"

#include <errno.h>
#include <inttypes.h>

#include "base/error.h"
#include "perfetto/slices.h"
#include "perfetto/switches.h"

#define PACKET_TAG		0x0a
#define MAX_LENGTH_BYTES	10
#define NR_BUILTIN_CLOCKS	(PACKET_BOOT_CLOCK + 1)
#define MAX_FIELDS_LISTED	8

enum framing {
	FRAMING_WHOLE,
	FRAMING_END,
	FRAMING_CUT,
	FRAMING_WRONG,
	FRAMING_TOO_LONG,
	FRAMING_TOO_DENSE,
	FRAMING_NO_MEMORY,
};

struct reader {
	struct trace *trace;
	struct slices *slices;
	struct switches *switches;
	uint64_t offset;			/* of the packet being read */
	uint64_t to_boot[NR_BUILTIN_CLOCKS];	/* what to add to each clock */
	bool is_related[NR_BUILTIN_CLOCKS];
	int64_t started;
	GTree *unread_fields;			/* a field's number to how many packets had it */
	size_t unread_events;
	size_t unread_kernel_events;
	size_t gaps;
};

/* Protobuf-c takes only whole messages, and a trace need not fit in memory. */
static enum framing next_packet(FILE *stream, GByteArray *bytes, size_t *header_size)
{
	int byte = getc(stream);
	uint64_t length = 0;

	if (byte != PACKET_TAG)
		return byte == EOF ? FRAMING_END : FRAMING_WRONG;
	*header_size = 1;
	do {
		if (*header_size > MAX_LENGTH_BYTES)
			return FRAMING_WRONG;
		byte = getc(stream);
		if (byte == EOF)
			return FRAMING_CUT;
		length |= (uint64_t)(byte & 0x7f) << 7 * ((*header_size)++ - 1);
	} while (byte & 0x80);
	if (length > PACKET_MAX_BYTES)
		return FRAMING_TOO_LONG;
	g_byte_array_set_size(bytes, (unsigned int)length);
	return fread(bytes->data, 1, length, stream) == length ? FRAMING_WHOLE : FRAMING_CUT;
}

static void read_clocks(struct reader *reader, const struct ClockSnapshot *snapshot)
{
	const struct ClockReading *boot = NULL;

	for (size_t i = 0; i < snapshot->n_clocks; i++)
		if (snapshot->clocks[i]->id == PACKET_BOOT_CLOCK)
			boot = snapshot->clocks[i];
	for (size_t i = 0; boot && i < snapshot->n_clocks; i++) {
		const struct ClockReading *clock = snapshot->clocks[i];

		if (clock->id >= PACKET_BOOT_CLOCK)
			continue;
		reader->to_boot[clock->id] = boot->timestamp - clock->timestamp;
		reader->is_related[clock->id] = true;
	}
}

/* Negative if it can't be told. */
static int64_t time_of(const struct reader *reader, const struct TracePacket *packet)
{
	uint32_t clock = packet->clock_id ?: PACKET_BOOT_CLOCK;

	if (!packet->has_timestamp || clock >= NR_BUILTIN_CLOCKS || !reader->is_related[clock])
		return -1;
	return (int64_t)(packet->timestamp + reader->to_boot[clock]);
}

static void read_descriptor(struct trace *trace, const struct TrackDescriptor *descriptor)
{
	const struct ProcessDescriptor *process = descriptor->process;
	const struct ThreadDescriptor *thread = descriptor->thread;
	uint32_t number = trace_track_number(trace, descriptor->uuid);
	struct trace_track *track = TRACE_AT(trace, tracks, track, number);

	track->name = trace_intern(trace, descriptor->name) ?: track->name;
	track->is_counter |= !!descriptor->counter;
	if (thread) {
		track->thread = trace_thread_of(trace, thread->pid, thread->tid);
		trace_name_thread(trace, track->thread, trace_intern(trace, thread->name));
	}
	if (process) {
		struct trace_process *known;

		number = trace_process_number(trace, process->pid);
		known = TRACE_AT(trace, processes, process, number);
		known->name = known->name ?: trace_intern(trace, process->name);
	}
}

static void read_process(struct trace *trace, const struct TreeProcess *listed)
{
	uint32_t parent = trace_process_number(trace, listed->ppid);
	uint32_t number = trace_process_number(trace, listed->pid);
	struct trace_process *process = TRACE_AT(trace, processes, process, number);
	g_autoptr(GString) command = g_string_new(NULL);

	process->parent = parent;
	if (!listed->n_cmdline)
		return;
	for (size_t i = 0; i < listed->n_cmdline; i++)
		g_string_append_printf(command, "%s%s", i ? " " : "", listed->cmdline[i]);
	process->name = trace_intern(trace, *listed->cmdline);
	process->command = trace_intern(trace, command->str);
}

static void read_tree(struct trace *trace, const struct ProcessTree *tree)
{
	for (size_t i = 0; i < tree->n_processes; i++)
		read_process(trace, tree->processes[i]);
	for (size_t i = 0; i < tree->n_threads; i++) {
		const struct TreeThread *thread = tree->threads[i];

		trace_name_thread(trace, trace_thread_of(trace, thread->tgid, thread->tid),
				  trace_intern(trace, thread->name));
	}
}

static void read_packet(struct reader *reader, const struct TracePacket *packet)
{
	int64_t time = time_of(reader, packet);

	if (packet->clock_snapshot)
		read_clocks(reader, packet->clock_snapshot);
	if (packet->service_event && packet->service_event->tracing_started)
		reader->started = MAX(time, 0);
	if (packet->track_descriptor)
		read_descriptor(reader->trace, packet->track_descriptor);
	if (packet->process_tree)
		read_tree(reader->trace, packet->process_tree);
	if (packet->track_event)
		reader->unread_events += time < 0 || !packet->sequence_id ||
					 !slices_add(reader->slices, time, packet->track_event);
	if (packet->ftrace_events) {
		reader->unread_kernel_events += switches_add(reader->switches, packet->ftrace_events);
		reader->gaps += packet->ftrace_events->lost_events;
	}
	/* The service marks the start of each sequence like a loss. */
	reader->gaps += packet->previous_packet_dropped && !packet->first_packet_on_sequence &&
			packet->sequence_id > 1;
	for (unsigned int i = 0; i < packet->base.n_unknown_fields; i++) {
		void *field = GUINT_TO_POINTER(packet->base.unknown_fields[i].tag);
		size_t count = GPOINTER_TO_SIZE(g_tree_lookup(reader->unread_fields, field));

		g_tree_insert(reader->unread_fields, field, GSIZE_TO_POINTER(count + 1));
	}
}

static enum framing read_packets(struct reader *reader, FILE *stream)
{
	static const enum framing faults[] = {
		[PACKET_BROKEN] = FRAMING_WRONG,
		[PACKET_TOO_DENSE] = FRAMING_TOO_DENSE,
		[PACKET_NO_MEMORY] = FRAMING_NO_MEMORY,
	};
	g_autoptr(GByteArray) bytes = g_byte_array_sized_new(1);
	enum packet_fault fault;
	enum framing framing;
	size_t header_size;

	while ((framing = next_packet(stream, bytes, &header_size)) == FRAMING_WHOLE) {
		struct TracePacket *packet PACKET_AUTO = packet_decode(bytes, &fault);

		if (!packet)
			return faults[fault];
		read_packet(reader, packet);
		reader->offset += header_size + bytes->len;
	}
	return framing;
}

static void note_fields(GTree *fields, const char *name, GPtrArray *notes)
{
	GTreeNode *node = g_tree_node_first(fields);
	GString *text;

	if (!node)
		return;
	text = g_string_new(NULL);
	g_string_printf(text, "%s has packets that were not understood, by field of TracePacket:",
			name);
	for (int i = 0; node && i < MAX_FIELDS_LISTED; i++, node = g_tree_node_next(node))
		g_string_append_printf(text, "%s %zu with field %u", i ? "," : "",
				       GPOINTER_TO_SIZE(g_tree_node_value(node)),
				       GPOINTER_TO_UINT(g_tree_node_key(node)));
	g_string_append(text, node ? ", and others." : ".");
	g_ptr_array_add(notes, g_string_free(text, false));
}

static void note_count(GPtrArray *notes, const char *name, const char *what, size_t count)
{
	if (count)
		g_ptr_array_add(notes, g_strdup_printf("%s has %s: %zu.", name, what, count));
}

static void note_omissions(const struct reader *reader, size_t unended, const char *name,
			   GPtrArray *notes)
{
	note_fields(reader->unread_fields, name, notes);
	note_count(notes, name,
		   "track events that were not understood, for their type, clock, sequence or interned name",
		   reader->unread_events);
	note_count(notes, name, "kernel events that were not understood", reader->unread_kernel_events);
	note_count(notes, name, "gaps where the tracing service lost events", reader->gaps);
	note_count(notes, name, "slices that never end, as when a recording is cut off", unended);
}

static bool judge(const struct reader *reader, enum framing framing, const char *name,
		  GPtrArray *notes, GError **err)
{
	const char *remedy = "Record it again, or copy it again in binary mode.";

	if (framing == FRAMING_TOO_LONG)
		return error_set(err, ERROR_DAMAGED,
				 "%s is a damaged trace: the packet at byte %" PRIu64 " is over the limit of %d MiB\n%s",
				 name, reader->offset, PACKET_MAX_MIB, remedy);
	if (framing == FRAMING_TOO_DENSE)
		return error_set(err, ERROR_DAMAGED,
				 "%s is a damaged trace: the packet at byte %" PRIu64 " has too many values: they are over the limit of %d MiB\n%s",
				 name, reader->offset, PACKET_MAX_DECODED_MIB, remedy);
	if (framing == FRAMING_NO_MEMORY)
		return error_set(err, ERROR_FAILED, "can't read %s: %s\n%s", name, g_strerror(ENOMEM),
				 ERROR_MEMORY_REMEDY);
	if (framing == FRAMING_WRONG)
		return error_set(err, ERROR_DAMAGED,
				 "%s is a damaged trace, or none: there is no packet at byte %" PRIu64 "\n%s",
				 name, reader->offset, remedy);
	if (!reader->offset)
		return error_set(err, ERROR_DAMAGED,
				 "%s is a trace that is cut off in its first packet, or none\n%s",
				 name, remedy);
	if (framing == FRAMING_CUT)
		g_ptr_array_add(notes,
				g_strdup_printf("%s is cut off in the packet at byte %" PRIu64 "; those before it are used.",
						name, reader->offset));
	return true;
}

static int compare_fields(const void *a, const void *b)
{
	return (a > b) - (a < b);
}

struct trace *trace_read(FILE *stream, const char *name, GPtrArray *notes, GError **err)
{
	g_autoptr(GTree) fields = g_tree_new(compare_fields);
	struct trace *trace = trace_new();
	struct reader reader = {
		.trace = trace,
		.slices = slices_new(trace),
		.switches = switches_new(trace),
		.is_related[PACKET_BOOT_CLOCK] = true,
		.unread_fields = fields,
	};
	enum framing framing = read_packets(&reader, stream);
	bool usable = ferror(stream) ?
		      error_set(err, ERROR_FAILED, "can't read %s: %s", name, g_strerror(errno)) :
		      judge(&reader, framing, name, notes, err);
	size_t unended = slices_finish(reader.slices);

	switches_finish(reader.switches, reader.started);
	if (!usable) {
		trace_free(trace);
		return NULL;
	}
	note_omissions(&reader, unended, name, notes);
	return trace;
}
