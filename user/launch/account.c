// SPDX-License-Identifier: GPL-2.0
#include "launch/account.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <pwd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define ENTRY_SIZE	65536

struct account {
	struct passwd entry;
	char strings[ENTRY_SIZE];
	gid_t *groups;
	int nr_groups;
};

static bool read_entry(struct account *account, const char *user, GError **err)
{
	struct passwd *found = NULL;
	int cause = getpwnam_r(user, &account->entry, account->strings, ENTRY_SIZE, &found);
	guint64 uid;

	if (!found && g_ascii_string_to_unsigned(user, 10, 0, (uid_t)-2, &uid, NULL))
		cause = getpwuid_r((uid_t)uid, &account->entry, account->strings, ENTRY_SIZE,
				   &found);
	if (found)
		return true;
	return error_set(err, ERROR_NOT_FOUND,
			 "--user %s: %s\nGive a name or a uid that is listed by: getent passwd",
			 user, cause ? g_strerror(cause) : "no such user");
}

static void read_groups(struct account *account)
{
	account->nr_groups = 1;
	do
		account->groups = g_renew(gid_t, account->groups, (size_t)account->nr_groups);
	while (getgrouplist(account->entry.pw_name, account->entry.pw_gid, account->groups,
			    &account->nr_groups) < 0);
}

/* Only the kernel knows what a user may do, so a child tries: with no @path, just to become it. */
static int try_as(const struct account *account, const char *path)
{
	int answer[2], cause = 0;
	pid_t pid;

	if (pipe2(answer, O_CLOEXEC))
		return errno;
	pid = fork();
	if (!pid) {
		if (!account_assume(account) || (path && access(path, X_OK)))
			cause = errno;
		_exit(write(answer[1], &cause, sizeof(cause)) < 0);
	}
	cause = pid < 0 ? errno : ECHILD;
	close(answer[1]);
	if (pid > 0) {
		TEMP_FAILURE_RETRY(read(answer[0], &cause, sizeof(cause)));
		TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
	}
	close(answer[0]);
	return cause;
}

struct account *account_find(const char *user, GError **err)
{
	struct account *account = g_new0(struct account, 1);
	int cause;

	if (read_entry(account, user, err)) {
		read_groups(account);
		cause = try_as(account, NULL);
		if (!cause)
			return account;
		error_set(err, ERROR_FAILED, "can't become user %s: %s\nRun cozctl with sudo",
			  user, g_strerror(cause));
	}
	account_free(account);
	return NULL;
}

void account_free(struct account *account)
{
	g_free(account->groups);
	g_free(account);
}

const char *account_name(const struct account *account)
{
	return account->entry.pw_name;
}

bool account_is_root(const struct account *account)
{
	return !account->entry.pw_uid;
}

char **account_introduce(const struct account *account, char **environment)
{
	const struct passwd *entry = &account->entry;

	environment = g_environ_setenv(environment, "HOME", entry->pw_dir, true);
	environment = g_environ_setenv(environment, "USER", entry->pw_name, true);
	environment = g_environ_setenv(environment, "LOGNAME", entry->pw_name, true);
	return g_environ_setenv(environment, "SHELL",
				*entry->pw_shell ? entry->pw_shell : "/bin/sh", true);
}

/* A change of uid leaves the inheritable set, and under some securebits all the others too. */
static bool drop_capabilities(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = { 0 };

	return !syscall(SYS_capset, &header, none);
}

/* The C library's wrappers take locks, to change every thread. */
bool account_assume(const struct account *account)
{
	uid_t uid = account->entry.pw_uid;
	gid_t gid = account->entry.pw_gid;

	return !syscall(SYS_setgroups, account->nr_groups, account->groups) &&
	       !syscall(SYS_setresgid, gid, gid, gid) && !syscall(SYS_setresuid, uid, uid, uid) &&
	       (account_is_root(account) || drop_capabilities());
}

int account_check_program(const struct account *account, const char *path)
{
	return try_as(account, path);
}
