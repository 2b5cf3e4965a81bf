// SPDX-License-Identifier: GPL-2.0
/* Output is never led astray by what another user put in a shared directory. */
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/destination.h"
#include "symbols_fixture.h"

#define THEIRS(path) " && chown -h nobody " path

struct layout {
	const char *name;
	const char *script;
	const char *path;
	int cause;
};

static const struct layout layouts[] = {
	{ "their-link", "ln -s ../victim shared/out" THEIRS("shared/out"), "shared/out", EACCES },
	{ "their-dangling-link", "ln -s ../new shared/out" THEIRS("shared/out"), "shared/out",
	  EACCES },
	{ "their-link-on-the-way", "ln -s .. shared/up" THEIRS("shared/up"), "shared/up/victim",
	  EACCES },
	{ "our-link-to-theirs", "ln -s shared/out out && ln -s ../victim shared/out"
	  THEIRS("shared/out"), "out", EACCES },
	{ "their-folder-and-link", "mkdir shared/d && ln -s ../../victim shared/d/out"
	  THEIRS("shared/d shared/d/out"), "shared/d/out", EACCES },
	{ "their-open-folder", "mkdir -m 777 shared/d && ln -s ../../victim shared/d/out"
	  THEIRS("shared/d shared/d/out"), "shared/d/out", EACCES },
	{ "their-folder-and-fifo", "mkdir shared/d && mkfifo shared/d/out"
	  THEIRS("shared/d shared/d/out"), "shared/d/out", EACCES },
	{ "their-folder-as-cwd", "chmod 777 .. && ln -s victim out" THEIRS(". out"), "out", EACCES },
	{ "group-shared", "chmod 770 shared && ln -s ../victim shared/out" THEIRS("shared/out"),
	  "shared/out", EACCES },
	{ "hard-link", "ln victim shared/out", "shared/out", EACCES },
	{ "their-fifo", "mkfifo shared/out" THEIRS("shared/out"), "shared/out", EACCES },
	{ "their-file", "touch shared/out" THEIRS("shared/out"), "shared/out", EACCES },
	{ "loop", "ln -s out out", "out", ELOOP },
	{ "folder", "true", "shared/", EISDIR },
	{ "missing-folder", "true", "none/out", ENOENT },
	{ "below-a-file", "true", "victim/out", ENOTDIR },
	{ "new-file", "true", "shared//./out", 0 },
	{ "our-link", "ln -s \"$PWD/made\" shared/out", "shared/out", 0 },
	{ "their-folder", "mkdir shared/d" THEIRS("shared/d"), "shared/d/out", 0 },
	{ "their-link-at-home", "mkdir home && ln -s ../made home/out" THEIRS("home home/out"),
	  "home/out", 0 },
	{ "device", "true", "/dev/null", 0 },
	{ "descriptor", "true", "/dev/stderr", 0 },
};

static void test_layout(const void *data)
{
	const struct layout *layout = data;
	struct destination destination;
	struct stat opened, named;
	const char *refusal;

	g_free(fixture_run("mkdir %s && cd %s && mkdir -m 1777 shared && touch victim && %s",
			   layout->name, layout->name, layout->script));
	g_assert_cmpint(chdir(layout->name), ==, 0);
	g_assert_cmpint(destination_open(&destination, layout->path, &refusal), ==, layout->cause);
	g_assert_true(!refusal == (layout->cause != EACCES));
	g_assert_cmpint(access("new", F_OK), ==, -1);
	if (!layout->cause) {
		g_assert_true(!fstat(destination.fd, &opened) && !stat(layout->path, &named));
		g_assert_cmpuint(opened.st_ino, ==, named.st_ino);
		g_assert_cmpint(destination_close(&destination), ==, 0);
	}
	g_assert_cmpint(chdir(".."), ==, 0);
	g_assert_cmpint(chmod(".", 0755), ==, 0);
}

int main(int argc, char **argv)
{
	/* Only root can give a file away. */
	if (geteuid())
		return execlp("fakeroot", "fakeroot", "env", "ASAN_OPTIONS=verify_asan_link_order=0",
			      argv[0], NULL);
	g_test_init(&argc, &argv, NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
		g_autofree char *name = g_strconcat("/destination/", layouts[i].name, NULL);

		g_test_add_data_func(name, &layouts[i], test_layout);
	}
	return g_test_run();
}
