// SPDX-License-Identifier: GPL-2.0
#include "symbols/jit/code_frames.h"

struct reader {
	struct jit_code *code;
	struct jit_functions *functions;
	bool is_exact;		/* a JVM describes all its code */
	uint32_t reached;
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

static struct jit_function *java_function(const struct reader *reader, const char *method)
{
	struct jit_function *function;
	struct jit_name name;

	jit_name_parse(&name, method, RUNTIME_JAVA);
	function = jit_functions_get(reader->functions, &name);
	jit_name_clear(&name);
	return function;
}

static void add_scope(uint32_t end, const GArray *frames, void *data)
{
	struct reader *reader = data;
	struct jit_code *code = reader->code;

	/* Other code may have taken its place since the map was written. */
	if (end <= reader->reached || end > code->span.end - code->span.start ||
	    java_function(reader, g_array_index(frames, struct hotspot_frame, 0).method) !=
		    code->function)
		return;
	if (reader->is_exact)
		begin_stretch(code, reader->reached);
	for (unsigned int i = 0; i < frames->len; i++) {
		const struct hotspot_frame *frame = &g_array_index(frames, struct hotspot_frame, i);
		struct jit_function *function = i ? java_function(reader, frame->method) :
						    code->function;

		if (function && reader->is_exact)
			add_frame(reader, function, jit_functions_keep(reader->functions, frame->file),
				  frame->line, i);
		else if (function && function != code->function)
			function->is_hidden = true;
	}
	reader->reached = end;
}

static void add_bare_stretch(const struct reader *reader, uint32_t start)
{
	begin_stretch(reader->code, start);
	add_frame(reader, reader->code->function, NULL, 0, false);
}

void code_frames_read(struct jit_code *code, struct jit_functions *functions,
		      struct hotspot *hotspot, struct script_calls *calls)
{
	struct reader reader = {
		.code = code,
		.functions = functions,
		.is_exact = hotspot && hotspot_flags(hotspot)->describes_all_code,
		.calls = calls,
	};

	code->stretches = g_array_new(false, false, sizeof(struct jit_stretch));
	code->frames = g_array_new(false, false, sizeof(struct frame));
	add_bare_stretch(&reader, 0);
	if (code->lines)
		add_lines(&reader, code->lines);
	if (code->lines || !hotspot)
		return;
	hotspot_scopes(hotspot, code->address, add_scope, &reader);
	if (reader.is_exact)
		add_bare_stretch(&reader, reader.reached);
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
