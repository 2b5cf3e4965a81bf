// SPDX-License-Identifier: GPL-2.0
#include "objects/sight.h"

#include "model/runtime_flags.h"

static void set(struct sight *sight, enum sight_level level, const char *code, const char *remedy)
{
	*sight = (struct sight){ level, g_strdup(code), g_strdup(remedy) };
}

static bool has_files(const struct sight_facts *facts)
{
	return facts->files->map_fd >= 0 || facts->files->dump_fd >= 0;
}

static void judge_java(struct sight *sight, const struct sight_facts *facts)
{
	static const char unseen[] = "Java code that can't be seen";
	const struct hotspot_flags *jvm = facts->jvm;

	if (!jvm)
		return;
	if (!has_files(facts) && !jvm->writes_map)
		set(sight, SIGHT_NONE, unseen, "This JVM writes no perf map. Run it on OpenJDK 17");
	else if (!has_files(facts) && !jvm->can_attach)
		set(sight, SIGHT_NONE, unseen, "Start java without: -XX:+DisableAttachMechanism");
	else if (!has_files(facts) && facts->is_deaf)
		set(sight, SIGHT_NONE, unseen, "Start its JVM with: -XX:+StartAttachListener");
	else if (!jvm->is_understood && !jvm->keeps_frame_pointers)
		set(sight, SIGHT_PARTIAL, "Java code whose callers can't be seen",
		    "Start java with: " JAVA_FRAMES_FLAG);
	else if (!jvm->is_understood)
		set(sight, SIGHT_PARTIAL, "Java code where an inlined method counts as its caller",
		    "Inlining and lines are read only from OpenJDK 17");
	else if (!jvm->describes_all_code)
		set(sight, SIGHT_PARTIAL, "Java code where an inlined method may count as its caller",
		    "For those methods and for lines, start java with: " JAVA_INLINING_FLAGS);
}

static void judge_node(struct sight *sight, const struct sight_facts *facts)
{
	static const char remedy[] = "Start node with: " NODE_FLAGS;

	if (!has_files(facts))
		set(sight, SIGHT_NONE, "JavaScript that can't be seen", remedy);
	else if (facts->files->dump_fd < 0)
		set(sight, SIGHT_PARTIAL, "JavaScript where an inlined function counts as its caller",
		    remedy);
	else if (!facts->has_interpreted_frames)
		set(sight, SIGHT_PARTIAL, "JavaScript where interpreted functions can't be seen", remedy);
}

static void judge_python(struct sight *sight, const struct sight_facts *facts)
{
	if (!has_files(facts))
		set(sight, SIGHT_NONE, "Python code that can't be seen",
		    facts->has_trampolines ?
		    "Start python with -X perf, or with " PYTHON_VARIABLE "=1 in its environment" :
		    "Run it on Python 3.12 or later, with -X perf");
}

void sight_judge(struct sight *sight, const struct sight_facts *facts)
{
	const char *fault = facts->fault ?: facts->files->map_fault;

	sight_clear(sight);
	if (facts->runtime == RUNTIME_JAVA)
		judge_java(sight, facts);
	else if (facts->runtime == RUNTIME_NODE)
		judge_node(sight, facts);
	else if (facts->runtime == RUNTIME_PYTHON)
		judge_python(sight, facts);
	/* A map that is left from an earlier process says less than the missing flag. */
	if (!fault || (sight->level == SIGHT_NONE && !facts->fault))
		return;
	sight_clear(sight);
	sight->level = has_files(facts) ? SIGHT_PARTIAL : SIGHT_NONE;
	sight->code = g_strdup_printf("generated code whose perf map or jitdump can't be read: %s",
				      fault);
	sight->remedy = g_strdup("Let it write to its /tmp, delete its old maps there, and restart it");
}

void sight_clear(struct sight *sight)
{
	g_free(sight->code);
	g_free(sight->remedy);
	*sight = (struct sight){ 0 };
}
