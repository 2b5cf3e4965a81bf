// SPDX-License-Identifier: GPL-2.0
#include "launch/repeater.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define STATUS_NOT_STARTED	126
#define STATUS_SIGNALLED	128

/* In memory that the child shares. */
struct repeater {
	pid_t agent;
	unsigned int most_runs;
	atomic_uint runs;
	atomic_bool stopped;
};

/* The caller's settings, which each run gets. */
struct signals {
	sigset_t mask;
	bool ignores_children;
};

static const int stop_signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };

struct repeater *repeater_new(unsigned int most_runs)
{
	struct repeater *repeater = mmap(NULL, sizeof(*repeater), PROT_READ | PROT_WRITE,
					 MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (repeater == MAP_FAILED)
		return NULL;
	repeater->agent = getpid();
	repeater->most_runs = most_runs;
	return repeater;
}

void repeater_free(struct repeater *repeater)
{
	munmap(repeater, sizeof(*repeater));
}

static void close_if_private(const char *name, int listing, int gate)
{
	int fd = 0;

	if (*name == '.')
		return;
	for (; *name; name++)
		fd = fd * 10 + *name - '0';
	if (fd != listing && fd != gate && fcntl(fd, F_GETFD) == FD_CLOEXEC)
		close(fd);
}

/* There is no exec to do it, and the caller's other sessions and sockets must be free to close. */
static void close_private_files(int gate)
{
	int listing = open("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct dirent64 entries[8];
	ssize_t size;

	while ((size = getdents64(listing, entries, sizeof(entries))) > 0) {
		for (ssize_t at = 0; at < size;) {
			const struct dirent64 *entry = (void *)((char *)entries + at);

			close_if_private(entry->d_name, listing, gate);
			at += entry->d_reclen;
		}
	}
	close(listing);
}

static bool is_ignored(int number)
{
	struct sigaction action;

	return !sigaction(number, NULL, &action) && action.sa_handler == SIG_IGN;
}

/* A Ctrl-C reaches the run too, whose status is still to be collected: so it waits, blocked. */
static void take_signals(struct signals *before)
{
	sigset_t stops;

	sigemptyset(&stops);
	for (size_t i = 0; i < G_N_ELEMENTS(stop_signals); i++)
		if (!is_ignored(stop_signals[i]))
			sigaddset(&stops, stop_signals[i]);
	sigprocmask(SIG_BLOCK, &stops, &before->mask);
	before->ignores_children = is_ignored(SIGCHLD);
	for (int number = 1; number < NSIG; number++)
		if (number == SIGCHLD || !is_ignored(number))
			signal(number, SIG_DFL);
}

static void restore_signals(const struct signals *before)
{
	if (before->ignores_children)
		signal(SIGCHLD, SIG_IGN);
	sigprocmask(SIG_SETMASK, &before->mask, NULL);
}

static bool may_go_on(const struct repeater *repeater)
{
	sigset_t pending;

	sigpending(&pending);
	for (size_t i = 0; i < G_N_ELEMENTS(stop_signals); i++)
		if (sigismember(&pending, stop_signals[i]))
			return false;
	return !repeater->stopped && repeater->runs < repeater->most_runs &&
	       getppid() == repeater->agent;
}

/* Probed. */
static void cross_finish_line(void)
{
}

/* Called through this, it keeps a body of its own. */
static void (*volatile const finish_line)(void) = cross_finish_line;

static int wait_for(pid_t pid)
{
	int status;

	if (pid < 0 || TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
		return STATUS_NOT_STARTED;
	return repeater_shell_status(status);
}

bool repeater_fork_runs(struct repeater *repeater, int *gate)
{
	off_t input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
	struct signals before;
	int status;

	take_signals(&before);
	close_private_files(*gate);
	prctl(PR_SET_NAME, "coz-repeat");
	do {
		pid_t pid;

		/* A run that found its input used up would do other work than the first. */
		if (input_start >= 0)
			lseek(STDIN_FILENO, input_start, SEEK_SET);
		pid = _Fork();
		if (!pid) {
			restore_signals(&before);
			return true;
		}
		if (pid < 0 && !repeater->runs)
			return false;
		if (!repeater->runs++)
			close(*gate);
		*gate = -1;
		status = wait_for(pid);
		if (!status)
			finish_line();
	} while (!status && may_go_on(repeater));
	_exit(status);
}

void repeater_stop(struct repeater *repeater)
{
	repeater->stopped = true;
}

unsigned int repeater_runs(const struct repeater *repeater)
{
	return repeater->runs;
}

struct code_in_file {
	const char *path;
	uint64_t offset;
};

static int find_finish_line(struct dl_phdr_info *object, size_t size G_GNUC_UNUSED, void *data)
{
	uintptr_t address = (uintptr_t)finish_line - object->dlpi_addr;
	struct code_in_file *code = data;

	for (unsigned int i = 0; i < object->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &object->dlpi_phdr[i];

		if (segment->p_type != PT_LOAD || address - segment->p_vaddr >= segment->p_filesz)
			continue;
		code->path = *object->dlpi_name ? object->dlpi_name : "/proc/self/exe";
		code->offset = address - segment->p_vaddr + segment->p_offset;
		return 1;
	}
	return 0;
}

const char *repeater_finish_line(uint64_t *offset)
{
	struct code_in_file code = { 0 };

	dl_iterate_phdr(find_finish_line, &code);
	*offset = code.offset;
	return code.path;
}

int repeater_shell_status(int status)
{
	return WIFSIGNALED(status) ? STATUS_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}
