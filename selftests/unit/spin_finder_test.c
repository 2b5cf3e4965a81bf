// SPDX-License-Identifier: GPL-2.0
/* Which samples are spinning: on the instructions that loops really run, and on random bytes. */
#include "objects/spin_finder.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "symbols/elf/spin_loops.h"
#include "symbols_fixture.h"

#define RANDOM_SIZE 96

static bool add_sample(struct spin_finder *finder, uint64_t place, uint64_t caller, int syscall)
{
	g_autofree struct coz_sample *sample = g_malloc0(sizeof(*sample) + 2 * sizeof(__u64));

	sample->nr_frames = 2;
	sample->frames[0] = place;
	sample->frames[1] = caller;
	sample->syscall = (int16_t)syscall;
	return spin_finder_add(finder, sample);
}

static bool is_spinning(struct spin_finder *finder, uint64_t offset)
{
	return add_sample(finder, COZ_PLACE(1, offset), 0, COZ_NO_SYSCALL);
}

static void build_loops(const char *compiler)
{
	g_free(fixture_run("%s -fPIE -pie -rdynamic -Wl,-z,now -o loops %s -pthread -ldl", compiler,
			   "\"$SRCDIR/selftests/fixtures/loops.c\""));
}

/* A sample may come too early to be known, but none may once the loop has been round. */
static void check_loop(char **words)
{
	struct symbolizer *symbolizer = fixture_symbolizer(words[1], NULL, NULL);
	struct spin_finder *finder = spin_finder_new(symbolizer);
	bool spins = g_str_has_prefix(words[0], "spins");

	g_assert_cmpuint(g_strv_length(words), >, 100);
	for (char **word = words + 2; *word; word++)
		is_spinning(finder, g_ascii_strtoull(*word, NULL, 16));
	for (char **word = words + 2; *word; word++) {
		uint64_t offset = g_ascii_strtoull(*word, NULL, 16);

		if (is_spinning(finder, offset) != spins ||
		    fixture_covers(spin_finder_ranges(finder), 1, offset) != spins) {
			g_test_message("%s is misjudged at %s+0x%s", words[0], words[1], *word);
			g_test_fail();
			break;
		}
	}
	spin_finder_forget_object(finder, 1);
	g_assert_cmpuint(spin_finder_ranges(finder)->len, ==, 0);
	spin_finder_free(finder);
	symbolizer_free(symbolizer);
}

static void check_loops(void)
{
	g_autofree char *output = fixture_run(
		"strip -o stripped loops && %s ./stripped $(%s) && %s",
		"GLIBC_TUNABLES=glibc.pthread.mutex_spin_count=2000",
		"nm -D loops | grep -oE '(spins|works)_.*'",
		"OMP_WAIT_POLICY=active ./stripped spins_in_openmp");
	g_auto(GStrv) lines = g_strsplit(g_strchomp(output), "\n", -1);

	g_assert_cmpuint(g_strv_length(lines), >, 30);
	for (char **line = lines; *line; line++) {
		g_auto(GStrv) words = g_strsplit(*line, " ", -1);

		check_loop(words);
	}
}

/* Only a sample in the system call says what the loop's call does. */
static void check_yield(void)
{
	g_autofree char *after = fixture_run(
		"objdump -d --no-show-raw-insn --disassemble=yields loops | grep -A1 -w call | tail -1");
	uint64_t end = g_ascii_strtoull(after, NULL, 16);
	struct symbolizer *symbolizer = fixture_symbolizer("loops", NULL, NULL);
	struct spin_finder *finder = spin_finder_new(symbolizer);

	g_assert_false(is_spinning(finder, end));
	g_assert_false(add_sample(finder, 0, COZ_PLACE(1, end - 1), SYS_getpid));
	g_assert_false(is_spinning(finder, end));
	g_assert_true(add_sample(finder, 0, COZ_PLACE(1, end - 1), SYS_sched_yield));
	g_assert_true(is_spinning(finder, end));
	g_assert_true(is_spinning(finder, end - 5));
	spin_finder_free(finder);
	symbolizer_free(symbolizer);
}

/* Its own few instructions spin too. */
static void test_yield_function(void)
{
	g_autofree char *path = g_strchomp(fixture_run("gcc -print-file-name=libc.so.6"));
	g_autofree char *after = fixture_run(
		"objdump -d --no-show-raw-insn --start-address=0x$(nm -D %s | %s) %s | %s", path,
		"awk '/ sched_yield@/ { print $1 }'", path, "grep -m1 -A1 -w syscall | tail -1");
	uint64_t end = g_ascii_strtoull(after, NULL, 16);
	struct symbolizer *symbolizer = fixture_symbolizer(path, NULL, NULL);
	struct spin_finder *finder = spin_finder_new(symbolizer);

	g_assert_true(add_sample(finder, COZ_PLACE(1, end - 1), 0, SYS_sched_yield));
	g_assert_true(is_spinning(finder, end));
	g_assert_true(is_spinning(finder, end - 2));
	spin_finder_free(finder);
	symbolizer_free(symbolizer);
}

static void check_first_sample(void)
{
	g_autofree char *pause = fixture_run(
		"objdump -d --no-show-raw-insn loops | sed -n '/<spins_/,$p' | grep -m1 -w pause");
	struct symbolizer *symbolizer = fixture_symbolizer("loops", NULL, NULL);
	struct spin_finder *finder = spin_finder_new(symbolizer);

	g_assert_false(is_spinning(finder, g_ascii_strtoull(pause, NULL, 16)));
	g_assert_true(is_spinning(finder, g_ascii_strtoull(pause, NULL, 16)));
	spin_finder_free(finder);
	symbolizer_free(symbolizer);
}

static void test_compiled(const void *compiler)
{
	build_loops(compiler);
	check_loops();
	check_yield();
	check_first_sample();
}

static void fill_with_code(uint8_t *code, GRand *random)
{
	/* pause, a load, a test, a count, xchg and a store; then the first bytes of jumps. */
	static const uint8_t pairs[][2] = {
		{ 0xf3, 0x90 }, { 0x8b, 0x07 }, { 0x85, 0xc0 }, { 0xff, 0xc1 }, { 0x87, 0x07 },
		{ 0x89, 0x06 }, { 0x74 }, { 0x75 }, { 0xeb },
	};

	for (size_t i = 0; i < RANDOM_SIZE; i += 2) {
		const uint8_t *pair = pairs[g_rand_int(random) % G_N_ELEMENTS(pairs)];

		code[i] = pair[0];
		code[i + 1] = pair[1] ?: (uint8_t)(2 * g_rand_int_range(random, -8, 4));
	}
	for (int i = g_rand_int_range(random, 0, 4) ? 4 : 4 * RANDOM_SIZE; i--;)
		code[g_rand_int(random) % RANDOM_SIZE] = (uint8_t)g_rand_int(random);
}

/* Whatever the bytes, the spans are in order and in the file, and no spin is taken back. */
static void test_random_code(void)
{
	struct operation_decoder *decoder = operation_decoder_new();
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	int fd = memfd_create("code", MFD_CLOEXEC);
	unsigned int found = 0;

	for (int round = 0; round < 1000; round++) {
		struct spin_loops *loops = spin_loops_new(decoder);
		const GArray *spans = spin_loops_spans(loops);
		bool spins[RANDOM_SIZE + 8];
		uint8_t code[RANDOM_SIZE];

		fill_with_code(code, random);
		g_assert_cmpint(pwrite(fd, code, sizeof(code), 0), ==, sizeof(code));
		for (size_t i = 0; i < G_N_ELEMENTS(spins); i++)
			spins[i] = spin_loops_look_at(loops, fd, i);
		spin_loops_note_yield(loops, fd, g_rand_int(random) % G_N_ELEMENTS(spins));
		for (size_t i = 0; i < G_N_ELEMENTS(spins); i++)
			g_assert_cmpint(spin_loops_look_at(loops, -1, i), >=, spins[i]);
		for (unsigned int i = 0; i < spans->len; i++) {
			const struct span *span = &g_array_index(spans, struct span, i);

			g_assert_cmpuint(span->start, <, span->end);
			g_assert_cmpuint(span->end, <=, RANDOM_SIZE);
			g_assert_true(!i || span[-1].end < span->start);
		}
		found += !!spans->len;
		spin_loops_free(loops);
	}
	g_assert_cmpuint(found, >, 300);
	close(fd);
	operation_decoder_free(decoder);
}

int main(int argc, char **argv)
{
	static const char *const compilers[] = {
		"gcc -O0", "gcc -O1", "gcc -O2", "clang -O0", "clang -O1", "clang -O2",
	};

	g_test_init(&argc, &argv, NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(compilers); i++) {
		g_autofree char *path = g_strdelimit(g_strconcat("/spins/", compilers[i], NULL), " ", '_');

		g_test_add_data_func(path, compilers[i], test_compiled);
	}
	g_test_add_func("/spins/yield-function", test_yield_function);
	g_test_add_func("/spins/random-code", test_random_code);
	return g_test_run();
}
