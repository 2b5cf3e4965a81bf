// SPDX-License-Identifier: GPL-2.0
#include "view/sentences.h"

void sentences_add(GPtrArray *sentences, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_ptr_array_add(sentences, g_strdup_vprintf(format, arguments));
	va_end(arguments);
}

char **sentences_finish(GPtrArray *sentences)
{
	g_ptr_array_add(sentences, NULL);
	return (char **)g_ptr_array_free(sentences, FALSE);
}
