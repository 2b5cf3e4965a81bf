// SPDX-License-Identifier: GPL-2.0
#include "symbols/jit/code_frames.h"

#include "symbols/jit/java_frames.h"

struct reader {
	struct jit_code *code;
	struct jit_functions *functions;
	struct script_calls *calls;
	GHashTable *scripts;	/* that its lines are in */
	GHashTable *chains;	/* struct chain, by the function that was inlined */
};

struct chain {
	unsigned int length;
	struct script_call calls[SCRIPT_MAX_DEPTH];
};

static void learn_extent(struct jit_function *function, enum jit_tier tier, const GArray *lines)
{
	uint64_t last = 0;

	for (unsigned int i = 0; i < lines->len; i++) {
		const struct jit_line *line = &g_array_index(lines, struct jit_line, i);

		if (line->file == function->target.object)
			last = MAX(last, JIT_POSITION(line->line, line->column));
	}
	/* Optimised code may have the lines of later functions, so it gives only a bound. */
	if (tier == TIER_V8_BASELINE)
		function->last = last;
	else if (!function->has_exact_last)
		function->last = MAX(function->last, last);
	function->has_exact_last |= tier == TIER_V8_BASELINE;
}

void code_frames_take_lines(struct jit_code *code, const struct jit_load *load,
			    struct jit_functions *functions)
{
	uint64_t origin = load->address + (code->tier == TIER_OTHER ? 0 : JIT_V8_LINE_BIAS);
	uint64_t reached = 0;
	g_autoptr(GArray) lines = g_array_new(false, false, sizeof(struct jit_line));
	const char *file = NULL;

	for (size_t i = 0; i < load->nr_lines; i++) {
		struct jit_line line = load->lines[i];

		if (code->tier == TIER_V8_BASELINE)
			file = code->function->target.object;
		else if (!i || line.file != load->lines[i - 1].file)
			file = jit_functions_file(functions, line.file, line.file_length);
		line.address -= origin;
		line.file = file;
		if (line.address < reached || line.address > load->size)
			return;
		reached = line.address;
		g_array_append_val(lines, line);
	}
	if (lines->len && code->tier >= TIER_V8_BASELINE)
		learn_extent(code->function, code->tier, lines);
	if (lines->len && (code->tier == TIER_OTHER || code->tier == TIER_V8_OPTIMISED))
		code->lines = g_steal_pointer(&lines);
}

/* A stretch that would be empty gives way to it. */
static void begin_stretch(struct jit_code *code, uint32_t start)
{
	struct jit_stretch stretch = { start, code->frames->len };
	unsigned int count = code->stretches->len;

	if (count && g_array_index(code->stretches, struct jit_stretch, count - 1).start == start)
		g_array_set_size(code->frames, g_array_index(code->stretches, struct jit_stretch,
							     count - 1).first_frame);
	else
		g_array_append_val(code->stretches, stretch);
}

static void add_frame(const struct reader *reader, const struct jit_function *function,
		      const char *file, unsigned int line, bool is_inlined)
{
	struct frame frame = jit_functions_frame(reader->functions, function, file, line);

	frame.flags |= is_inlined ? FRAME_INLINED : 0;
	g_array_append_val(reader->code->frames, frame);
}

static void add_callers(const struct reader *reader, const struct jit_function *inlined)
{
	struct chain *chain = g_hash_table_lookup(reader->chains, inlined);

	if (!chain) {
		chain = g_new0(struct chain, 1);
		if (inlined && reader->calls)
			chain->length = script_calls_between(reader->calls, reader->code->function,
							     inlined, reader->scripts, chain->calls);
		g_hash_table_insert(reader->chains, (void *)inlined, chain);
	}
	if (!chain->length)
		add_frame(reader, reader->code->function, NULL, 0, false);
	for (unsigned int i = 0; i < chain->length; i++)
		add_frame(reader, chain->calls[i].caller, chain->calls[i].caller->target.object,
			  chain->calls[i].line, i);
}

static void add_line(const struct reader *reader, const struct jit_line *line)
{
	struct jit_code *code = reader->code;
	const struct jit_function *owner = code->function;

	if (code->tier == TIER_V8_OPTIMISED)
		owner = jit_functions_at(reader->functions, line->file,
					 JIT_POSITION(line->line, line->column));
	begin_stretch(code, (uint32_t)line->address);
	if (owner != code->function)
		add_callers(reader, owner);
	if (owner)
		add_frame(reader, owner, line->file, line->line, owner != code->function);
}

static void add_lines(struct reader *reader, const GArray *lines)
{
	g_autoptr(GHashTable) chains = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autoptr(GHashTable) scripts = g_hash_table_new(NULL, NULL);

	reader->chains = chains;
	reader->scripts = scripts;
	for (unsigned int i = 0; i < lines->len; i++) {
		if (g_array_index(lines, struct jit_line, i).file)
			g_hash_table_add(scripts, (void *)g_array_index(lines, struct jit_line, i).file);
	}
	for (unsigned int i = 0; i < lines->len; i++)
		add_line(reader, &g_array_index(lines, struct jit_line, i));
}

static void add_java_stretch(uint32_t start, const struct frame *frames, unsigned int count, void *data)
{
	struct jit_code *code = data;

	begin_stretch(code, start);
	g_array_append_vals(code->frames, frames, count);
}

void code_frames_read(struct jit_code *code, struct jit_functions *functions,
		      struct hotspot *hotspot, struct script_calls *calls)
{
	struct reader reader = { .code = code, .functions = functions, .calls = calls };

	code->stretches = g_array_new(false, false, sizeof(struct jit_stretch));
	code->frames = g_array_new(false, false, sizeof(struct frame));
	begin_stretch(code, 0);
	add_frame(&reader, code->function, NULL, 0, false);
	if (code->lines)
		add_lines(&reader, code->lines);
	else if (hotspot)
		java_frames_read(code, functions, hotspot, add_java_stretch, code);
}

struct span code_frames_stretch(const struct jit_code *code, unsigned int index,
				const struct frame **first, const struct frame **end)
{
	const struct jit_stretch *stretch = &g_array_index(code->stretches, struct jit_stretch, index);
	const struct frame *frames = (void *)code->frames->data;
	bool is_last = index + 1 == code->stretches->len;

	*first = frames + stretch->first_frame;
	*end = frames + (is_last ? code->frames->len : stretch[1].first_frame);
	return (struct span){ code->span.start + stretch->start,
			      is_last ? code->span.end : code->span.start + stretch[1].start };
}
