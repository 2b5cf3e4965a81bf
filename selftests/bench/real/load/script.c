// SPDX-License-Identifier: GPL-2.0
/* Requests are large, since a round trip through the kernel is what takes longest to emulate. */
#include "script.h"

/* Enough to keep redis busy, and one for each of memcached's workers. */
#define REDIS_CLIENTS		4
#define MEMCACHED_CLIENTS	2

/* As many as redis keeps in a listpack. */
#define LISTPACK_ENTRIES	128
#define BITMAP_BITS		400000
#define FIELDS_PER_GET		8

#define KEYS			16384
#define KEYS_PER_FILL		1024
#define KEYS_PER_GET		24
#define KEY			"shop:catalogue:european-union:product-page:rendered-fragment:%05u"
#define GETS			32
#define JOURNAL_BYTES		100000

static struct script new_script(unsigned int clients)
{
	return (struct script){ g_array_new(FALSE, FALSE, sizeof(struct request)),
				g_array_new(FALSE, FALSE, sizeof(struct request)), clients };
}

static GString *add_request(GArray *requests, const char *text, const char *reply_end)
{
	struct request request = { g_string_new(text), reply_end };

	g_array_append_val(requests, request);
	return request.text;
}

struct script script_redis(void)
{
	struct script script = new_script(REDIS_CLIENTS);
	GString *hash = add_request(script.fill, "HSET user", ":" G_STRINGIFY(LISTPACK_ENTRIES) "\r\n");
	GString *set = add_request(script.fill, "ZADD scores", ":" G_STRINGIFY(LISTPACK_ENTRIES) "\r\n");
	GString *get = add_request(script.loop, "HMGET user", "value127\r\n");

	for (unsigned int i = 0; i < LISTPACK_ENTRIES; i++) {
		g_string_append_printf(hash, " field%u value%u", i, i);
		g_string_append_printf(set, " %u.25 member%u", i, i);
	}
	for (unsigned int i = 1; i <= FIELDS_PER_GET; i++)
		g_string_append_printf(get, " field%u", i * LISTPACK_ENTRIES / FIELDS_PER_GET - 1);
	g_string_append(hash, "\r\n");
	g_string_append(set, "\r\n");
	g_string_append(get, "\r\n");
	add_request(script.fill, "SETBIT seen " G_STRINGIFY(BITMAP_BITS) " 1\r\n", ":0\r\n");
	add_request(script.loop, "BITCOUNT seen\r\n", ":1\r\n");
	add_request(script.loop, "ZCOUNT scores 10 110\r\n", ":100\r\n");
	return script;
}

static void fill_memcached(GArray *fill)
{
	for (unsigned int first = 0; first < KEYS; first += KEYS_PER_FILL) {
		GString *text = add_request(fill, "", "MN\r\n");

		for (unsigned int i = first; i < first + KEYS_PER_FILL; i++)
			g_string_append_printf(text, "set " KEY " 0 0 5 noreply\r\nvalue\r\n", i);
		g_string_append(text, "mn\r\n");
	}
}

/* Each request appends to one journal, which all clients share and now and then start anew. */
struct script script_memcached(void)
{
	g_autofree char *journal = g_strnfill(JOURNAL_BYTES, 'x');
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	struct script script = new_script(MEMCACHED_CLIENTS);

	fill_memcached(script.fill);
	for (unsigned int i = 0; i < GETS; i++) {
		GString *text = add_request(script.loop, "", "value\r\nEND\r\n");

		if (!i)
			g_string_printf(text, "set journal 0 0 %d noreply\r\n%s\r\n", JOURNAL_BYTES,
					journal);
		g_string_append(text, "append journal 0 0 5 noreply\r\nentry\r\nget");
		for (unsigned int j = 0; j < KEYS_PER_GET; j++)
			g_string_append_printf(text, " " KEY, g_rand_int_range(random, 0, KEYS));
		g_string_append(text, "\r\n");
	}
	return script;
}
