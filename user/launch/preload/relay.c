// SPDX-License-Identifier: GPL-2.0
#include "launch/preload/relay.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/single_threaded.h>

#include "launch/bare.h"
#include "launch/offer.h"
#include "launch/preload/privileges.h"

#pragma weak __libc_single_threaded

#define PATH_SIZE	1024
#define DEFAULT_PATH	"/bin:/usr/bin"
#define SHELL		"/bin/sh"

/* A call that starts a program. */
struct start {
	const char *file;
	char *const *arguments;
	bool searches;		/* PATH */
	bool spawns;		/* with these: */
	pid_t *pid;
	const posix_spawn_file_actions_t *actions;
	const posix_spawnattr_t *attributes;
};

/* The definitions that ours hide. */
static struct {
	typeof(execve) *execve, *execvpe;
	typeof(posix_spawn) *spawn, *spawnp;
	typeof(system) *system;
	typeof(popen) *popen;
} next;

static struct offer_source source;

/* Before glibc 2.36 dlsym() gives the oldest version, which runs any file through the shell. */
static void *find_spawn(const char *name)
{
	void *found = dlsym(RTLD_NEXT, name), *current = dlvsym(RTLD_NEXT, name, "GLIBC_2.15");

	return current && found == dlvsym(RTLD_NEXT, name, "GLIBC_2.2.5") ? current : found;
}

/* Early, since dlsym() is not safe after a vfork or in a signal handler. */
static void find_next(void)
{
	if (next.popen)
		return;
	next.execve = dlsym(RTLD_NEXT, "execve");
	next.execvpe = dlsym(RTLD_NEXT, "execvpe");
	next.spawn = find_spawn("posix_spawn");
	next.spawnp = find_spawn("posix_spawnp");
	next.system = dlsym(RTLD_NEXT, "system");
	next.popen = dlsym(RTLD_NEXT, "popen");
}

/* Linked with -z initfirst, this runs before other constructors can see the environment. */
static __attribute((constructor)) void arrive(int count, char **arguments, char **environment)
{
	int saved_errno = errno;

	(void)count;
	(void)arguments;
	if (offer_accept(&source, environment))
		privileges_remember();
	find_next();
	errno = saved_errno;
}

struct counter_table *relay_table(void)
{
	return source.table;
}

static const char *search_path(void)
{
	for (char **variable = __environ; variable && *variable; variable++)
		if (bare_after(*variable, "PATH="))
			return bare_after(*variable, "PATH=");
	return DEFAULT_PATH;
}

/* The file that execvp() would run; NULL if in doubt. */
static const char *find_program(const char *name, char path[PATH_SIZE])
{
	const char *rest = search_path();
	struct stat file;

	if (bare_contains(name, "/"))
		return name;
	do {
		size_t length = 0;

		while (*rest && *rest != ':' && length + 1 < PATH_SIZE)
			path[length++] = *rest++;
		path[length] = '\0';
		if (!bare_append(path, PATH_SIZE, length ? "/" : "") ||
		    !bare_append(path, PATH_SIZE, name))
			return NULL;
		if (bare_stat(path, &file) && S_ISREG(file.st_mode) &&
		    !syscall(SYS_access, path, X_OK))
			return path;
	} while (*rest++);
	return NULL;
}

static bool pass_on(struct offer *offer, const char *file, bool searches, char *const *environment,
		    char **extended)
{
	int saved_errno = errno;
	char path[PATH_SIZE];
	bool made = false;

	find_next();
	if (file && source.table && !source.table->closed && privileges_are_unchanged()) {
		file = searches ? find_program(file, path) : file;
		made = file && offer_make(offer, &source, file, environment, extended);
	}
	errno = saved_errno;
	return made;
}

/* Returns 0 or an errno. */
static int call_next(const struct start *start, char *const *environment)
{
	if (start->spawns)
		return (start->searches ? next.spawnp : next.spawn)(start->pid, start->file,
			start->actions, start->attributes, start->arguments, environment);
	(start->searches ? next.execvpe : next.execve)(start->file, start->arguments, environment);
	return errno;
}

static __attribute((noinline)) int start_with_offer(const struct start *start,
						    char *const *environment)
{
	char *extended[offer_room(environment)];
	struct offer offer;
	int cause;

	if (!pass_on(&offer, start->file, start->searches, environment, extended))
		return call_next(start, environment);
	cause = call_next(start, extended);
	if (cause)
		offer_settle(&source);
	/* It may be our variables that did not fit. */
	return cause == E2BIG ? call_next(start, environment) : cause;
}

/* An offer takes kilobytes of stack, which a handler on a stack of its own may not have. */
static int start_program(const struct start *start, char *const *environment)
{
	stack_t stack = { 0 };

	find_next();
	if (!source.table || syscall(SYS_sigaltstack, NULL, &stack) || stack.ss_flags & SS_ONSTACK)
		return call_next(start, environment);
	return start_with_offer(start, environment);
}

static int exec_vector(const char *file, bool searches, char *const *arguments,
		       char *const *environment)
{
	const struct start start = { .file = file, .arguments = arguments, .searches = searches };

	errno = start_program(&start, environment);
	return -1;
}

static size_t count_list(const char *argument, va_list list)
{
	size_t count = 0;
	va_list copy;

	va_copy(copy, list);
	for (; argument; argument = va_arg(copy, const char *))
		count++;
	va_end(copy);
	return count;
}

static void exec_list(const char *file, bool searches, bool has_environment, const char *first,
		     va_list list)
{
	size_t count = count_list(first, list);
	char *arguments[count + 1];

	arguments[0] = (char *)first;
	for (size_t i = 1; i <= count; i++)
		arguments[i] = va_arg(list, char *);
	exec_vector(file, searches, arguments, has_environment ? va_arg(list, char **) : __environ);
}

#define EXEC_LIST(file, searches, has_environment, first) ({		\
	va_list list;							\
									\
	va_start(list, first);						\
	exec_list(file, searches, has_environment, first, list);	\
	va_end(list);							\
	-1;								\
})

/*
 * system() and popen() take no environment, so the process's own is swapped during the call, if
 * there is no other thread to see that. Returns the one to put back, or NULL.
 */
static char **swap_environment(void)
{
	static char *extended[OFFER_MAX_VARIABLES + OFFER_VARIABLES + 1];
	static struct offer offer;
	char **own = __environ;

	find_next();
	if (!own || !&__libc_single_threaded || !__libc_single_threaded ||
	    !pass_on(&offer, SHELL, false, own, extended))
		return NULL;
	__environ = extended;
	return own;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved */
EXPORTED int execve(const char *path, char *const arguments[], char *const environment[])
{
	return exec_vector(path, false, arguments, environment);
}

EXPORTED int execv(const char *path, char *const arguments[])
{
	return exec_vector(path, false, arguments, __environ);
}

EXPORTED int execvpe(const char *file, char *const arguments[], char *const environment[])
{
	return exec_vector(file, true, arguments, environment);
}

EXPORTED int execvp(const char *file, char *const arguments[])
{
	return exec_vector(file, true, arguments, __environ);
}

EXPORTED int execl(const char *file, const char *first, ...)
{
	return EXEC_LIST(file, false, false, first);
}

EXPORTED int execle(const char *file, const char *first, ...)
{
	return EXEC_LIST(file, false, true, first);
}

EXPORTED int execlp(const char *file, const char *first, ...)
{
	return EXEC_LIST(file, true, false, first);
}

EXPORTED int posix_spawn(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,
			 const posix_spawnattr_t *attributes, char *const arguments[],
			 char *const environment[])
{
	const struct start start = { file, arguments, false, true, pid, actions, attributes };

	return start_program(&start, environment);
}

EXPORTED int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,
			  const posix_spawnattr_t *attributes, char *const arguments[],
			  char *const environment[])
{
	const struct start start = { file, arguments, true, true, pid, actions, attributes };

	return start_program(&start, environment);
}

EXPORTED int system(const char *command)
{
	char **own = swap_environment();
	int status = next.system(command);

	if (own)
		__environ = own;
	return status;
}

EXPORTED FILE *popen(const char *command, const char *mode)
{
	char **own = swap_environment();
	FILE *stream = next.popen(command, mode);

	if (own)
		__environ = own;
	return stream;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
