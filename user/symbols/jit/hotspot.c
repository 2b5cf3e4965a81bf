// SPDX-License-Identifier: GPL-2.0
#include "symbols/jit/hotspot.h"

#include <string.h>

#include "symbols/jit/sink.h"

/* Each release encodes its records differently, and only this one's have been checked. */
#define UNDERSTOOD_VERSION	17
#define FIRST_VERSION_WITH_MAP	16

#define WORD			8
#define PAGE			4096
#define BLOB_SEARCH_BYTES	(256 << 10)
#define MAX_FLAGS		4096
#define MAX_DEBUG_BYTES		(4 << 20)	/* of one compiled method */
#define MAX_INLINING		64
#define MAX_LINE_TABLE		16384
#define HAS_LINE_TABLE		1		/* in a ConstMethod's flags */

enum field {
	BLOB_SIZE, BLOB_HEADER, BLOB_NAME, BLOB_CODE, BLOB_FRAME_WORDS, BLOB_PROLOGUE, SCOPES,
	METADATA_AT, PCS_AT, PCS_END_AT, PC_SIZE, PC_OFFSET, PC_SCOPE, METHOD_CONST, CONST_SIZE,
	CONST_POOL, CONST_NAME, CONST_CODE_SIZE, CONST_FLAGS, POOL_SIZE, POOL_HOLDER, POOL_SOURCE,
	CLASS_NAME, SYMBOL_LENGTH, SYMBOL_BODY, NR_FIELDS
};

static const char *const field_names[NR_FIELDS] = {
	"CodeBlob::_size", "CodeBlob::_header_size",
	"CodeBlob::_name", "CodeBlob::_code_begin", "CodeBlob::_frame_size",
	"CodeBlob::_frame_complete_offset", "CompiledMethod::_scopes_data_begin",
	"nmethod::_metadata_offset", "nmethod::_scopes_pcs_offset", "nmethod::_dependencies_offset",
	"PcDesc", "PcDesc::_pc_offset", "PcDesc::_scope_decode_offset", "Method::_constMethod",
	"ConstMethod", "ConstMethod::_constants", "ConstMethod::_name_index",
	"ConstMethod::_code_size", "ConstMethod::_flags", "ConstantPool", "ConstantPool::_pool_holder",
	"ConstantPool::_source_file_name_index", "Klass::_name", "Symbol::_length", "Symbol::_body",
};

struct method {
	char *name;
	char *file;
	uint8_t *line_table;
	size_t line_table_size;
};

struct hotspot {
	struct vm_structs *vm;
	struct hotspot_flags flags;
	uint64_t at[NR_FIELDS];
	GHashTable *methods;	/* of the last code that was read: struct method, by its index there */
};

struct stream {
	const uint8_t *bytes;
	size_t size;
	size_t next;
};

static uint64_t field(const struct hotspot *hotspot, uint64_t base, enum field which, size_t size)
{
	return base ? vm_number(hotspot->vm, base + hotspot->at[which], size) : 0;
}

static uint64_t static_field(const struct vm_structs *vm, const char *name, size_t size)
{
	return vm_number(vm, (uint64_t)vm_structs_find(vm, name), size);
}

static void read_flags(const struct vm_structs *vm, struct hotspot_flags *flags)
{
	uint64_t flag = static_field(vm, "JVMFlag::flags", WORD);
	uint64_t count = MIN(static_field(vm, "JVMFlag::numFlags", WORD), MAX_FLAGS);
	uint64_t name_at = (uint64_t)vm_structs_find(vm, "JVMFlag::_name");
	uint64_t value_at = (uint64_t)vm_structs_find(vm, "JVMFlag::_addr");
	uint64_t size = (uint64_t)vm_structs_find(vm, "JVMFlag");
	uint64_t version = static_field(vm, "Abstract_VM_Version::_vm_major_version", 4);
	bool refuses = true;

	for (; count; count--, flag += size) {
		g_autofree char *name = vm_string(vm, vm_number(vm, flag + name_at, WORD));
		bool *value = g_str_equal(name, "DisableAttachMechanism") ? &refuses :
			      g_str_equal(name, "PreserveFramePointer") ? &flags->keeps_frame_pointers :
			      g_str_equal(name, "DebugNonSafepoints") ? &flags->describes_all_code : NULL;

		if (value)
			*value = vm_number(vm, vm_number(vm, flag + value_at, WORD), 1);
	}
	flags->can_attach = !refuses;
	flags->writes_map = version >= FIRST_VERSION_WITH_MAP;
	flags->is_understood = version == UNDERSTOOD_VERSION;
}

static void free_method(void *data)
{
	struct method *method = data;

	g_free(method->name);
	g_free(method->file);
	g_free(method->line_table);
	g_free(method);
}

struct hotspot *hotspot_new(struct vm_structs *vm)
{
	struct hotspot *hotspot = g_new0(struct hotspot, 1);

	hotspot->vm = vm;
	hotspot->methods = g_hash_table_new_full(NULL, NULL, NULL, free_method);
	read_flags(vm, &hotspot->flags);
	for (enum field i = 0; i < NR_FIELDS; i++) {
		hotspot->at[i] = (uint64_t)vm_structs_find(vm, field_names[i]);
		hotspot->flags.is_understood &= hotspot->at[i] < PAGE;
	}
	return hotspot;
}

void hotspot_free(struct hotspot *hotspot)
{
	if (!hotspot)
		return;
	g_hash_table_unref(hotspot->methods);
	vm_structs_free(hotspot->vm);
	g_free(hotspot);
}

const struct hotspot_flags *hotspot_flags(const struct hotspot *hotspot)
{
	return &hotspot->flags;
}

/* A block of the code heap has two words before its blob. Later fields may point to the code too. */
static bool is_blob_of(const struct hotspot *hotspot, uint64_t blob, uint64_t code)
{
	uint64_t header;

	if (blob % 64 != 2 * (uint64_t)WORD)
		return false;
	header = field(hotspot, blob, BLOB_HEADER, 4);
	return header > hotspot->at[BLOB_CODE] && header <= MIN(code - blob, PAGE) &&
	       field(hotspot, blob, BLOB_SIZE, 4) > code - blob;
}

/* The header lies some way before the code, and points to it. */
static uint64_t find_blob(const struct hotspot *hotspot, uint64_t code)
{
	uint64_t words[PAGE / WORD], end = code - code % WORD;

	while (hotspot->flags.is_understood && end > PAGE && code - end < BLOB_SEARCH_BYTES) {
		uint64_t start = (end - 1) / PAGE * PAGE;

		if (!vm_read(hotspot->vm, start, words, end - start))
			break;
		for (size_t i = (end - start) / WORD; i--;) {
			uint64_t blob = start + i * WORD - hotspot->at[BLOB_CODE];

			if (words[i] == code && is_blob_of(hotspot, blob, code))
				return blob;
		}
		end = start;
	}
	return 0;
}

bool hotspot_frame_size(struct hotspot *hotspot, uint64_t address, uint32_t *frame_bytes,
			uint32_t *prologue_bytes)
{
	uint64_t blob = find_blob(hotspot, address);
	int32_t words = (int32_t)field(hotspot, blob, BLOB_FRAME_WORDS, 4);
	int32_t prologue = (int32_t)field(hotspot, blob, BLOB_PROLOGUE, 4);

	if (words < 2 || words > UINT16_MAX)
		return false;
	*frame_bytes = (uint32_t)words * WORD;
	*prologue_bytes = (uint32_t)MAX(prologue, 0);
	return true;
}

static uint32_t next_byte(struct stream *stream)
{
	return stream->next < stream->size ? stream->bytes[stream->next++] : 0;
}

/* Up to five digits of base 64, of which all but the last are 192 or more. */
static uint32_t next_number(struct stream *stream)
{
	uint32_t sum = 0, digit = UINT8_MAX;

	for (unsigned int shift = 0; shift < 30 && digit >= 192; shift += 6) {
		digit = next_byte(stream);
		sum += digit << shift;
	}
	return sum;
}

/* Its lowest bit is its sign. */
static uint32_t next_signed(struct stream *stream)
{
	uint32_t number = next_number(stream);

	return (number >> 1) ^ -(number & 1);
}

/* The table has the steps from one bytecode index and line to the next, in no order. */
static unsigned int line_at(const struct method *method, uint32_t index)
{
	struct stream table = { method->line_table, method->line_table_size, 0 };
	uint32_t at = 0, line = 0, best_at = 0, best = 0, step;

	while ((step = next_byte(&table))) {
		at += step == UINT8_MAX ? next_signed(&table) : step >> 3;
		line += step == UINT8_MAX ? next_signed(&table) : step & 7;
		if (at <= index && (!best || at > best_at)) {
			best_at = at;
			best = line;
		}
	}
	return best;
}

static char *read_symbol(const struct hotspot *hotspot, uint64_t symbol)
{
	size_t length = MIN(field(hotspot, symbol, SYMBOL_LENGTH, 2), JIT_MAX_NAME);
	char text[JIT_MAX_NAME];

	if (!length || !vm_read(hotspot->vm, symbol + hotspot->at[SYMBOL_BODY], text, length))
		return NULL;
	return g_utf8_make_valid(text, (gssize)length);
}

static char *read_pool_symbol(const struct hotspot *hotspot, uint64_t pool, uint64_t index)
{
	uint64_t slot = pool + hotspot->at[POOL_SIZE] + index * WORD;

	return index ? read_symbol(hotspot, vm_number(hotspot->vm, slot, WORD)) : NULL;
}

/* Its size is not kept, so this reads on to the end of a page that can be read. */
static void read_line_table(const struct hotspot *hotspot, uint64_t address, struct method *method)
{
	size_t size = PAGE - address % PAGE;

	for (; size <= MAX_LINE_TABLE; size += PAGE) {
		size_t known = method->line_table_size;

		method->line_table = g_realloc(method->line_table, size);
		if (!vm_read(hotspot->vm, address + known, method->line_table + known, size - known))
			break;
		method->line_table_size = size;
		if (known && memchr(method->line_table + known, 0, size - known))
			break;
	}
}

static struct method *read_method(const struct hotspot *hotspot, uint64_t address)
{
	uint64_t body = field(hotspot, address, METHOD_CONST, WORD);
	uint64_t pool = field(hotspot, body, CONST_POOL, WORD);
	uint64_t holder = field(hotspot, pool, POOL_HOLDER, WORD);
	g_autofree char *class = read_symbol(hotspot, field(hotspot, holder, CLASS_NAME, WORD));
	g_autofree char *name = read_pool_symbol(hotspot, pool, field(hotspot, body, CONST_NAME, 2));
	g_autofree char *file = read_pool_symbol(hotspot, pool, field(hotspot, pool, POOL_SOURCE, 2));
	struct method *method = g_new0(struct method, 1);
	const char *slash;

	if (!class || !name)
		return method;
	slash = strrchr(class, '/');
	if (file)
		method->file = g_strdup_printf("%.*s%s", slash ? (int)(slash + 1 - class) : 0, class,
					       file);
	method->name = g_strjoin(".", g_strdelimit(class, "/", '.'), name, NULL);
	if (field(hotspot, body, CONST_FLAGS, 2) & HAS_LINE_TABLE)
		read_line_table(hotspot, body + hotspot->at[CONST_SIZE] +
					 field(hotspot, body, CONST_CODE_SIZE, 2), method);
	return method;
}

static const struct method *method_at(struct hotspot *hotspot, uint64_t metadata, uint32_t index)
{
	struct method *method = g_hash_table_lookup(hotspot->methods, GUINT_TO_POINTER(index));

	if (!method) {
		uint64_t slot = metadata + ((uint64_t)index - 1) * WORD;

		method = read_method(hotspot, index ? vm_number(hotspot->vm, slot, WORD) : 0);
		g_hash_table_insert(hotspot->methods, GUINT_TO_POINTER(index), method);
	}
	return method;
}

/*
 * A scope has its caller's offset, its method's index, one more than its bytecode's index, and the
 * offset of its locals, which only a safepoint has.
 */
static bool read_frames(struct hotspot *hotspot, uint64_t metadata, struct stream scopes,
			struct hotspot_scope *scope)
{
	GArray *frames = g_array_set_size(scope->frames, 0);

	scope->is_safepoint = !hotspot->flags.describes_all_code;
	while (scopes.next && frames->len < MAX_INLINING) {
		uint32_t caller = next_number(&scopes);
		const struct method *method = method_at(hotspot, metadata, next_number(&scopes));
		uint32_t after = next_number(&scopes);
		struct hotspot_frame frame = {
			method->name, method->file, line_at(method, after ? after - 1 : 0)
		};

		if (!method->name)
			return false;
		g_array_prepend_val(frames, frame);
		scope->is_safepoint |= next_number(&scopes) != 0;
		scopes.next = caller;
	}
	return frames->len && !scopes.next;
}

static uint32_t word_in(const uint8_t *bytes, uint64_t offset)
{
	uint32_t word;

	memcpy(&word, bytes + offset, sizeof(word));
	return word;
}

void hotspot_scopes(struct hotspot *hotspot, uint64_t address,
		    void (*visit)(const struct hotspot_scope *scope, void *data), void *data)
{
	uint64_t blob = find_blob(hotspot, address), start = field(hotspot, blob, SCOPES, WORD);
	uint64_t metadata = blob + field(hotspot, blob, METADATA_AT, 4);
	uint64_t pcs = blob + field(hotspot, blob, PCS_AT, 4) - start;
	uint64_t size = blob + field(hotspot, blob, PCS_END_AT, 4) - start;
	uint64_t stride = hotspot->at[PC_SIZE];
	g_autofree char *kind = vm_string(hotspot->vm, field(hotspot, blob, BLOB_NAME, WORD));
	g_autoptr(GArray) frames = g_array_new(false, false, sizeof(struct hotspot_frame));
	g_autofree uint8_t *bytes = NULL;

	if (!g_str_equal(kind, "nmethod") || size > MAX_DEBUG_BYTES || pcs >= size ||
	    MAX(hotspot->at[PC_OFFSET], hotspot->at[PC_SCOPE]) + sizeof(uint32_t) > stride)
		return;
	bytes = g_malloc(size);
	if (!vm_read(hotspot->vm, start, bytes, size))
		return;
	g_hash_table_remove_all(hotspot->methods);
	for (uint64_t at = pcs; at + stride <= size; at += stride) {
		struct stream scopes = { bytes, pcs, word_in(bytes, at + hotspot->at[PC_SCOPE]) };
		struct hotspot_scope scope = { word_in(bytes, at + hotspot->at[PC_OFFSET]), false, frames };

		if (read_frames(hotspot, metadata, scopes, &scope))
			visit(&scope, data);
	}
}

struct span hotspot_loop_around(const struct hotspot *hotspot, uint64_t address, uint64_t at,
				struct span bounds)
{
	return java_loop_around(hotspot->vm, address, at, bounds);
}
