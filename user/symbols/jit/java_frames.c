// SPDX-License-Identifier: GPL-2.0
/*
 * What a JVM says of a safepoint is true, since it must resume there. With DebugNonSafepoints it
 * describes other code too, but C2 often gives a loop that it has rewritten to some other line. So a
 * loop goes by the safepoint in it.
 */
#include "symbols/jit/java_frames.h"

/* The frames at one place of the code. */
struct record {
	uint32_t at;
	unsigned int first;
	unsigned int count;
	bool is_safepoint;
};

struct loop {
	struct span span;
	struct record poll;
};

struct reader {
	const struct jit_code *code;
	struct jit_functions *functions;
	bool has_lines;
	GArray *frames;
	GArray *records;
	GArray *loops;
	unsigned int next_loop;
	uint64_t reached;
	void (*visit)(uint32_t start, const struct frame *frames, unsigned int count, void *data);
	void *data;
};

static struct record record_at(const struct reader *reader, unsigned int index)
{
	return g_array_index(reader->records, struct record, index);
}

static const struct frame *frames_of(const struct reader *reader, struct record record)
{
	return &g_array_index(reader->frames, struct frame, record.first);
}

static uint32_t size_of(const struct jit_code *code)
{
	return (uint32_t)(code->span.end - code->span.start);
}

static struct jit_function *function_of(const struct reader *reader, const struct hotspot_frame *frame)
{
	struct jit_function *function;
	struct jit_name name;

	jit_name_parse(&name, frame->method, RUNTIME_JAVA);
	function = jit_functions_get(reader->functions, &name);
	jit_name_clear(&name);
	return function;
}

static void add_record(const struct hotspot_scope *scope, void *data)
{
	const struct hotspot_frame *frames = (void *)scope->frames->data;
	struct reader *reader = data;
	struct record record = { scope->at, reader->frames->len, 0, scope->is_safepoint };
	uint32_t last = reader->records->len ? record_at(reader, reader->records->len - 1).at : 0;

	/* Other code may have taken its place since the map was written. */
	if (scope->at <= last || scope->at > size_of(reader->code) ||
	    function_of(reader, frames) != reader->code->function)
		return;
	for (unsigned int i = 0; i < scope->frames->len; i++) {
		const struct jit_function *function = function_of(reader, &frames[i]);
		const char *file = reader->has_lines ? jit_functions_keep(reader->functions, frames[i].file) :
						       NULL;
		struct frame frame;

		if (!function)
			continue;
		frame = jit_functions_frame(reader->functions, function, file, frames[i].line);
		frame.flags |= i ? FRAME_INLINED : 0;
		g_array_append_val(reader->frames, frame);
		record.count++;
	}
	g_array_append_val(reader->records, record);
}

static unsigned int next_safepoint(const struct reader *reader, unsigned int index)
{
	while (index < reader->records->len && !record_at(reader, index).is_safepoint)
		index++;
	return index;
}

static void find_loops(struct reader *reader, const struct hotspot *hotspot)
{
	struct span bounds = { 0 };
	unsigned int next;

	for (unsigned int i = next_safepoint(reader, 0); i < reader->records->len; i = next) {
		struct loop loop = { .poll = record_at(reader, i) };

		next = next_safepoint(reader, i + 1);
		bounds.end = next < reader->records->len ? record_at(reader, next).at :
							   size_of(reader->code);
		loop.span = hotspot_loop_around(hotspot, reader->code->address, loop.poll.at, bounds);
		if (loop.span.start < loop.span.end)
			g_array_append_val(reader->loops, loop);
		bounds.start = loop.span.end;
	}
}

/* How many of their outer methods are the same. */
static unsigned int count_common(const struct reader *reader, struct record one, struct record other)
{
	const struct frame *mine = frames_of(reader, one), *theirs = frames_of(reader, other);
	unsigned int count = 0;

	while (count < MIN(one.count, other.count) &&
	       mine[count].function.name == theirs[count].function.name)
		count++;
	return count;
}

/* The code up to @end has the frames of @record, but where a loop says otherwise. */
static void advance(struct reader *reader, uint64_t end, struct record record)
{
	while (reader->reached < end) {
		const struct loop *loop = reader->next_loop < reader->loops->len ?
			&g_array_index(reader->loops, struct loop, reader->next_loop) : NULL;
		bool is_inside = loop && loop->span.start <= reader->reached;
		uint64_t edge = !loop ? end : is_inside ? loop->span.end : loop->span.start;
		struct record taken = record;

		if (is_inside && count_common(reader, record, loop->poll) < loop->poll.count)
			taken = loop->poll;
		reader->visit((uint32_t)reader->reached, frames_of(reader, taken), taken.count,
			      reader->data);
		reader->reached = MIN(edge, end);
		reader->next_loop += is_inside && edge <= end;
	}
}

void java_frames_read(const struct jit_code *code, struct jit_functions *functions,
		      struct hotspot *hotspot,
		      void (*visit)(uint32_t start, const struct frame *frames, unsigned int count,
				    void *data),
		      void *data)
{
	g_autoptr(GArray) frames = g_array_new(false, false, sizeof(struct frame));
	g_autoptr(GArray) records = g_array_new(false, false, sizeof(struct record));
	g_autoptr(GArray) loops = g_array_new(false, false, sizeof(struct loop));
	struct frame bare = jit_functions_frame(functions, code->function, NULL, 0);
	struct record own = { .count = 1 }, last = own;
	struct reader reader = {
		.code = code, .functions = functions, .frames = frames, .records = records,
		.has_lines = hotspot_flags(hotspot)->describes_all_code, .loops = loops,
		.visit = visit, .data = data,
	};

	g_array_append_val(frames, bare);
	hotspot_scopes(hotspot, code->address, add_record, &reader);
	find_loops(&reader, hotspot);
	for (unsigned int i = 0; i < records->len; i++) {
		struct record record = record_at(&reader, i);

		/* Between two safepoints is what they have in common. A caller goes by its last byte. */
		if (!reader.has_lines) {
			last.count = count_common(&reader, last, record);
			advance(&reader, record.at - 1, last);
		}
		advance(&reader, record.at, record);
		last = record;
	}
	advance(&reader, size_of(code), own);
}
