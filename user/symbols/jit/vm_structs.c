// SPDX-License-Identifier: GPL-2.0
#include "symbols/jit/vm_structs.h"

#include <glib.h>
#include <string.h>
#include <unistd.h>

#define MAX_ENTRIES	4096
#define MAX_ENTRY_BYTES	128
#define MAX_STRING	64

struct vm_structs {
	int fd;
	GHashTable *values;	/* by name */
};

/* One of the exported arrays: where it is, and where its entries have each of their members. */
struct table {
	uint64_t address, stride;
	uint64_t type_name, field_name, is_static, offset, static_address;
};

bool vm_read(const struct vm_structs *vm, uint64_t address, void *to, size_t size)
{
	return address && address <= INT64_MAX &&
	       pread(vm->fd, to, size, (off_t)address) == (ssize_t)size;
}

uint64_t vm_number(const struct vm_structs *vm, uint64_t address, size_t size)
{
	uint64_t number = 0;

	return vm_read(vm, address, &number, MIN(size, sizeof(number))) ? number : 0;
}

char *vm_string(const struct vm_structs *vm, uint64_t address)
{
	char text[MAX_STRING];
	ssize_t size = address && address <= INT64_MAX ?
		       pread(vm->fd, text, sizeof(text), (off_t)address) : 0;

	return size > 0 ? g_strndup(text, (size_t)size) : g_strdup("");
}

static uint64_t member(const uint8_t *entry, uint64_t offset)
{
	uint64_t value = 0;

	if (offset <= MAX_ENTRY_BYTES - sizeof(value))
		memcpy(&value, entry + offset, sizeof(value));
	return value;
}

static void read_table(struct vm_structs *vm, const struct table *table, bool has_fields)
{
	uint8_t entry[MAX_ENTRY_BYTES] = { 0 };

	for (uint64_t i = 0; i < MAX_ENTRIES && table->stride && table->stride <= sizeof(entry); i++) {
		g_autofree char *type = NULL, *field = NULL;
		bool is_static;

		if (!vm_read(vm, table->address + i * table->stride, entry, table->stride) ||
		    !member(entry, table->type_name))
			break;
		type = vm_string(vm, member(entry, table->type_name));
		field = has_fields ? vm_string(vm, member(entry, table->field_name)) : NULL;
		is_static = has_fields && (uint32_t)member(entry, table->is_static);
		g_hash_table_insert(vm->values, g_strjoin("::", type, field, NULL),
				    GSIZE_TO_POINTER(member(entry, is_static ? table->static_address :
									       table->offset)));
	}
}

struct vm_structs *vm_structs_new(int memory_fd, uint64_t (*export)(const char *name, void *data),
				  void *data)
{
	struct vm_structs *vm = g_new(struct vm_structs, 1);

	*vm = (struct vm_structs){ memory_fd,
				   g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) };
#define EXPORTED(name) vm_number(vm, export("gHotSpotVM" name, data), sizeof(uint64_t))
	read_table(vm, &(struct table){
		.address = EXPORTED("Structs"),
		.stride = EXPORTED("StructEntryArrayStride"),
		.type_name = EXPORTED("StructEntryTypeNameOffset"),
		.field_name = EXPORTED("StructEntryFieldNameOffset"),
		.is_static = EXPORTED("StructEntryIsStaticOffset"),
		.offset = EXPORTED("StructEntryOffsetOffset"),
		.static_address = EXPORTED("StructEntryAddressOffset"),
	}, true);
	read_table(vm, &(struct table){
		.address = EXPORTED("Types"),
		.stride = EXPORTED("TypeEntryArrayStride"),
		.type_name = EXPORTED("TypeEntryTypeNameOffset"),
		.offset = EXPORTED("TypeEntrySizeOffset"),
	}, false);
#undef EXPORTED
	if (!g_hash_table_size(vm->values))
		g_clear_pointer(&vm, vm_structs_free);
	return vm;
}

void vm_structs_free(struct vm_structs *vm)
{
	if (!vm)
		return;
	g_hash_table_unref(vm->values);
	g_free(vm);
}

int64_t vm_structs_find(const struct vm_structs *vm, const char *name)
{
	void *value;

	return g_hash_table_lookup_extended(vm->values, name, NULL, &value) ?
	       (int64_t)GPOINTER_TO_SIZE(value) : -1;
}
