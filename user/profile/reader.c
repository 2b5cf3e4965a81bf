// SPDX-License-Identifier: GPL-2.0
#include "profile/reader.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "profile/coz_import.h"
#include "profile/events.h"
#include "profile/lines.h"
#include "profile/syntax.h"

#define HEAD_BYTES 256

static bool may_begin(const char *text, const char *start)
{
	return syntax_may_begin(text, strlen(text), start);
}

static bool read_json(struct reader *reader, struct coz_import *import, const json_t *record)
{
	if (!json_object_get(record, "schema") && json_object_get(record, "type"))
		return coz_import_record(import, record);
	return coz_import_flush(import) && events_read(reader, record);
}

static bool read_broken_json(struct reader *reader, const struct line *line)
{
	const char *text = line->text;
	json_error_t error;
	json_auto_t *value = syntax_parse(text, line->length, &error);

	if (value)
		return damaged(reader, "a record must be a JSON object");
	if (syntax_overruns(&error))
		return damaged(reader, "each record must end with a line feed (LF or CRLF)");
	/* A crash of the machine can leave zeros in place of the end of a file. */
	if (!line->is_last || (!*text && reader->stage == BEFORE_RUN) ||
	    !(may_begin(text, PROFILE_RECORD_START) || may_begin(text, COZ_RECORD_START)))
		return damaged(reader, "not a JSON record: %s", error.text);
	events_note_cut(reader,
			may_begin(text, PROFILE_RECORD_START ",\"event\":\"throughput\"") ||
			may_begin(text, COZ_RECORD_START "\"throughput"));
	return true;
}

static bool read_text(struct reader *reader, struct coz_import *import, const char *text,
		      bool is_last)
{
	json_auto_t *record = coz_text_parse(text);

	if (strchr(text, '\r') && text[strcspn(text, "\r") + 1])
		return damaged(reader, "each record must end with a line feed (LF or CRLF)");
	if (!is_last || reader->stage == BEFORE_RUN || coz_record_is_whole(record))
		return coz_import_record(import, record);
	events_note_cut(reader, may_begin(text, "throughput") || may_begin(text, "progress"));
	return true;
}

static bool unreadable(const char *name, int cause, GError **err)
{
	return error_set(err, cause == ENOENT ? ERROR_NOT_FOUND : ERROR_FAILED,
			 "can't read %s: %s\n%s", name, g_strerror(cause), cause == EACCES ?
			 "Have its owner make it readable: chmod a+r FILE" :
			 "Name a profile that `cozctl run` or `cozctl attach` wrote.");
}

/* Each line tells its own format, so files of different ones may even be joined. */
static bool read_line(struct reader *reader, struct coz_import *import, const struct line *line)
{
	reader->line_number++;
	if (line->cause)
		return unreadable(reader->name, line->cause, reader->err);
	if (line->is_too_long)
		return damaged(reader, "the line is over the limit of %d MiB", PROFILE_MAX_LINE_MIB);
	if (line->json)
		return read_json(reader, import, line->json);
	if (g_ascii_isalpha(*line->text) && (import->in_run || coz_text_is_record(line->text)))
		return read_text(reader, import, line->text, line->is_last);
	return !line->length || read_broken_json(reader, line);
}

static bool read_profile(struct profile *profile, FILE *stream, const char *name, GError **err)
{
	struct reader reader = {
		.profile = profile, .name = name, .stage = BEFORE_RUN, .err = err,
	};
	struct coz_import import = { .reader = &reader };
	struct lines *lines = lines_new(stream);
	const struct line *line;
	bool ok = true;

	while (ok && (line = lines_next(lines)))
		ok = read_line(&reader, &import, line);
	lines_free(lines);
	ok = ok && coz_import_flush(&import);
	coz_import_clear(&import);
	if (ok)
		events_finish(&reader);
	return ok;
}

/* A trace begins with the byte of a line feed, and soon has one that no text would. */
static bool is_trace(FILE *stream)
{
	unsigned char head[HEAD_BYTES];
	size_t length = fread(head, 1, sizeof(head), stream);
	bool is_binary = false;

	/* The C library that we run on takes back any number of bytes. */
	for (size_t i = length; i--;) {
		is_binary |= head[i] && head[i] < ' ' && !g_ascii_isspace(head[i]);
		ungetc(head[i], stream);
	}
	clearerr(stream);
	return is_binary && *head == '\n';
}

bool profile_read_stream(struct profile *profile, FILE *stream, const char *name, GError **err)
{
	if (!is_trace(stream))
		return read_profile(profile, stream, name, err);
	if (profile->read_trace)
		return profile->read_trace(stream, name, profile->trace_data, err);
	return error_set(err, ERROR_DAMAGED, "%s looks like a Perfetto trace, not a profile\n%s",
			 name, "Open it in Perfetto, or with: cozctl query");
}

/* A file read twice would double the evidence, and narrow the intervals for nothing. */
static bool is_repeat(GHashTable *seen, FILE *stream)
{
	struct stat status;

	if (fstat(fileno(stream), &status))
		return false;
	return !g_hash_table_add(seen, g_strdup_printf("%ju:%ju", (uintmax_t)status.st_dev,
						       (uintmax_t)status.st_ino));
}

bool profile_read_files(struct profile *profile, const char *const *paths, GError **err)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	bool ok = true;

	for (; ok && *paths; paths++) {
		bool is_stdin = !strcmp(*paths, "-");
		const char *name = is_stdin ? "standard input" : *paths;
		FILE *stream = is_stdin ? stdin : fopen(*paths, "re");

		if (!stream)
			return unreadable(name, errno, err);
		if (is_repeat(seen, stream))
			profile_note(profile, "%s was given twice, and counts once.", name);
		else
			ok = profile_read_stream(profile, stream, name, err);
		if (!is_stdin)
			fclose(stream);
	}
	return ok;
}
