// SPDX-License-Identifier: GPL-2.0
#include "symbols/jit/generated.h"

#include <coz_abi.h>

#include "symbols/intern.h"
#include "symbols/jit/code_frames.h"

/* Of all the code that is there at one time. */
#define MAX_LINES (1 << 23)

struct source {
	struct generated *generated;
	struct code_table *table;
};

struct generated {
	uint32_t id;
	enum runtime runtime;
	struct hotspot *hotspot;
	struct script_calls *calls;
	struct binary_table *arrivals;
	struct jit_functions *functions;
	struct source sources[JIT_DUMP + 1];
	GHashTable *read;
	unsigned int edition;
	uint64_t version;
	uint64_t nr_lines;
	bool is_full;
};

static void forget_frames(struct generated *generated, struct jit_code *code)
{
	if (!g_hash_table_remove(generated->read, code))
		return;
	for (unsigned int i = 0; i < code->arrivals->len; i++)
		binary_table_leave(generated->arrivals, code->arrivals->pdata[i]);
	g_clear_pointer(&code->arrivals, g_ptr_array_unref);
	g_clear_pointer(&code->stretches, g_array_unref);
	g_clear_pointer(&code->frames, g_array_unref);
}

static void drop_code(struct jit_code *code, void *data)
{
	struct generated *generated = data;

	forget_frames(generated, code);
	generated->nr_lines -= code->lines ? code->lines->len : 0;
	g_clear_pointer(&code->lines, g_array_unref);
	g_free(code);
}

struct generated *generated_new(uint32_t id, struct scope *scope, struct binary_table *arrivals)
{
	struct generated *generated = g_new0(struct generated, 1);

	generated->id = id;
	generated->arrivals = arrivals;
	generated->functions = jit_functions_new(scope);
	generated->read = g_hash_table_new(NULL, NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(generated->sources); i++)
		generated->sources[i] =
			(struct source){ generated, code_table_new(drop_code, generated) };
	return generated;
}

void generated_free(struct generated *generated)
{
	for (size_t i = 0; i < G_N_ELEMENTS(generated->sources); i++)
		code_table_free(generated->sources[i].table);
	g_hash_table_unref(generated->read);
	script_calls_free(generated->calls);
	jit_functions_free(generated->functions);
	hotspot_free(generated->hotspot);
	g_free(generated);
}

uint32_t generated_id(const struct generated *generated)
{
	return generated->id;
}

void generated_set_runtime(struct generated *generated, enum runtime runtime)
{
	generated->runtime = runtime;
}

void generated_set_hotspot(struct generated *generated, struct hotspot *hotspot)
{
	generated->hotspot = hotspot;
}

void generated_set_script_reader(struct generated *generated, struct script_reader reader)
{
	generated->calls = script_calls_new(generated->functions, reader);
}

struct hotspot *generated_hotspot(const struct generated *generated)
{
	return generated->hotspot;
}

static bool place_code(struct jit_code *code, uint64_t address, uint64_t size)
{
	code->address = address;
	code->span = (struct span){ COZ_SPACE_OFFSET(address), COZ_SPACE_OFFSET(address) + size };
	return size && size <= JIT_MAX_SIZE && code->span.end <= COZ_MAX_OFFSET;
}

static bool is_same_code(const struct jit_code *a, const struct jit_code *b)
{
	return a && b && a->address == b->address && a->span.end == b->span.end &&
	       a->function == b->function && a->tier == b->tier;
}

static void load_code(const struct jit_load *load, void *data)
{
	struct generated *generated = ((struct source *)data)->generated;
	struct code_table *table = ((struct source *)data)->table;
	struct jit_code model = { .edition = generated->edition }, *code;
	struct jit_name name;

	if (!place_code(&model, load->address, load->size))
		return;
	jit_name_parse(&name, load->name, generated->runtime);
	model.function = jit_functions_get(generated->functions, &name);
	model.tier = name.tier;
	jit_name_clear(&name);
	generated->is_full |= !model.function;
	if (!model.function)
		return;
	code = code_table_find(table, model.span.start);
	if (is_same_code(code, &model) && !code->lines && !load->nr_lines) {
		code->edition = model.edition;
		return;
	}
	code = g_memdup2(&model, sizeof(model));
	if (generated->nr_lines + load->nr_lines <= MAX_LINES)
		code_frames_take_lines(code, load, generated->functions);
	generated->nr_lines += code->lines ? code->lines->len : 0;
	generated->is_full |= !code_table_add(table, code);
	generated->version++;
}

static void move_code(uint64_t from, uint64_t to, void *data)
{
	struct generated *generated = ((struct source *)data)->generated;
	struct code_table *table = ((struct source *)data)->table;
	struct jit_code *code = code_table_find(table, COZ_SPACE_OFFSET(from));

	if (!code || code->address != from)
		return;
	code_table_take(table, code);
	forget_frames(generated, code);
	if (place_code(code, to, code->span.end - code->span.start))
		code_table_add(table, code);
	else
		drop_code(code, generated);
	generated->version++;
}

struct jit_sink generated_sink(struct generated *generated, enum jit_source source)
{
	return (struct jit_sink){ load_code, move_code, &generated->sources[source] };
}

void generated_end_edition(struct generated *generated)
{
	struct code_table *table = generated_table(generated, JIT_PERF_MAP);
	struct jit_code *code, *next = code_table_next(table, 0);

	while ((code = next)) {
		next = code_table_next(table, code->span.end);
		if (code->edition == generated->edition)
			continue;
		code_table_take(table, code);
		drop_code(code, generated);
	}
	generated->edition++;
}

uint64_t generated_version(const struct generated *generated)
{
	return generated->version;
}

bool generated_is_full(const struct generated *generated)
{
	return generated->is_full;
}

struct code_table *generated_table(const struct generated *generated, enum jit_source source)
{
	return generated->sources[source].table;
}

struct jit_functions *generated_functions(const struct generated *generated)
{
	return generated->functions;
}

/* A dump has lines, but V8 writes it through a buffer, so its map knows of new code sooner. */
static struct jit_code *code_at(const struct generated *generated, uint64_t offset)
{
	struct jit_code *listed = code_table_find(generated_table(generated, JIT_PERF_MAP), offset);
	struct jit_code *dumped = code_table_find(generated_table(generated, JIT_DUMP), offset);

	return !listed || is_same_code(listed, dumped) ? dumped : listed;
}

bool generated_has(const struct generated *generated, uint64_t offset)
{
	return code_at(generated, offset);
}

static void note_arrival(struct generated *generated, struct jit_code *code, GHashTable *seen,
			 const struct target *target)
{
	if (g_hash_table_contains(seen, target))
		return;
	g_hash_table_add(seen, g_memdup2(target, sizeof(*target)));
	g_ptr_array_add(code->arrivals, (void *)binary_table_join(generated->arrivals, target));
}

/* A selector has only the code that was read. So an experiment must learn of any that is new. */
static void read_code(struct generated *generated, struct jit_code *code)
{
	g_autoptr(GHashTable) seen = NULL;

	if (!g_hash_table_add(generated->read, code))
		return;
	seen = g_hash_table_new_full(target_hash, target_equal, g_free, NULL);
	code_frames_read(code, generated->functions, generated->hotspot, generated->calls);
	code->arrivals = g_ptr_array_new();
	for (unsigned int i = 0; i < code->frames->len; i++) {
		const struct frame *frame = &g_array_index(code->frames, struct frame, i);

		note_arrival(generated, code, seen, &frame->function);
		if (frame->flags & FRAME_LINE_IN_SCOPE) {
			struct target line = frame_line(frame);

			note_arrival(generated, code, seen, &line);
		}
	}
}

uint64_t generated_frames(struct generated *generated, uint64_t offset, GArray *frames)
{
	struct jit_code *code = code_at(generated, offset);
	const struct frame *first, *end;
	unsigned int low = 0, high;
	struct span span;

	if (!code)
		return offset + 1;
	read_code(generated, code);
	for (high = code->stretches->len; high - low > 1;) {
		unsigned int middle = (low + high) / 2;

		if (code_frames_stretch(code, middle, &first, &end).start <= offset)
			low = middle;
		else
			high = middle;
	}
	span = code_frames_stretch(code, low, &first, &end);
	g_array_append_vals(frames, first, (unsigned int)(end - first));
	return span.end;
}

void generated_read_all(struct generated *generated, const struct jit_function *also)
{
	struct jit_code *code;

	for (enum jit_source source = 0; source <= JIT_DUMP; source++) {
		code_table_for_each(code, generated_table(generated, source)) {
			if (code == code_at(generated, code->span.start) &&
			    (code->function == also ||
			     jit_functions_frame(generated->functions, code->function, NULL, 0).flags))
				read_code(generated, code);
		}
	}
}

GHashTable *generated_read_codes(const struct generated *generated)
{
	return generated->read;
}

/* The strings of @target are interned, as those of the frames are. */
static bool frame_is(const struct frame *frame, const struct target *target)
{
	if (!target)
		return frame->flags & FRAME_IN_SCOPE;
	if (target->kind == TARGET_FILES)
		return target_matches_source(target->name, frame->file ?: frame->function.object);
	if (target->object && target->object != frame->function.object)
		return false;
	return target->kind == TARGET_LINE ? frame->file == target->name && frame->line == target->line :
					     frame->function.name == target->name;
}

static void add_spans(const struct jit_code *code, const struct target *target, GArray *spans)
{
	for (unsigned int i = 0; i < code->stretches->len; i++) {
		const struct frame *frame, *end;
		struct span span = code_frames_stretch(code, i, &frame, &end);

		while (frame < end && !frame_is(frame, target))
			frame++;
		if (frame < end)
			spans_add(spans, span);
	}
}

void generated_spans(struct generated *generated, const struct target *target, GArray *spans)
{
	struct target interned;
	GHashTableIter iterator;
	void *code;

	if (target && target->kind != TARGET_FILES) {
		interned = (struct target){ target->kind, target->line, intern_find(target->name),
					    target->object ? intern_find(target->object) : NULL, NULL,
					    NULL };
		if (target->kind > TARGET_FUNCTION || !interned.name ||
		    (target->object && !interned.object))
			return;
		target = &interned;
	}
	g_hash_table_iter_init(&iterator, generated->read);
	while (g_hash_table_iter_next(&iterator, &code, NULL)) {
		if (code == code_at(generated, ((struct jit_code *)code)->span.start))
			add_spans(code, target, spans);
	}
}
