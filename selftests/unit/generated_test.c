// SPDX-License-Identifier: GPL-2.0
/* Generated code: perf maps, jitdumps, the runtimes' names, and the targets that come of them. */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../fuzz/hotspot_image.h"
#include "base/error.h"
#include "symbols/jit/generated.h"
#include "symbols/jit/jitdump.h"
#include "symbols/jit/perf_map.h"
#include "symbols/symbolizer.h"
#include "symbols_fixture.h"

#define SPACE		7
#define SCRIPT		"/srv/shop/lib/cart.js"
#define SPOILT_SCRIPT	"\1\0\0\0\0\0\0\0\2\2\2\2\2\2\2\2rt.js"
#define CODE_SIZE	32

struct fixture {
	struct symbolizer *symbolizer;
	struct generated *space;
	struct perf_map map;
	struct jitdump dump;
	GByteArray *records;
	int fd;
	int memory_fd;
};

static char *read_script(const char *path, void *unused G_GNUC_UNUSED)
{
	g_assert_cmpstr(path, ==, SCRIPT);
	return g_strdup("function price() { return 1 + 1; }\r\n"
			"function total() { price();      }\r\n"
			"function handle() { total();     }");
}

static void set_up(struct fixture *self, const void *unused G_GNUC_UNUSED)
{
	const uint32_t header[10] = { 0x4a695444, 1, sizeof(header) };

	self->symbolizer = symbolizer_new(NULL, NULL);
	self->space = symbolizer_add_space(self->symbolizer, SPACE);
	generated_set_script_reader(self->space, (struct script_reader){ read_script, NULL });
	self->records = g_byte_array_append(g_byte_array_new(), (void *)header, sizeof(header));
	self->fd = memfd_create("generated", 0);
}

static void tear_down(struct fixture *self, const void *unused G_GNUC_UNUSED)
{
	close(self->fd);
	if (self->memory_fd)
		close(self->memory_fd);
	g_byte_array_unref(self->records);
	symbolizer_free(self->symbolizer);
}

static void append_map(struct fixture *self, const char *text)
{
	struct jit_sink sink = generated_sink(self->space, JIT_PERF_MAP);

	g_assert_cmpint(write(self->fd, text, strlen(text)), ==, strlen(text));
	perf_map_read(&self->map, self->fd, &sink);
}

/* As "cart.js:total@2 cart.js:price", with a ! after each that is out of scope. */
static void assert_frames(struct fixture *self, uint64_t address, const char *expected)
{
	g_autoptr(GArray) frames = g_array_new(false, false, sizeof(struct frame));
	g_autoptr(GString) text = g_string_new(NULL);

	symbolizer_frames(self->symbolizer, SPACE, COZ_SPACE_OFFSET(address), frames);
	for (unsigned int i = 0; i < frames->len; i++) {
		const struct frame *frame = &g_array_index(frames, struct frame, i);

		g_string_append_printf(text, "%s%s", i ? " " : "", frame->function.name);
		if (frame->file)
			g_string_append_printf(text, "@%u", frame->line);
		g_string_append(text, frame->flags & FRAME_IN_SCOPE ? "" : "!");
	}
	g_assert_cmpstr(text->str, ==, expected);
}

/* As "1000-1020 1100-1110". */
static void assert_selects(struct fixture *self, const char *spec, const char *expected)
{
	g_autoptr(GString) text = g_string_new(NULL);
	g_autoptr(GError) error = NULL;
	g_autofree struct target *target = symbolizer_find(self->symbolizer, spec, &error);
	struct selector selector;

	g_assert_no_error(error);
	selector_init(&selector);
	g_assert_true(symbolizer_select(self->symbolizer, target, &selector, NULL));
	for (unsigned int i = 0; i < selector.ranges->len; i++) {
		struct coz_range range = g_array_index(selector.ranges, struct coz_range, i);

		g_assert_cmpuint(COZ_PLACE_OBJECT(range.start), ==, SPACE);
		g_string_append_printf(text, "%s%llx-%llx", i ? " " : "",
				       COZ_PLACE_OFFSET(range.start), COZ_PLACE_OFFSET(range.end));
	}
	selector_clear(&selector);
	g_assert_cmpstr(text->str, ==, expected);
}

static void test_names(struct fixture *self, const void *unused G_GNUC_UNUSED)
{
	static const char *const names[][2] = {
		{ "long com.shop.Cart$Line.price(int, java.lang.String)", "java:com.shop.Cart$Line.price" },
		{ "int java.lang.String.hashCode()", "java:java.lang.String.hashCode!" },
		{ "void Cart$$Lambda$1/0x0000000800c00a08.run()", "java:Cart$$Lambda!" },
		{ "StubRoutines (1)", "jit:StubRoutines (1)!" },
		{ "JS:~get price /srv/my shop/cart.js:2:15", "cart.js:get price" },
		{ "JS:* file:///srv/a%20b.mjs:10:37", "a b.mjs:anonymous@10.37" },
		{ "JS:^emit node:events:467:44", "node/events:emit!" },
		{ "JS:*parse /srv/node_modules/qs/parse.js:1:9", "parse.js:parse!" },
		{ "py::Cart.price:/srv/cart.py", "cart.py:Cart.price" },
		{ "py::dumps:/usr/lib/python3.12/json/__init__.py", "__init__.py:dumps!" },
		{ "py::get:/srv/env/x/site-packages/api.py", "api.py:get!" },
		{ "py::bad\xff:/srv/cart.py", "cart.py:bad\xef\xbf\xbd" },
	};

	generated_set_runtime(self->space, RUNTIME_JAVA);
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		g_autofree char *line = g_strdup_printf("0x00007f0000001000 20 %s\n", names[i][0]);

		append_map(self, line);
		assert_frames(self, 0x7f000000101f, names[i][1]);
	}
}

static void test_saved_forms(struct fixture *self, const void *unused G_GNUC_UNUSED)
{
	g_autofree char *long_name = g_strnfill(200000, 'a');

	append_map(self, "\xef\xbb\xbf");
	append_map(self, "1000 10 one\r\n\r\n\nnonsense\n-1 10 minus\n2000 0 empty\n");
	append_map(self, "3000 10 ");
	append_map(self, long_name);
	append_map(self, " 5000 10 inside\n4000\t0x10\ttw");
	assert_frames(self, 0x1000, "jit:one");
	assert_frames(self, 0x1010, "");
	assert_frames(self, 0x2000, "");
	assert_frames(self, 0x5000, "");
	assert_frames(self, 0x4000, "jit:tw");
	append_map(self, "o\n");
	assert_frames(self, 0x4000, "jit:two");
	g_assert_cmpint(ftruncate(self->fd, PERF_MAP_MAX_BYTES + 1), ==, 0);
	append_map(self, "");
	g_assert_cmpstr(self->map.fault, ==, "it is larger than 256 MiB");
}

static void test_later_code_wins(struct fixture *self, const void *unused G_GNUC_UNUSED)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	int owners[256] = { 0 };

	for (int i = 1; i < 200; i++) {
		int start = g_rand_int_range(random, 0, 230), size = g_rand_int_range(random, 1, 26);
		g_autofree char *line = g_strdup_printf("%x %x f%d\n", start, size, i);

		append_map(self, line);
		for (int at = start; at < start + size; at++) {
			for (int old = owners[at], j = 0; old && j < 256; j++)
				owners[j] = owners[j] == old ? 0 : owners[j];
			owners[at] = i;
		}
		for (int at = 0; at < 256; at++) {
			g_autofree char *name = g_strdup_printf("jit:f%d", owners[at]);

			assert_frames(self, at, owners[at] ? name : "");
		}
	}
}

static void test_recompiled(struct fixture *self, const void *unused G_GNUC_UNUSED)
{
	g_autofree struct target *price = NULL;
	uint64_t arrivals;

	append_map(self, "1000 20 JS:~price /srv/a.js:1:9\n1100 20 JS:~tax /srv/a.js:2:9\n");
	price = symbolizer_find(self->symbolizer, "price", NULL);
	arrivals = symbolizer_target_binary(self->symbolizer, price)->arrivals;
	append_map(self, "2000 20 JS:*tax /srv/a.js:2:9\n3000 20 JS:*price /srv/a.js:1:9\n");
	assert_frames(self, 0x2000, "a.js:tax");
	g_assert_cmpuint(symbolizer_target_binary(self->symbolizer, price)->arrivals, ==, arrivals);
	assert_frames(self, 0x3000, "a.js:price");
	g_assert_cmpuint(symbolizer_target_binary(self->symbolizer, price)->arrivals, >, arrivals);
	assert_selects(self, "a.js:price", "1000-1020 3000-3020");
	append_map(self, "1010 20 JS:*tax /srv/a.js:2:9\n");
	assert_selects(self, "price", "3000-3020");
	assert_selects(self, "file:a.js", "1010-1030 1100-1120 2000-2020 3000-3020");
}

static void test_refusals(struct fixture *self, const void *unused G_GNUC_UNUSED)
{
	g_autoptr(GError) several = NULL, missing = NULL;

	append_map(self, "1000 b py::price:/srv/a/cart.py\n2000 b py::price:/srv/b/cart.py\n"
		   "3000 b py::dumps:/usr/lib/python3.12/json/__init__.py\n");
	g_assert_null(symbolizer_find(self->symbolizer, "price", &several));
	g_assert_error(several, error_domain(), ERROR_USAGE);
	g_assert_nonnull(strstr(several->message, "/srv/b/cart.py:price"));
	assert_selects(self, "/srv/b/cart.py:price", "2000-200b");
	assert_selects(self, "dumps", "3000-300b");
	g_assert_null(symbolizer_find(self->symbolizer, "prise", &missing));
	g_assert_error(missing, error_domain(), ERROR_NOT_FOUND);
	g_assert_nonnull(strstr(missing->message, "cart.py:price"));
}

#define PUT(bytes, type, ...) \
	({ type values[] = { __VA_ARGS__ }; g_byte_array_append(bytes, (void *)values, sizeof(values)); })

static void add_record(struct fixture *self, uint32_t type, GByteArray *body)
{
	PUT(self->records, uint32_t, type, body->len + 16, 0, 0);
	g_byte_array_append(self->records, body->data, body->len);
	g_byte_array_unref(body);
}

static void add_load(struct fixture *self, uint64_t address, const char *name)
{
	GByteArray *body = PUT(g_byte_array_new(), uint64_t, 0, address, address, CODE_SIZE, 0);

	g_byte_array_append(body, (void *)name, strlen(name) + 1);
	add_record(self, 0, PUT(body, uint64_t, [CODE_SIZE / 8 - 1] = 0));
}

/* One line for each half of the code. */
static void add_lines(struct fixture *self, uint64_t address, uint64_t bias, const char *file,
		      uint32_t first, uint32_t second)
{
	GByteArray *body = PUT(g_byte_array_new(), uint64_t, address, 2);

	for (int i = 0; i < 2; i++) {
		PUT(body, uint64_t, address + bias + i * CODE_SIZE / 2);
		PUT(body, uint32_t, i ? second : first, 30);
		g_byte_array_append(body, (void *)file, sizeof(SCRIPT));
	}
	add_record(self, 2, PUT(body, uint8_t, 0, 0, 0));
}

/* With the last @unflushed bytes still in the writer's buffer. */
static void read_dump(struct fixture *self, size_t size, size_t unflushed)
{
	struct jit_sink sink = generated_sink(self->space, JIT_DUMP);
	struct jitdump_file file = {
		self->fd, size - unflushed, self->records->data + size - unflushed, unflushed
	};

	g_assert_cmpint(pwrite(self->fd, self->records->data, file.size, 0), ==, file.size);
	jitdump_read(&self->dump, &file, &sink);
}

static void test_dump_moves(struct fixture *self, const void *unused G_GNUC_UNUSED)
{
	add_lines(self, 0x1000, 0, SCRIPT, 4, 5);
	add_load(self, 0x1000, "price");
	add_record(self, 1, PUT(g_byte_array_new(), uint64_t, 0, 0x2000, 0x1000, 0x2000, CODE_SIZE, 0));
	for (size_t size = 0; size <= self->records->len; size++)
		read_dump(self, size, 0);
	assert_frames(self, 0x1000, "");
	assert_frames(self, 0x200f, "jit:price@4");
	assert_selects(self, "cart.js:5", "2010-2020");
	PUT(self->records, uint32_t, 0, 3, 0, 0);
	read_dump(self, self->records->len, 0);
	g_assert_cmpstr(self->dump.fault, ==, "a record is damaged");
}

static void test_inlined_by_v8(struct fixture *self, const void *unused G_GNUC_UNUSED)
{
	add_lines(self, 0x1000, JIT_V8_LINE_BIAS, SPOILT_SCRIPT, 1, 1);
	add_load(self, 0x1000, "JS:^price " SCRIPT ":1:15");
	add_lines(self, 0x1100, JIT_V8_LINE_BIAS, SPOILT_SCRIPT, 2, 2);
	add_load(self, 0x1100, "JS:^total " SCRIPT ":2:15");
	add_lines(self, 0x1200, JIT_V8_LINE_BIAS, SPOILT_SCRIPT, 3, 1);
	add_load(self, 0x1200, "JS:*handle " SCRIPT ":3:16");
	read_dump(self, self->records->len, 150);
	assert_frames(self, 0x1000, "cart.js:price");
	assert_frames(self, 0x1200, "cart.js:handle@3");
	assert_frames(self, 0x1210, "cart.js:handle@3 cart.js:total@2 cart.js:price@1");
	assert_selects(self, "total", "1100-1120 1210-1220");
	assert_selects(self, "handle>price", "1210-1220");
}

/* Its loop is from 8 to 37, with a poll at 32. It has calls that end at 48, in price, and at 56. */
static uint64_t load_jvm(struct fixture *self, const char *flags)
{
	g_autofree char *line = NULL;
	uint64_t code;

	g_free(fixture_run("gcc %s -nostdlib -static -o jvm \"$SRCDIR/selftests/fuzz/seeds/hotspot.S\" %s",
			   flags, "-Wl,-e0,-Ttext=0,--oformat=binary,--build-id=none"));
	self->memory_fd = open("jvm", O_RDONLY);
	g_assert_cmpint(read(self->memory_fd, &code, sizeof(code)), ==, sizeof(code));
	generated_set_runtime(self->space, RUNTIME_JAVA);
	generated_set_hotspot(self->space, hotspot_new(vm_structs_new(self->memory_fd, image_export, NULL)));
	line = g_strdup_printf("%lx 40 int Cart.handle(int)\n", code);
	append_map(self, line);
	return code;
}

static void test_a_java_loop_goes_by_its_poll(struct fixture *self, const void *unused G_GNUC_UNUSED)
{
	uint64_t code = load_jvm(self, "");

	assert_frames(self, code + 7, "java:Cart.handle@2");
	assert_frames(self, code + 8, "java:Cart.handle@2 java:Cart.price@134");
	assert_frames(self, code + 29, "java:Cart.handle@2 java:Cart.price@134");
	assert_frames(self, code + 48, "java:Cart.handle@2");
	assert_frames(self, code + 56, "java:Cart.handle");
}

static void test_java_by_safepoints_alone(struct fixture *self, const void *unused G_GNUC_UNUSED)
{
	uint64_t code = load_jvm(self, "-DPLAIN");

	assert_frames(self, code + 7, "java:Cart.handle");
	assert_frames(self, code + 8, "java:Cart.handle java:Cart.price");
	assert_frames(self, code + 40, "java:Cart.handle java:Cart.price");
	assert_frames(self, code + 47, "java:Cart.handle java:Cart.price");
	assert_frames(self, code + 48, "java:Cart.handle");
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
#define ADD(name) g_test_add("/generated/" #name, struct fixture, NULL, set_up, test_##name, tear_down)
	ADD(names);
	ADD(saved_forms);
	ADD(later_code_wins);
	ADD(recompiled);
	ADD(refusals);
	ADD(dump_moves);
	ADD(inlined_by_v8);
	ADD(a_java_loop_goes_by_its_poll);
	ADD(java_by_safepoints_alone);
	return g_test_run();
}
