// SPDX-License-Identifier: GPL-2.0
#include "symbols/kernel/kernel_symbols.h"

#include <errno.h>
#include <stdio.h>

#include "kernel/device.h"
#include "symbols/kernel/kallsyms.h"

#define KALLSYMS_PATH "/proc/kallsyms"

struct kernel_symbols {
	struct device *device;
	GStringChunk *texts;
	GHashTable *names;		/* by place; NULL for one that has none */
	struct kallsyms *kallsyms;	/* NULL until it is needed */
};

struct kernel_symbols *kernel_symbols_new(struct device *device)
{
	struct kernel_symbols *symbols = g_new0(struct kernel_symbols, 1);

	symbols->device = device;
	symbols->texts = g_string_chunk_new(BUFSIZ);
	symbols->names = g_hash_table_new(NULL, NULL);
	return symbols;
}

void kernel_symbols_free(struct kernel_symbols *symbols)
{
	if (!symbols)
		return;
	kallsyms_free(symbols->kallsyms);
	g_hash_table_unref(symbols->names);
	g_string_chunk_free(symbols->texts);
	g_free(symbols);
}

const char *kernel_symbols_name(struct kernel_symbols *symbols, uint64_t place)
{
	g_autofree char *symbol = NULL;
	void *name = NULL;

	if (g_hash_table_lookup_extended(symbols->names, GSIZE_TO_POINTER(place), NULL, &name))
		return name;
	symbol = device_kernel_symbol(symbols->device, place);
	if (symbol)
		name = g_string_chunk_insert_const(symbols->texts, kallsyms_drop_suffix(symbol));
	g_hash_table_insert(symbols->names, GSIZE_TO_POINTER(place), name);
	return name;
}

static struct kallsyms *read_kallsyms(GError **err)
{
	FILE *file = fopen(KALLSYMS_PATH, "re");
	struct kallsyms *kallsyms;

	if (!file) {
		error_set(err, ERROR_FAILED,
			  "can't read " KALLSYMS_PATH ": %s\n"
			  "Try all of the kernel, or a system call: kernel, syscall:NAME",
			  g_strerror(errno));
		return NULL;
	}
	kallsyms = kallsyms_read(file, err);
	fclose(file);
	return kallsyms;
}

bool kernel_symbols_find(struct kernel_symbols *symbols, const char *name, GArray *ranges,
			 GError **err)
{
	if (!symbols->kallsyms)
		symbols->kallsyms = read_kallsyms(err);
	return symbols->kallsyms && kallsyms_find(symbols->kallsyms, name, ranges, err);
}

const char *kernel_softirq_name(unsigned int vector)
{
	static const char *const names[] = {
		"HI", "TIMER", "NET_TX", "NET_RX", "BLOCK", "IRQ_POLL", "TASKLET", "SCHED",
		"HRTIMER", "RCU",
	};

	return vector < G_N_ELEMENTS(names) ? names[vector] : "UNKNOWN";
}
