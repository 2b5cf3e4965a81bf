// SPDX-License-Identifier: GPL-2.0
/* USDT notes, as compilers write them and as other tools leave them. */
#include <string.h>

#include "base/error.h"
#include "symbols/elf/usdt.h"
#include "symbols/probe_sites.h"
#include "symbols_fixture.h"

#define NOP		0x90
#define SEMAPHORE_VALUE	0x100
/* A note's site, base and semaphore come right before its provider. */
#define NOTE_NAMES	"fixture\0twice"
#define ADDRESSES_SIZE	(3 * sizeof(uint64_t))

struct image {
	char *bytes;
	size_t size;
	char *note;	/* the first one's addresses */
};

static struct image build(const char *flags)
{
	struct image image;

	g_free(fixture_run("gcc -O2 -s %s %s -o program", flags,
			   "\"$SRCDIR/selftests/fixtures/symbols/points.c\""));
	g_assert_true(g_file_get_contents("program", &image.bytes, &image.size, NULL));
	image.note = memmem(image.bytes, image.size, NOTE_NAMES, sizeof(NOTE_NAMES));
	g_assert_nonnull(image.note);
	image.note -= ADDRESSES_SIZE;
	return image;
}

static GArray *list(const struct image *image)
{
	struct object *object;
	GArray *sites;

	g_assert_true(g_file_set_contents_full("copy", image->bytes, (ssize_t)image->size,
					       G_FILE_SET_CONTENTS_NONE, 0600, NULL));
	object = fixture_open("copy", NULL);
	sites = usdt_list(object);
	object_free(object);
	return sites;
}

static void check_sites(const struct image *image, unsigned int count)
{
	g_autoptr(GArray) sites = list(image);

	g_assert_cmpuint(sites->len, ==, count);
	for (unsigned int i = 0; i < sites->len; i++) {
		const struct usdt_site *site = &g_array_index(sites, struct usdt_site, i);

		g_assert_cmpstr(site->spec, ==, "usdt:fixture:twice");
		g_assert_cmpuint((uint8_t)image->bytes[site->offset], ==, NOP);
		g_assert_cmpuint(*(uint16_t *)(image->bytes + site->semaphore), ==,
				 SEMAPHORE_VALUE);
	}
}

static void move(struct image *image, int64_t site, int64_t base, int64_t semaphore)
{
	int64_t addresses[3];

	memcpy(addresses, image->note, sizeof(addresses));
	addresses[0] += site;
	addresses[1] += base;
	addresses[2] += semaphore;
	memcpy(image->note, addresses, sizeof(addresses));
}

static void test_addresses(const void *flags)
{
	struct image image = build(flags);

	check_sites(&image, 2);
	/* As if the file had been moved in memory since the note was written. */
	move(&image, 0x5000, 0x5000, 0x5000);
	check_sites(&image, 2);
	move(&image, 1, 0, 0);
	check_sites(&image, 1);
	move(&image, -1, 0, 1);
	check_sites(&image, 1);
	move(&image, 0, 0, -1 + (1 << 20));
	check_sites(&image, 1);
	g_free(image.bytes);
}

static void test_damage(void)
{
	struct image image = build("");
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	char *header = image.note - sizeof(Elf64_Nhdr) - sizeof("stapsdt");

	for (int round = 0; round < 500; round++) {
		char *byte = header + g_rand_int_range(random, 0, 96), saved = *byte;
		g_autoptr(GArray) sites = NULL;

		*byte = (char)g_rand_int(random);
		sites = list(&image);
		for (unsigned int i = 0; i < sites->len; i++) {
			const struct usdt_site *site = &g_array_index(sites, struct usdt_site, i);

			g_assert_cmpuint((uint8_t)image.bytes[site->offset], ==, NOP);
			g_assert_cmpuint(site->semaphore, <, image.size);
		}
		*byte = saved;
	}
	g_free(image.bytes);
}

static void test_refusals(void)
{
	struct symbolizer *symbolizer;
	GError *err = NULL;

	g_free(build("").bytes);
	symbolizer = fixture_symbolizer("program", NULL, NULL);
	g_assert_null(probe_sites_find(symbolizer, "usdt:fixture:twise", &err));
	fixture_assert_error(&err, ERROR_NOT_FOUND, "*nearest are:\n  usdt:fixture:twice");
	symbolizer_free(symbolizer);

	fixture_build("gcc", "program");
	symbolizer = fixture_symbolizer("program", NULL, NULL);
	g_assert_null(probe_sites_find(symbolizer, "usdt:fixture:twice", &err));
	fixture_assert_error(&err, ERROR_NOT_FOUND, "*has no USDT probes*");
	symbolizer_free(symbolizer);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_data_func("/usdt/addresses/pie", "-fpie -pie", test_addresses);
	g_test_add_data_func("/usdt/addresses/no-pie", "-no-pie", test_addresses);
	g_test_add_func("/usdt/damage", test_damage);
	g_test_add_func("/usdt/refusals", test_refusals);
	return g_test_run();
}
