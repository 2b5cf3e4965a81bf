// SPDX-License-Identifier: GPL-2.0
#include "objects/space.h"

#include <gelf.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "model/runtime_flags.h"
#include "objects/jvm_attach.h"
#include "symbols/jit/jit_rows.h"
#include "symbols/jit/jitdump.h"
#include "symbols/jit/perf_map.h"

/*
 * A JVM lists all its code each time. It is asked again once samples of new code, which take about
 * a millisecond each, come to a part of what that costs. Code that took the place of other code
 * shows no such sign, so it is also asked now and then.
 */
#define MISS_WORTH_NS		(8 * NS_PER_MS)
#define LEAST_REST_COSTS	4
#define LONGEST_REST_COSTS	100
#define USUAL_REST_NS		(10 * NS_PER_SECOND)

#define V8_DUMP_STREAM		"_ZN2v88internal18LinuxPerfJitLogger19perf_output_handle_E"
#define MAX_UNFLUSHED		(4 << 20)

/* The start of glibc's FILE. */
struct stream {
	uint16_t flags, magic;
	uint64_t reading[3];
	uint64_t write_base, write_next;
};

#define STREAM_MAGIC		0xfbad

struct jvm {
	struct jvm_attach attach;
	uint64_t asked_at;
	uint64_t cost_ns;
	uint64_t misses;	/* since then */
	bool made_map;		/* it was not there before we asked */
	char *fault;
};

struct space {
	struct generated *generated;
	struct jit_files files;
	struct perf_map map;
	struct jitdump dump;
	uint64_t dump_end;	/* with what was not flushed, at the last look */
	struct jvm jvm;
	struct sight_facts facts;
	struct sight sight;
	bool wants_log;		/* the user asked V8 for one */
	int memory_fd;
	uint64_t dump_stream_at;	/* the address of V8's pointer to that, or 0 */
	uint64_t rows_version;	/* of the code, when rows were last made */
};

struct space *space_new(pid_t pid, struct generated *generated)
{
	struct space *space = g_new0(struct space, 1);

	space->generated = generated;
	space->facts.files = &space->files;
	generated_set_script_reader(generated,
				    (struct script_reader){ jit_files_read_script, &space->files });
	space->memory_fd = procfs_open_memory(pid);
	if (jit_files_init(&space->files, pid) && space->memory_fd >= 0)
		return space;
	space_free(space, false);
	return NULL;
}

void space_free(struct space *space, bool tidies)
{
	tidies &= runtime_generates_code(space->facts.runtime);
	if (tidies || space->jvm.made_map)
		jit_files_delete_map(&space->files);
	if (tidies && space->facts.runtime == RUNTIME_NODE)
		jit_files_delete_dump(&space->files, !space->wants_log);
	jvm_attach_clear(&space->jvm.attach, &space->files);
	jit_files_close(&space->files);
	if (space->memory_fd >= 0)
		close(space->memory_fd);
	sight_clear(&space->sight);
	g_free(space->jvm.fault);
	g_free(space);
}

struct library {
	const struct object *object;
	uint64_t base;
	bool is_loaded;
};

static uint64_t export_of(const char *name, void *data)
{
	const struct library *library = data;
	uint64_t address = runtime_export(library->object, name);

	return address && library->is_loaded ? library->base + address : 0;
}

static struct library locate(const struct object *object, const GArray *regions)
{
	g_autofree char *name = g_path_get_basename(object_path(object));
	g_autofree char *ending = g_strconcat("/", name, NULL);
	GElf_Ehdr header;

	if (object_elf(object) && gelf_getehdr(object_elf(object), &header) && header.e_type == ET_EXEC)
		return (struct library){ object, 0, true };
	for (unsigned int i = 0; i < regions->len; i++) {
		const struct region *region = &g_array_index(regions, struct region, i);

		if (!region->offset && g_str_has_suffix(region->path, ending))
			return (struct library){ object, region->start, true };
	}
	return (struct library){ object, 0, false };
}

static void find_hotspot(struct space *space, struct library library)
{
	struct vm_structs *vm;

	/* Until it has started, its flags are not yet the user's. */
	if (!export_of("gHotSpotVMStructs", &library) ||
	    !procfs_has_thread(space->files.pid, "Reference Handl"))
		return;
	vm = vm_structs_new(space->memory_fd, export_of, &library);
	if (!vm)
		return;
	generated_set_hotspot(space->generated, hotspot_new(vm));
	space->facts.jvm = hotspot_flags(generated_hotspot(space->generated));
}

static bool has_java_launcher(const GArray *regions)
{
	for (unsigned int i = 0; i < regions->len; i++) {
		if (strstr(g_array_index(regions, struct region, i).path, "/libjli.so"))
			return true;
	}
	return false;
}

static void judge(struct space *space)
{
	space->facts.fault = generated_is_full(space->generated) ? "it lists too much code" :
			     space->map.fault ?: space->dump.fault ?: space->jvm.fault;
	sight_judge(&space->sight, &space->facts);
}

void space_examine(struct space *space, const GArray *regions, const GPtrArray *runtimes)
{
	struct sight_facts *facts = &space->facts;
	pid_t pid = space->files.pid;

	for (unsigned int i = 0; i < runtimes->len && !space_is_settled(space); i++) {
		const struct object *object = runtimes->pdata[i];
		struct library library = locate(object, regions);

		facts->runtime = facts->runtime ?: runtime_of(object);
		if (facts->runtime == RUNTIME_JAVA && !facts->jvm)
			find_hotspot(space, library);
		if (facts->runtime == RUNTIME_NODE && !space->dump_stream_at)
			space->dump_stream_at = export_of(V8_DUMP_STREAM, &library);
		if (facts->runtime == RUNTIME_PYTHON && !facts->has_trampolines)
			facts->has_trampolines = runtime_export(object, "PyUnstable_WritePerfMapEntry");
	}
	generated_set_runtime(space->generated, facts->runtime);
	if (facts->runtime == RUNTIME_NODE && !facts->has_interpreted_frames) {
		facts->has_interpreted_frames = procfs_was_given(pid, NODE_FRAMES_FLAG);
		space->wants_log = procfs_was_given(pid, "--prof") || procfs_was_given(pid, "--log");
	}
	/* A program that embeds a JVM may have a use of its own for the signal. */
	if (facts->jvm)
		facts->is_deaf = !has_java_launcher(regions) && !jvm_attach_is_listening(&space->files);
	if (space->files.map_fd < 0)
		jit_files_find_map(&space->files);
	jit_files_find_dump(&space->files, regions);
	judge(space);
}

bool space_is_settled(const struct space *space)
{
	if (space->facts.runtime == RUNTIME_JAVA)
		return space->facts.jvm;
	return space->facts.runtime && space->sight.level == SIGHT_WHOLE;
}

static void read_map(struct space *space)
{
	struct jit_sink sink = generated_sink(space->generated, JIT_PERF_MAP);

	if (space->files.map_fd >= 0)
		perf_map_read(&space->map, space->files.map_fd, &sink);
}

static bool peek(const struct space *space, uint64_t address, void *to, size_t size)
{
	return address && pread(space->memory_fd, to, size, (off_t)address) == (ssize_t)size;
}

/* V8 never flushes its dump, and the code that it compiled last tends to be the hottest. */
static uint8_t *read_unflushed(const struct space *space, size_t *size)
{
	struct stream stream, again;
	g_autofree uint8_t *bytes = NULL;
	uint64_t address;

	if (!peek(space, space->dump_stream_at, &address, sizeof(address)) ||
	    !peek(space, address, &stream, sizeof(stream)) || stream.magic != STREAM_MAGIC ||
	    stream.write_next - stream.write_base > MAX_UNFLUSHED)
		return NULL;
	*size = stream.write_next - stream.write_base;
	bytes = g_malloc(*size);
	if (!peek(space, stream.write_base, bytes, *size) ||
	    !peek(space, address, &again, sizeof(again)) || again.write_next != stream.write_next)
		return NULL;
	return g_steal_pointer(&bytes);
}

static void read_dump(struct space *space)
{
	struct jit_sink sink = generated_sink(space->generated, JIT_DUMP);
	struct jitdump_file file = { .fd = space->files.dump_fd };
	g_autofree uint8_t *tail = NULL;
	struct stat status;
	struct jitdump kept;
	size_t size = 0;

	if (file.fd < 0 || fstat(file.fd, &status))
		return;
	file.size = (uint64_t)status.st_size;
	jitdump_read(&space->dump, &file, &sink);
	tail = read_unflushed(space, &size);
	if (!tail || fstat(file.fd, &status) || (uint64_t)status.st_size != file.size)
		return;
	/* It may have been caught between a flush and the reset of its buffer. Then it is at work. */
	if (file.size + size != space->dump_end) {
		space->dump_end = file.size + size;
		return;
	}
	file.tail = tail;
	file.tail_size = size;
	kept = space->dump;
	jitdump_read(&space->dump, &file, &sink);
	if (space->dump.fault)
		space->dump = kept;
}

static bool is_due(const struct jvm *jvm, uint64_t now)
{
	uint64_t rest_ns = now - jvm->asked_at;

	if (!jvm->asked_at)
		return true;
	if (jvm->misses * MISS_WORTH_NS >= jvm->cost_ns && !jvm->fault)
		return rest_ns >= LEAST_REST_COSTS * jvm->cost_ns;
	return rest_ns >= MAX(USUAL_REST_NS, LONGEST_REST_COSTS * jvm->cost_ns);
}

static void ask_jvm(struct space *space)
{
	struct jvm *jvm = &space->jvm;
	g_autoptr(GError) problem = NULL;
	uint64_t began = clock_now();
	bool had_map;

	/* It has exited, or is still starting. */
	if (!jit_files_follow_process(&space->files) ||
	    (!jvm->asked_at && !jvm_attach_is_possible(&space->files)))
		return;
	g_clear_pointer(&jvm->fault, g_free);
	jit_files_find_map(&space->files);
	had_map = space->files.map_fd >= 0 || space->files.map_is_stale;
	/* It would write through a link, or hang on a FIFO. */
	if (!had_map && space->files.map_fault) {
		jvm->fault = g_strdup(space->files.map_fault);
		jvm->asked_at = began;
		return;
	}
	if (jvm_attach_write_map(&jvm->attach, &space->files, &problem))
		jit_files_find_map(&space->files);
	if (problem)
		jvm->fault = g_strconcat("the JVM was asked for it, but ", problem->message, NULL);
	else if (space->files.map_fd < 0 && !space->files.map_fault)
		jvm->fault = g_strdup("the JVM could not write it");
	jvm->made_map |= !had_map && space->files.map_fd >= 0;
	jvm->cost_ns = clock_now() - began;
	if (!problem) {
		space->map = (struct perf_map){ 0 };
		read_map(space);
		generated_end_edition(space->generated);
	}
	jvm->asked_at = clock_now();
	jvm->misses = 0;
}

void space_read(struct space *space, unsigned int misses)
{
	const struct hotspot_flags *jvm = space->facts.jvm;
	uint64_t version = generated_version(space->generated), asked_at = space->jvm.asked_at;

	space->jvm.misses += misses;
	read_dump(space);
	if (space->facts.runtime != RUNTIME_JAVA || space->facts.is_deaf ||
	    (jvm && !(jvm->can_attach && jvm->writes_map)))
		read_map(space);
	else if (jvm && is_due(&space->jvm, clock_now()))
		ask_jvm(space);
	if (version != generated_version(space->generated) || asked_at != space->jvm.asked_at ||
	    (!space->facts.fault && (space->map.fault || space->dump.fault)))
		judge(space);
}

GArray *space_take_rows(struct space *space)
{
	uint64_t version = generated_version(space->generated);
	GArray *rows = NULL;

	if (version == space->rows_version)
		return NULL;
	if (space->facts.runtime == RUNTIME_JAVA)
		rows = jit_rows_of_java(space->generated);
	else if (space->facts.runtime == RUNTIME_PYTHON && !space->rows_version)
		rows = jit_rows_of_python(space->generated, space->memory_fd);
	space->rows_version = version;
	return rows;
}

const struct sight *space_sight(const struct space *space)
{
	return &space->sight;
}
