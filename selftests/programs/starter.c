// SPDX-License-Identifier: GPL-2.0
/*
 * starter CALL PROGRAM: starts PROGRAM through that function of libc.
 * starter: says whether it finds counters, as a program built for Coz would.
 */
#include <dlfcn.h>
#include <elf.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* As Go's runtime finds it. */
static int has_auxiliary_vector(char **environment)
{
	while (*environment)
		environment++;
	for (const Elf64_auxv_t *entry = (void *)(environment + 1); entry->a_type; entry++)
		if (entry->a_type == AT_PAGESZ)
			return 1;
	return 0;
}

static int look_up(char **environment)
{
	void *(*get)(int kind, const char *name) = dlsym(RTLD_DEFAULT, "_coz_get_counter");

	/* With no table, all names get one dummy. */
	puts(get && get(1, "one") != get(1, "other") ? "counted" : "uncounted");
	return !has_auxiliary_vector(environment);
}

static char **to_start;

static void exec_in_handler(int signal __attribute__((unused)))
{
	execv(*to_start, to_start);
}

static int start_in_handler(char **command)
{
	static char memory[1 << 16];
	struct sigaction action = { .sa_handler = exec_in_handler, .sa_flags = SA_ONSTACK };

	to_start = command;
	return sigaltstack(&(stack_t){ .ss_sp = memory, .ss_size = sizeof(memory) }, NULL) ||
	       sigaction(SIGUSR1, &action, NULL) || raise(SIGUSR1) || 1;
}

int main(int argc, char **argv, char **environment)
{
	const char *call = argv[1];
	char **command = argv + 2;
	pid_t pid;

	if (argc < 3)
		return look_up(environment);
	if (!strcmp(call, "execl"))
		return execl(*command, *command, NULL);
	if (!strcmp(call, "execle"))
		return execle(*command, *command, NULL, environment);
	if (!strcmp(call, "execlp"))
		return execlp(*command, *command, NULL);
	if (!strcmp(call, "execv"))
		return execv(*command, command);
	if (!strcmp(call, "execve"))
		return execve(*command, command, NULL);
	if (!strcmp(call, "execvp"))
		return execvp(*command, command);
	if (!strcmp(call, "execvpe"))
		return execvpe(*command, command, environment);
	if (!strcmp(call, "posix_spawn"))
		return posix_spawn(&pid, *command, NULL, NULL, command, environ) || wait(NULL) < 0;
	if (!strcmp(call, "posix_spawnp"))
		return posix_spawnp(&pid, *command, NULL, NULL, command, environ) || wait(NULL) < 0;
	if (!strcmp(call, "handler"))
		return start_in_handler(command);
	if (!strcmp(call, "system"))
		return system(*command) || getenv("COZ_COUNTERS");
	if (!strcmp(call, "popen"))
		return pclose(popen(*command, "w")) || getenv("COZ_COUNTERS");
	return 2;
}
