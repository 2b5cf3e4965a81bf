// SPDX-License-Identifier: GPL-2.0
/* The paths in a target's files stay within its root, and open nothing but regular files. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "symbols/dwarf/line_index.h"
#include "symbols_fixture.h"

#define SOURCE	"\"$SRCDIR/selftests/fixtures/debug/pieces.c\""
#define LINKED	"gcc -O2 -g " SOURCE " -o app && objcopy --only-keep-debug app needed && " \
		"strip app && objcopy --add-gnu-debuglink=needed app"
#define SHARED	"gcc -O2 -g " SOURCE " -o app && cp app twin && dwz -m needed -M needed app twin"
#define SPLIT	"gcc -O2 -g -gsplit-dwarf -c " SOURCE " -o x.o && gcc x.o -o app"

/* The script makes "app", which needs @file beside it. */
static const struct need {
	const char *name;
	const char *script;
	const char *file;
} needs[] = {
	{ "/root/debuglink", LINKED, "needed" },
	{ "/root/dwz", SHARED, "needed" },
	{ "/root/dwo", SPLIT, "x.dwo" },
};

/* Whether all of root/bin/app's debug information can be read. */
static bool is_whole(void)
{
	g_autofree char *path = g_canonicalize_filename("root/bin/app", NULL);
	struct object *object = object_open(open(path, O_RDONLY), path, "root", NULL);
	struct line_index *index;
	g_autofree char *notice = NULL;
	bool is_read;

	g_assert_cmpstr(object_path(object), ==, "/bin/app");
	/* As /proc/PID/root goes when the process does. */
	g_assert_no_errno(rename("root", "gone"));
	index = line_index_new(object, NULL);
	for (unsigned int i = 0; index && i < line_index_nr_units(index); i++)
		line_index_tree(index, i);
	notice = object_take_notice(object);
	is_read = index && !notice;
	line_index_free(index);
	object_free(object);
	g_assert_no_errno(rename("gone", "root"));
	return is_read;
}

static void assert_never_opened(const char *path)
{
	int watch = inotify_init1(IN_NONBLOCK);
	char events[256];

	g_assert_no_errno(inotify_add_watch(watch, path, IN_ACCESS | IN_CLOSE_NOWRITE));
	g_assert_false(is_whole());
	g_assert_cmpint(read(watch, events, sizeof(events)), ==, -1);
	close(watch);
}

static void test_need(const void *data)
{
	const struct need *need = data;
	const char *file = need->file;

	g_free(fixture_run("rm -rf root; mkdir -p root/bin && %s && mv app root/bin",
			   need->script));
	/* The file is where it was built, which is outside the root. */
	assert_never_opened(file);
	g_free(fixture_run("ln -s \"$PWD/%s\" root/bin/%s", file, file));
	assert_never_opened(file);
	g_free(fixture_run("ln -sf ../../%s root/bin/%s", file, file));
	assert_never_opened(file);
	g_free(fixture_run("rm root/bin/%s && mkfifo root/bin/%s", file, file));
	g_assert_false(is_whole());
	g_free(fixture_run("mv %s root/inner && ln -sf /inner root/bin/%s", file, file));
	g_assert_true(is_whole());
}

static void test_special_files(void)
{
	struct root *root = root_get("/"), *again = root_get("/proc/self/root");
	const char *fault;

	g_assert_true(root == again);
	root_put(again);
	g_assert_cmpint(root_open_file(root, "/proc/self/exe", &fault), ==, -1);
	g_assert_cmpint(root_open_file(root, "/proc/self/status", &fault), ==, -1);
	g_assert_cmpstr(fault, ==, "it is not a regular file");
	g_assert_cmpint(root_open_file(root, "/dev/null", &fault), ==, -1);
	g_assert_cmpstr(fault, ==, "it is not a regular file");
	root_put(root);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_unsetenv("DEBUGINFOD_URLS");
	for (size_t i = 0; i < G_N_ELEMENTS(needs); i++)
		g_test_add_data_func(needs[i].name, &needs[i], test_need);
	g_test_add_func("/root/special-files", test_special_files);
	return g_test_run();
}
