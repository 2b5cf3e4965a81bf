// SPDX-License-Identifier: GPL-2.0
/* However its DWARF is shipped, a program gives the same answers, or one notice that says why. */
#include <arpa/inet.h>
#include <elfutils/version.h>
#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "symbols/dwarf/call_entry.h"
#include "symbols/dwarf/frame_index.h"
#include "symbols/dwarf/line_index.h"
#include "symbols/intern.h"
#include "symbols/sorted.h"
#include "symbols_fixture.h"

#define KEEP "objcopy --only-keep-debug program kept && "
#define STRIP KEEP "strip program && "
#define LINK STRIP "objcopy --add-gnu-debuglink=kept program && "
#define PUT(file, dir) "mkdir -p " dir " && mv " file " " dir
#define PUT_BY_ID(dir) PUT("kept", dir "/.build-id/c0") "/ffee0123456789.debug"
#define OTHER_BUILD "echo 'int main;' | gcc -g -xc - -o kept"
#define DWZ(name) "cp program twin && dwz -m common -M " name " program twin && "
#define ZSTD "objcopy --compress-debug-sections=zstd "
#define GCC "gcc -O2 -g -Wl,--build-id=0xc0ffee0123456789"
#define NO_ID "gcc -O2 -g -Wl,--build-id=none"

struct shipping {
	const char *name;
	const char *compiler;
	const char *script;
	const char *notice;	/* a glob; NULL if all can be read */
	bool keeps_lines;	/* despite the notice */
};

static const struct shipping shippings[] = {
	{ "id/root", GCC, STRIP PUT_BY_ID("root/usr/lib/debug"), NULL, true },
	{ "id/given", GCC, STRIP PUT_BY_ID("given"), NULL, true },
	{ "id/static", GCC " -static", STRIP PUT_BY_ID("given"), NULL, true },
	{ "id/lto", GCC " -flto", STRIP PUT_BY_ID("given"), NULL, true },
	{ "id/unstripped", GCC, "cp program given && strip program", NULL, true },
	{ "id/wrong", GCC, STRIP OTHER_BUILD " && " PUT_BY_ID("given"),
	  "*ffee0123456789.debug*build ID doesn't match*--debug-dir*", false },
	{ "id/none", NO_ID, "cp program given && strip program", "*no build ID*", false },
	{ "link/beside", GCC, LINK "true", NULL, true },
	{ "link/hidden", "clang -O2 -g", LINK PUT("kept", ".debug"), NULL, true },
	{ "link/root", GCC, LINK PUT("kept", "\"root/usr/lib/debug/$(pwd -P)\""), NULL, true },
	{ "link/given", NO_ID, LINK "mv kept given", NULL, true },
	{ "link/own-name", GCC, STRIP PUT("kept", ".debug")
	  "/program && objcopy --add-gnu-debuglink=.debug/program program", NULL, true },
	{ "link/past-stale", GCC, LINK PUT("kept", ".debug") " && " OTHER_BUILD, NULL, true },
	{ "link/crc", NO_ID, LINK "echo >> kept", "*kept*checksum doesn't match*", false },
	{ "link/cut", GCC, LINK "truncate -s 999 kept", "*kept*not a whole ELF*", false },
	{ "link/fifo", GCC, LINK "rm kept && mkfifo kept", "*not a regular file*", false },
	{ "link/folder", GCC, LINK "rm kept && mkdir kept", "*not a regular file*", false },
	{ "zlib/gabi", GCC, LINK "objcopy --compress-debug-sections=zlib kept", NULL, true },
	{ "zlib/gnu", GCC, "objcopy --compress-debug-sections=zlib-gnu program", NULL, true },
	{ "zstd/remedy", GCC,
	  ZSTD "program && objcopy --decompress-debug-sections program given/program", NULL, true },
#if !_ELFUTILS_PREREQ(0, 189)
	{ "zstd/own", GCC, ZSTD "program", "*zstd*--decompress-debug-sections*", false },
	{ "zstd/separate", GCC, LINK ZSTD "kept", "*zstd*Copy */kept *", false },
#endif
	{ "dwz/relative", GCC " -gdwarf-4", DWZ("common") LINK "true", NULL, true },
	{ "dwz/root", GCC, DWZ("/usr/lib/debug/.dwz/common")
	  PUT("common", "root/usr/lib/debug/.dwz"), NULL, true },
	{ "dwz/given", GCC, DWZ("/usr/lib/debug/.dwz/x/common") PUT("common", "given/.dwz/x"),
	  NULL, true },
	{ "dwz/missing", GCC, DWZ("common") "rm common", "*dwz file common*missing*", true },
	{ "dwz/wrong", GCC, DWZ("common") "cp twin common", "*dwz*doesn't match*", true },
	{ "dwz/fifo", GCC, DWZ("common") "rm common && mkfifo common", "*not a regular*", true },
	{ "dwz/sup", GCC, "cp program twin && dwz -5 -m common program twin", "*_sup*", true },
};

static void append_offsets(GString *text, GArray *offsets)
{
	for (unsigned int i = 0; i < offsets->len; i++)
		g_string_append_printf(text, " %" G_GUINT64_FORMAT,
				       g_array_index(offsets, uint64_t, i));
}

/* Writes the files of the frames at @offset, outwards up to a line of main.c. Returns that file. */
static const char *describe_place(struct frame_index *index, uint64_t offset, GString *text)
{
	g_autoptr(GArray) frames = g_array_new(false, false, sizeof(struct source_frame));

	frame_index_at(index, offset, frames);
	for (unsigned int i = frames->len; i--;) {
		struct location at = g_array_index(frames, struct source_frame, i).at;

		if (!at.file)
			continue;
		g_string_append_printf(text, " %s", at.file);
		if (g_str_has_suffix(at.file, "main.c")) {
			g_string_append_printf(text, ":%u@%u\n", at.line, (unsigned int)offset);
			return at.file;
		}
	}
	return NULL;
}

/* The frames at each byte of code, and where two points are entered. NULL if it has no lines. */
static char *describe(struct object *object)
{
	g_autoptr(GArray) offsets = g_array_new(false, false, sizeof(uint64_t));
	struct line_index *lines = line_index_new(object, NULL);
	struct function_index *functions;
	struct frame_index *frames;
	const char *file = NULL;
	struct location call;
	GString *text;

	if (!lines)
		return NULL;
	functions = function_index_new(object, object_debug_elf(object));
	frames = frame_index_new(lines, functions);
	text = g_string_new(NULL);
	for (uint64_t offset = 0; offset < 0x4000; offset++)
		file = describe_place(frames, offset, text) ?: file;
	line_index_entries(lines, &(struct location){ file, 13 }, offsets);
	/* Only this needs the names in the DWARF. */
	g_assert_cmpint(call_entry_inlined(object, "mix", offsets, &call), ==, MISCOUNT_NONE);
	g_array_sort(offsets, sorted_compare);
	append_offsets(text, offsets);
	frame_index_free(frames);
	function_index_free(functions);
	line_index_free(lines);
	return g_string_free(text, false);
}

static char *describe_whole(void)
{
	struct object *object = fixture_open("program", NULL);
	char *text = describe(object);

	g_assert_null(object_take_notice(object));
	object_free(object);
	return text;
}

static void check_shipped(const char *whole, const char *pattern, bool keeps_lines)
{
	static const char *const dirs[] = { "absent", "given", NULL };
	struct object *object = object_open(open("program", O_RDONLY), "program", "root", NULL);
	g_autofree char *text = NULL, *notice = NULL;

	object_look_in(object, dirs);
	text = describe(object);
	notice = object_take_notice(object);
	if (!pattern || !notice || !g_pattern_match_simple(pattern, notice))
		g_assert_cmpstr(notice, ==, pattern);
	g_assert_null(object_take_notice(object));
	g_assert_cmpint(!!text, ==, keeps_lines);
	if (!pattern)
		g_assert_cmpstr(text, ==, whole);
	object_free(object);
}

static void enter_new_folder(void)
{
	char name[] = "case-XXXXXX";

	g_assert_cmpint(chdir(g_getenv("PWD")), ==, 0);
	g_assert_cmpint(chdir(g_mkdtemp(name)), ==, 0);
	g_assert_cmpint(g_mkdir_with_parents("given", 0700), ==, 0);
}

static void test_shipping(const void *data)
{
	const struct shipping *shipping = data;
	g_autofree char *whole = NULL;

	enter_new_folder();
	fixture_build(shipping->compiler, "program");
	whole = describe_whole();
	g_free(fixture_run("%s", shipping->script));
	check_shipped(whole, shipping->notice, shipping->keeps_lines);
}

static void build_here(const char *compiler, const char *flags)
{
	g_free(fixture_run("for f in main one/part two/part; do %s -O2 %s -c %s -o %s; done; %s",
			   compiler, flags, "\"$SRCDIR/selftests/fixtures/symbols/$f.c\"",
			   "${f%/*}.o", "gcc main.o one.o two.o -o program"));
}

static void test_split(const void *compiler)
{
	g_autofree char *whole = NULL;

	enter_new_folder();
	build_here(compiler, "");
	whole = describe_whole();
	build_here(compiler, "-gsplit-dwarf");
	check_shipped(whole, NULL, true);
	g_free(fixture_run("mv one.dwo main.dwo && rm two.dwo"));
	check_shipped(whole, "*main.dwo is missing*-gsplit-dwarf*", true);
	g_free(fixture_run("rm main.dwo && mkfifo main.dwo"));
	check_shipped(whole, "*main.dwo is missing*", true);
}

struct packing {
	const char *name;
	const char *compiler;
	const char *packer;
};

static const struct packing packings[] = {
	{ "/debug/dwp/gcc-4", "gcc -gdwarf-4", "dwp" },
	{ "/debug/dwp/clang-4", "clang -gdwarf-4", "llvm-dwp-14" },
	{ "/debug/dwp/clang-5", "clang -gdwarf-5", "llvm-dwp-14" },
};

static void test_package(const void *data)
{
	const struct packing *packing = data;
	g_autofree char *whole = NULL;

	enter_new_folder();
	build_here(packing->compiler, "");
	whole = describe_whole();
	build_here(packing->compiler, "-gsplit-dwarf");
	/* With main.dwo last, none of its parts begins a section. */
	g_free(fixture_run("%s -o program.dwp one.dwo two.dwo main.dwo && %s -o some one.dwo two.dwo",
			   packing->packer, packing->packer));
	g_free(fixture_run("mv main.dwo hidden && rm *.dwo"));
	check_shipped(whole, NULL, true);
	g_free(fixture_run("objcopy --compress-debug-sections program.dwp given/program.dwp && %s",
			   "rm program.dwp"));
	check_shipped(whole, NULL, true);
	g_free(fixture_run("mv some given/program.dwp"));
	check_shipped(whole, "*main.dwo, but the package *program.dwp *lacks it*", true);
	g_free(fixture_run("mv hidden main.dwo"));
	check_shipped(whole, NULL, true);
}

/* Gives the stripped program a .gnu_debugdata section with the output of @command. */
static void check_debug_data(const char *command, uint64_t offset, const char *pattern)
{
	struct function_index *functions;
	g_autofree char *notice = NULL;
	struct object *object;

	g_free(fixture_run("%s > packed && objcopy -S --add-section .gnu_debugdata=packed %s",
			   command, "whole program"));
	object = fixture_open("program", NULL);
	functions = function_index_new(object, NULL);
	g_assert_true(g_pattern_match_simple(pattern ? "program:0x*" : "program:step",
					     function_index_locate(functions, offset)));
	notice = object_take_notice(object);
	if (!pattern || !notice || !g_pattern_match_simple(pattern, notice))
		g_assert_cmpstr(notice, ==, pattern);
	function_index_free(functions);
	object_free(object);
}

static void test_debug_data(void)
{
	g_autoptr(GArray) step = NULL;
	uint64_t offset;

	enter_new_folder();
	fixture_build(GCC, "whole");
	step = fixture_instructions("whole", "step");
	offset = g_array_index(step, struct fixture_instruction, 0).offset;
	g_free(fixture_run("objcopy --only-keep-debug whole mini && objcopy -S -K step mini"));
	check_debug_data("xz < mini", offset, NULL);
	check_debug_data("head -c 1M /dev/zero | cat mini - | xz -0", offset, NULL);
	check_debug_data("xz < mini | head -c 200", offset, "*.gnu_debugdata*is damaged*");
	check_debug_data("echo text | xz", offset, "*holds no ELF file*");
	check_debug_data("head -c 128M /dev/zero | cat mini - | xz -0", offset, "*than 128 MB*");
}

static void write_setting(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);

	g_assert_no_errno(dprintf(fd, "%s", text));
	close(fd);
}

static void enter_user_namespace(void)
{
	g_autofree char *users = g_strdup_printf("%u %u 1", geteuid(), geteuid());
	g_autofree char *groups = g_strdup_printf("%u %u 1", getegid(), getegid());

	g_assert_no_errno(unshare(CLONE_NEWUSER));
	write_setting("/proc/self/setgroups", "deny");
	write_setting("/proc/self/uid_map", users);
	write_setting("/proc/self/gid_map", groups);
}

/* debuginfod listens on every interface, so leave it no other. */
static void confine_to_loopback(void)
{
	struct ifreq loopback = { .ifr_name = "lo", .ifr_flags = IFF_UP };
	int fd;

	if (geteuid())
		enter_user_namespace();
	g_assert_no_errno(unshare(CLONE_NEWNET));
	fd = socket(AF_INET, SOCK_DGRAM, 0);
	g_assert_no_errno(ioctl(fd, SIOCSIFFLAGS, &loopback));
	close(fd);
}

static unsigned int free_port(void)
{
	struct sockaddr_in address = { AF_INET, 0, { htonl(INADDR_LOOPBACK) }, { 0 } };
	int fd = socket(AF_INET, SOCK_STREAM, 0);
	socklen_t size = sizeof(address);

	g_assert_cmpint(bind(fd, (struct sockaddr *)&address, size), ==, 0);
	g_assert_cmpint(getsockname(fd, (struct sockaddr *)&address, &size), ==, 0);
	close(fd);
	return ntohs(address.sin_port);
}

static GPid start_server(unsigned int port)
{
	g_autofree char *command =
		g_strdup_printf("exec timeout 60 debuginfod -vvv -d :memory: -p %u -F served 2>log",
				port);
	char *argv[4] = { "/bin/sh", "-c", command };
	GPid pid;

	g_assert_true(g_spawn_async(NULL, argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &pid,
				    NULL));
	g_free(fixture_run("timeout 30 sh -c 'until %s; do sleep 0.1; done'",
			   "[ \"$(grep -sc atype=D log)\" = 2 ]"));
	return pid;
}

static void check_server(void)
{
	unsigned int port = free_port();
	g_autofree char *url = g_strdup_printf("http://127.0.0.1:%u", port);
	g_autofree char *whole = NULL;
	struct object *object;
	GPid server;

	enter_new_folder();
	fixture_build(GCC, "program");
	whole = describe_whole();
	g_free(fixture_run(DWZ("common") STRIP PUT("kept common", "served")));
	server = start_server(port);
	object = fixture_open("program", NULL);
	g_assert_null(object_debug_elf(object));
	object_free(object);

	g_setenv("no_proxy", "127.0.0.1", true);
	g_setenv("DEBUGINFOD_URLS", url, true);
	g_setenv("DEBUGINFOD_CACHE_PATH", "cache", true);
	check_shipped(whole, NULL, true);
	kill(server, SIGTERM);
	waitpid(server, NULL, 0);
	check_shipped(whole, NULL, true);
	g_setenv("DEBUGINFOD_CACHE_PATH", "empty-cache", true);
	check_shipped(whole, "*asking DEBUGINFOD_URLS failed*", false);
	g_unsetenv("DEBUGINFOD_URLS");
}

static void test_server(void)
{
	if (g_test_subprocess()) {
		confine_to_loopback();
		check_server();
		return;
	}
	g_test_trap_subprocess(NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
	g_test_trap_assert_passed();
}

/* As distributions build: the folder is relative, and libdw repeats it in some names. */
static void test_relative_paths(const void *compiler)
{
	g_autofree char *command =
		g_strconcat(compiler, " -fdebug-prefix-map=\"$PWD\"=./malloc", NULL);
	static const char *const paths[] = { "main.c", "mix.h", "one/part.c", "two/part.c" };
	struct line_index *lines;
	struct object *object;
	GPtrArray *files;

	enter_new_folder();
	fixture_build(command, "program");
	object = fixture_open("program", NULL);
	lines = line_index_new(object, NULL);
	files = (GPtrArray *)line_index_files(lines);
	for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
		g_autofree char *path = g_strconcat("malloc/", paths[i], NULL);

		g_assert_true(g_ptr_array_find(files, intern_find(path), NULL));
	}
	for (unsigned int i = 0; i < files->len; i++)
		g_assert_null(strstr(files->pdata[i], "malloc/malloc"));
	line_index_free(lines);
	object_free(object);
}

static void test_pieces(void)
{
	g_autoptr(GArray) cold = NULL;
	struct symbolizer *symbolizer;
	const struct target *line;
	bool met = false;

	enter_new_folder();
	g_free(fixture_run("gcc -O3 -g \"$SRCDIR/selftests/fixtures/debug/pieces.c\" -o program"));
	cold = fixture_instructions("program", "main.cold");
	symbolizer = fixture_symbolizer("program", NULL, NULL);
	line = fixture_find_line(symbolizer, fixture_mark("../debug/pieces.c", "cold") + 3,
				 NULL);
	g_assert_nonnull(line);
	for (unsigned int i = 0; i < cold->len; i++) {
		uint64_t offset = g_array_index(cold, struct fixture_instruction, i).offset;

		met |= fixture_locate(symbolizer, 1, offset) == line;
	}
	g_assert_true(met);
	symbolizer_free(symbolizer);
}

int main(int argc, char **argv)
{
	static const char *const compilers[] = {
		"gcc -gdwarf-4", "gcc -gdwarf-5", "clang -gdwarf-4", "clang -gdwarf-5",
	};
	g_autofree char *top = g_get_current_dir();

	g_test_init(&argc, &argv, NULL);
	g_setenv("PWD", top, true);
	g_unsetenv("DEBUGINFOD_URLS");
	for (size_t i = 0; i < G_N_ELEMENTS(shippings); i++) {
		g_autofree char *name = g_strconcat("/debug/", shippings[i].name, NULL);

		g_test_add_data_func(name, &shippings[i], test_shipping);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(compilers); i++) {
		g_autofree char *split = g_strconcat("/debug/dwo/", compilers[i], NULL);
		g_autofree char *paths = g_strconcat("/debug/paths/", compilers[i], NULL);

		g_test_add_data_func(g_strdelimit(split, " ", '_'), compilers[i], test_split);
		g_test_add_data_func(g_strdelimit(paths, " ", '_'), compilers[i],
				     test_relative_paths);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(packings); i++)
		g_test_add_data_func(packings[i].name, &packings[i], test_package);
	g_test_add_func("/debug/debugdata", test_debug_data);
	g_test_add_func("/debug/server", test_server);
	g_test_add_func("/debug/pieces", test_pieces);
	return g_test_run();
}
