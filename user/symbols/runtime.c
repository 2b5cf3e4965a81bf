// SPDX-License-Identifier: GPL-2.0
#include "symbols/runtime.h"

#include <fnmatch.h>
#include <gelf.h>
#include <string.h>

#define COLLECTOR	":garbage-collector"
#define COMPILER	":compiler"

/* Extensions import what a runtime defines, so only a launcher is told by an import. */
static const struct {
	const char *name;
	bool is_defined;
	enum runtime runtime;
} signs[] = {
	{ "gHotSpotVMStructs", true, RUNTIME_JAVA },
	{ "JLI_Launch", false, RUNTIME_JAVA },
	{ "node_module_register", true, RUNTIME_NODE },
	{ "_ZN4node5StartEiPPc", false, RUNTIME_NODE },
	{ "_PyEval_EvalFrameDefault", true, RUNTIME_PYTHON },
	{ "Py_BytesMain", false, RUNTIME_PYTHON },
};

/* Patterns for mangled names. All such work is beneath one of them, and no idle sleep is. */
static const struct {
	enum runtime runtime;
	const char *label;
	const char *const *patterns;
} roots[] = {
	{ RUNTIME_GO, "go" COLLECTOR, (const char *const[]){
		"runtime.gcBgMarkWorker*", "runtime.gcAssistAlloc*", "runtime.gcStart*",
		"runtime.gcMarkDone*", "runtime.gcMarkTermination*", "runtime.gcDrain*",
		"runtime.bgsweep", "runtime.bgscavenge", "runtime.sweepone",
		"runtime.(\\*sweepLocked).sweep", "runtime.wbBufFlush*", "runtime.gcWriteBarrier*",
		NULL } },
	{ RUNTIME_JAVA, "java" COLLECTOR, (const char *const[]){
		"_ZN10GangWorker3runEv", "_ZN10GangWorker4loopEv", "_ZN12WorkerThread3runEv",
		"_ZN22G1ConcurrentMarkThread11run_serviceEv", "_ZN15G1ServiceThread8run_taskE*",
		"_ZN24G1ConcurrentRefineThread11run_serviceEv", "_ZN7ZDriver11run_serviceEv",
		"_ZN23ShenandoahControlThread*service_*cycleE*",
		"_ZN*VM_*Collect*4doitEv", "_ZN*VM_G1Pause*4doitEv",
		"_ZN*VM_ParallelGC*4doitEv", "_ZN*VM_Shenandoah*4doitEv", "_ZN*VM_ZOperation4doitEv",
		NULL } },
	{ RUNTIME_JAVA, "java" COMPILER, (const char *const[]){
		"_ZN13CompileBroker25invoke_compiler_on_method*", NULL } },
	{ RUNTIME_NODE, "node" COLLECTOR, (const char *const[]){
		"_ZN2v88internal4Heap14CollectGarbageE*", "_ZN2v88internal18IncrementalMarking4StepE*",
		"_ZN2v88internal18ScavengerCollector7JobTask3RunE*",
		"_ZN2v88internal17ConcurrentMarking*JobTask*3RunE*",
		"_ZN2v88internal7Sweeper*SweeperJob3RunE*", "_ZN2v88internal17PageEvacuationJob3RunE*",
		"_ZN2v88internal19PointersUpdatingJob3RunE*",
		"_ZN2v88internal25YoungGenerationMarkingJob3RunE*", NULL } },
	{ RUNTIME_NODE, "node" COMPILER, (const char *const[]){
		"_ZN2v88internal8Compiler7CompileE*", "_ZN2v88internal8Compiler16CompileOptimizedE*",
		"_ZN2v88internal8Compiler19CompileOptimizedOSRE*",
		"_ZN2v88internal8Compiler*CompileSharedWithBaselineE*",
		"_ZN2v88internal8Compiler15CompileBaselineE*",
		"_ZN2v88internal8Compiler30FinalizeTurbofanCompilationJobE*",
		"_ZN2v88internal23OptimizedCompilationJob10ExecuteJobE*", NULL } },
	{ RUNTIME_PYTHON, "python" COLLECTOR, (const char *const[]){
		"gc_collect_main", "_PyGC_Collect", NULL } },
	{ RUNTIME_PYTHON, "python" COMPILER, (const char *const[]){
		"_PyAST_Compile", "_PyPegen_run_parser", NULL } },
};

/* Calls @stops with each dynamic symbol, until it returns true. */
static bool search_symbols(const struct object *object,
			   bool (*stops)(const char *name, const GElf_Sym *symbol, void *data),
			   void *data)
{
	Elf *elf = object_elf(object);
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	GElf_Sym symbol;

	while (elf && (section = elf_nextscn(elf, section))) {
		Elf_Data *table;

		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM)
			continue;
		table = elf_getdata(section, NULL);
		for (int i = 0; gelf_getsym(table, i, &symbol); i++) {
			const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);

			if (name && stops(name, &symbol, data))
				return true;
		}
	}
	return false;
}

static bool is_sign(const char *name, const GElf_Sym *symbol, void *runtime)
{
	for (size_t i = 0; i < G_N_ELEMENTS(signs); i++) {
		if (signs[i].is_defined == (symbol->st_shndx != SHN_UNDEF) &&
		    name[0] == signs[i].name[0] && g_str_equal(name, signs[i].name)) {
			*(enum runtime *)runtime = signs[i].runtime;
			return true;
		}
	}
	return false;
}

enum runtime runtime_of(const struct object *object)
{
	enum runtime runtime = RUNTIME_NONE;

	if (object_elf(object) && elf_file_section(object_elf(object), ".go.buildinfo"))
		return RUNTIME_GO;
	search_symbols(object, is_sign, &runtime);
	return runtime;
}

struct export {
	const char *name;
	uint64_t address;
};

static bool is_export(const char *name, const GElf_Sym *symbol, void *data)
{
	struct export *export = data;

	export->address = symbol->st_value;
	return symbol->st_shndx != SHN_UNDEF && g_str_equal(name, export->name);
}

uint64_t runtime_export(const struct object *object, const char *name)
{
	struct export export = { name, 0 };

	return search_symbols(object, is_export, &export) ? export.address : 0;
}

/* A runtime has up to 100,000 names, so most must be passed over quickly. */
static bool matches_any(const char *const *patterns, const char *name)
{
	for (; *patterns; patterns++) {
		const char *pattern = *patterns, *rest = name;

		while (*pattern && *pattern == *rest && *pattern != '*') {
			pattern++;
			rest++;
		}
		if (*pattern == '*' && g_str_has_prefix(pattern + 1, "VM_") && !strstr(rest, "VM_"))
			continue;
		if ((!*pattern || *pattern == '*' || *pattern == '\\') && !fnmatch(pattern, rest, 0))
			return true;
	}
	return false;
}

GArray *runtime_parts(enum runtime runtime, const struct function_index *functions)
{
	GArray *parts = g_array_new(false, false, sizeof(struct runtime_part));
	uint64_t covered = 0;

	for (unsigned int i = 0; runtime && i < functions->symbols->len; i++) {
		const struct function *symbol = &g_array_index(functions->symbols, struct function, i);

		for (size_t j = 0; j < G_N_ELEMENTS(roots) && symbol->offset >= covered; j++) {
			struct runtime_part part = {
				{ symbol->offset, symbol->offset + symbol->size }, roots[j].label
			};

			if (roots[j].runtime != runtime || !symbol->size ||
			    !matches_any(roots[j].patterns, symbol->name))
				continue;
			g_array_append_val(parts, part);
			covered = part.span.end;
		}
	}
	return parts;
}

bool runtime_may_be_part(const char *spec)
{
	return g_str_has_suffix(spec, &COLLECTOR[1]) || g_str_has_suffix(spec, &COMPILER[1]);
}

const char *runtime_part_named(const GArray *parts, const char *spec)
{
	for (unsigned int i = 0; i < parts->len; i++) {
		const char *label = g_array_index(parts, struct runtime_part, i).label;

		if (g_str_equal(spec, label) || g_str_equal(spec, strchr(label, ':') + 1))
			return label;
	}
	return NULL;
}
