// SPDX-License-Identifier: GPL-2.0
#include "library/spool.h"

struct spool {
	struct cozctl_output output;
	GAsyncQueue *arrivals;	/* strings of whole records */
	GMutex lock;		/* over the rest, and each call of the writer */
	GString *unwritten;
	bool finished;
};

struct spool *spool_new(const struct cozctl_output *output)
{
	struct spool *spool = g_new0(struct spool, 1);

	spool->output = *output;
	spool->arrivals = g_async_queue_new_full(g_free);
	spool->unwritten = g_string_new(NULL);
	g_mutex_init(&spool->lock);
	return spool;
}

void spool_free(struct spool *spool)
{
	g_mutex_clear(&spool->lock);
	g_string_free(spool->unwritten, TRUE);
	g_async_queue_unref(spool->arrivals);
	g_free(spool);
}

void spool_append(const GString *records, void *spool)
{
	g_async_queue_push(((struct spool *)spool)->arrivals, g_strdup(records->str));
}

static int write_out(struct spool *spool)
{
	GString *text = spool->unwritten;
	char *records;
	int result;

	while ((records = g_async_queue_try_pop(spool->arrivals))) {
		g_string_append(text, records);
		g_free(records);
	}
	result = text->len ? spool->output.write(text->str, text->len, spool->output.data) : 0;
	if (result < 0)
		return result;
	g_string_truncate(text, 0);
	return 0;
}

int spool_flush(struct spool *spool)
{
	int result;

	g_mutex_lock(&spool->lock);
	result = spool->finished ? COZCTL_ALREADY_STOPPED : write_out(spool);
	g_mutex_unlock(&spool->lock);
	return result;
}

int spool_finish(struct spool *spool, bool keep)
{
	int result;

	g_mutex_lock(&spool->lock);
	result = keep ? write_out(spool) : 0;
	/* After a failure, a read may still fetch what is left. */
	spool->finished = !result;
	g_mutex_unlock(&spool->lock);
	return result;
}
