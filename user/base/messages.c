// SPDX-License-Identifier: GPL-2.0
#include "base/messages.h"

struct messages {
	void (*warning)(const char *text, void *data);
	void (*note)(const char *text, void *data);
	void *data;
	GPtrArray *kept;	/* ended by NULL */
};

struct messages *messages_new(void (*warning)(const char *text, void *data),
			      void (*note)(const char *text, void *data), void *data)
{
	struct messages *messages = g_new(struct messages, 1);

	*messages = (struct messages){ warning, note, data, g_ptr_array_new_with_free_func(g_free) };
	g_ptr_array_add(messages->kept, NULL);
	return messages;
}

void messages_free(struct messages *messages)
{
	g_ptr_array_unref(messages->kept);
	g_free(messages);
}

bool messages_want_notes(const struct messages *messages)
{
	return messages->note;
}

void messages_note(const struct messages *messages, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	if (messages->note)
		messages->note(text, messages->data);
}

void messages_warn(const struct messages *messages, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	if (messages->warning)
		messages->warning(text, messages->data);
}

void messages_warn_and_keep(struct messages *messages, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	g_ptr_array_insert(messages->kept, (int)messages->kept->len - 1, g_strdup(text));
	messages_warn(messages, "%s", text);
}

const char *const *messages_kept(const struct messages *messages)
{
	return (const char *const *)messages->kept->pdata;
}
