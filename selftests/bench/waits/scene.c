// SPDX-License-Identifier: GPL-2.0
#include "scene.h"

#include "../accuracy/command.h"
#include "../accuracy/report.h"
#include "../overhead/process.h"
#include "quota.h"

#include <err.h>
#include <signal.h>
#include <sys/wait.h>

/* A disk's latency, and the network's round trip. */
#define SLOW_US "2000"
#define FAST_US "1000"

static bool have_disks, have_network;

static const char *vm_device(void)
{
	g_autofree char *path = g_build_filename(g_getenv("SRCDIR"), "scripts/vm-device", NULL);

	return g_intern_string(path);
}

#define VM_DEVICE(...) g_free(COMMAND_OUTPUT(vm_device(), __VA_ARGS__))

bool scene_is_possible(const struct row *row)
{
	return g_getenv("COZ_DRIVERS") || !(row_uses_disk(row) || row_uses_network(row));
}

static void add_devices(const struct row *row)
{
	if (row_uses_disk(row) && !have_disks) {
		VM_DEVICE("disk", SLOW_DISK, SLOW_US);
		VM_DEVICE("disk", FAST_DISK, FAST_US);
		have_disks = true;
	}
	if (row_uses_network(row) && !have_network) {
		VM_DEVICE("network", SLOW_US);
		have_network = true;
	}
}

void scene_remove_devices(void)
{
	if (have_disks || have_network)
		VM_DEVICE("remove");
}

static GPid start_peer(const char *role)
{
	g_autofree char *program = subject_path("waits-peer");

	return process_spawn(WORDS(vm_device(), "far", program, role), NULL, NULL);
}

static void pin(GPid process, const char *list)
{
	g_autofree char *pid = g_strdup_printf("%d", process);

	g_free(COMMAND_OUTPUT("taskset", "--all-tasks", "--cpu-list", "--pid", list, pid));
}

static void allow_cpus(const struct scene *scene, const char *list)
{
	pin(scene->subject.pid, list);
	for (unsigned int i = 0; i < scene->row->rivals; i++)
		pin(scene->rivals[i], list);
}

/* The program itself changes its line, its sleep or its disk. */
void scene_change(struct scene *scene, bool faster)
{
	if (scene->row->change == CHANGE_NETWORK)
		VM_DEVICE("network", faster ? FAST_US : SLOW_US);
	else if (scene->row->change == CHANGE_CPUS)
		allow_cpus(scene, faster ? "0,1" : "1");
	else
		scene->subject.control->speedup = faster ? REPORT_SPEEDUP : 0;
}

void scene_start(struct scene *scene, const struct row *row)
{
	*scene = (struct scene){ .row = row };
	add_devices(row);
	if (row_uses_network(row))
		scene->peer = start_peer(row->operation == OP_SERVE ? "client" : "server");
	if (!subject_start(&scene->subject, SCENE_PROGRAM, row->name, NULL))
		errx(1, "%s makes no progress", row->name);
	if (row->quota)
		quota_impose(row->quota, scene->subject.pid);
	for (unsigned int i = 0; i < row->rivals; i++)
		scene->rivals[i] = process_spawn(WORDS("sh", "-c", "while :; do :; done"), NULL, NULL);
	scene_change(scene, false);
}

static void end_process(GPid pid)
{
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
}

void scene_stop(struct scene *scene)
{
	subject_stop(&scene->subject);
	if (scene->peer)
		end_process(scene->peer);
	for (unsigned int i = 0; i < scene->row->rivals; i++)
		end_process(scene->rivals[i]);
	if (scene->row->quota)
		quota_remove();
}
