// SPDX-License-Identifier: GPL-2.0
#include "profile/lines.h"

#include <errno.h>
#include <glib.h>

#include "profile/records.h"
#include "profile/syntax.h"

#define BATCH_BYTES	((size_t)128 << 10)
#define BATCHES_AHEAD	4

struct batch {
	GArray *lines;
	GStringChunk *texts;
	size_t size;
	GThread *parser;	/* NULL if it has none, or none any more */
};

struct lines {
	FILE *stream;
	GString *buffer;
	bool has_ended;
	GQueue ahead;
	struct batch *current;
	unsigned int position;
};

static void *parse_batch(void *data)
{
	const struct batch *batch = data;

	for (unsigned int i = 0; i < batch->lines->len; i++) {
		struct line *line = &g_array_index(batch->lines, struct line, i);
		struct syntax_error error;

		if (*line->text == '{' && !line->is_too_long)
			line->json = syntax_parse(line->text, line->length, &error);
	}
	return NULL;
}

static void await_batch(struct batch *batch)
{
	if (batch->parser)
		g_thread_join(g_steal_pointer(&batch->parser));
}

static void free_batch(void *data)
{
	struct batch *batch = data;

	await_batch(batch);
	for (unsigned int i = 0; i < batch->lines->len; i++)
		json_decref(g_array_index(batch->lines, struct line, i).json);
	g_array_unref(batch->lines);
	g_string_chunk_free(batch->texts);
	g_free(batch);
}

/* getline() would take any amount of memory. */
static struct line fetch_line(struct lines *lines, GStringChunk *texts)
{
	GString *buffer = g_string_truncate(lines->buffer, 0);
	struct line line = { 0 };
	int byte;

	while (buffer->len <= PROFILE_MAX_LINE_BYTES &&
	       (byte = getc_unlocked(lines->stream)) != EOF && byte != '\n')
		g_string_append_c(buffer, (char)byte);
	line.cause = ferror(lines->stream) ? errno ?: EIO : 0;
	line.is_too_long = buffer->len > PROFILE_MAX_LINE_BYTES;
	line.is_last = line.cause || line.is_too_long || feof(lines->stream);
	line.text = syntax_skip_padding(buffer->str);
	line.length = buffer->str + buffer->len - line.text;
	line.text = g_string_chunk_insert_len(texts, line.text, (gssize)line.length);
	return line;
}

static struct batch *fetch_batch(struct lines *lines)
{
	struct batch *batch = g_new0(struct batch, 1);

	batch->lines = g_array_new(FALSE, FALSE, sizeof(struct line));
	batch->texts = g_string_chunk_new(BATCH_BYTES);
	while (batch->size < BATCH_BYTES && !lines->has_ended) {
		struct line line = fetch_line(lines, batch->texts);

		g_array_append_val(batch->lines, line);
		batch->size += sizeof(line) + line.length;
		lines->has_ended = line.is_last;
	}
	/* So a small file needs no thread. */
	if (!lines->has_ended)
		batch->parser = g_thread_try_new("parser", parse_batch, batch, NULL);
	if (!batch->parser)
		parse_batch(batch);
	return batch;
}

struct lines *lines_new(FILE *stream)
{
	struct lines *lines = g_new0(struct lines, 1);

	lines->stream = stream;
	lines->buffer = g_string_new(NULL);
	return lines;
}

void lines_free(struct lines *lines)
{
	g_clear_pointer(&lines->current, free_batch);
	g_queue_clear_full(&lines->ahead, free_batch);
	g_string_free(lines->buffer, TRUE);
	g_free(lines);
}

/* A long line takes much memory once it is parsed, so only one is held at a time. */
static bool may_fetch(struct lines *lines)
{
	const struct batch *last = g_queue_peek_tail(&lines->ahead);

	return !lines->has_ended && lines->ahead.length < BATCHES_AHEAD &&
	       (!last || last->size < 2 * BATCH_BYTES);
}

const struct line *lines_next(struct lines *lines)
{
	if (!lines->current || lines->position == lines->current->lines->len) {
		g_clear_pointer(&lines->current, free_batch);
		while (may_fetch(lines))
			g_queue_push_tail(&lines->ahead, fetch_batch(lines));
		lines->current = g_queue_pop_head(&lines->ahead);
		lines->position = 0;
		if (!lines->current)
			return NULL;
		await_batch(lines->current);
	}
	return &g_array_index(lines->current->lines, struct line, lines->position++);
}
