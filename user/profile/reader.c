// SPDX-License-Identifier: GPL-2.0
#include "profile/reader.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "profile/coz_import.h"
#include "profile/events.h"
#include "profile/gzip.h"
#include "profile/lines.h"
#include "profile/syntax.h"

#define HEAD_BYTES	256
#define RUN_START	PROFILE_RECORD_START ",\"event\":\"startup\""
#define COZ_RUN_START	COZ_RECORD_START "\"startup\""
#define TEXT_RUN_START	"startup\ttime="
#define NO_LINE_FEED	"each record must end with a line feed (LF or CRLF)"

struct parser {
	struct reader reader;
	struct coz_import import;

	/* A broken line, which was cut off if a new run follows it, and otherwise is this damage. */
	GError *suspicion;
	size_t suspect_line;
	bool suspect_may_count;
};

static bool may_begin(const char *text, const char *start)
{
	return syntax_may_begin(text, strlen(text), start);
}

static bool begins_run(const char *text)
{
	static const char *const starts[] = { RUN_START, COZ_RUN_START, TEXT_RUN_START };

	for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
		if (*text == *starts[i] && !strncmp(text, starts[i], strlen(starts[i])))
			return true;
	return false;
}

static bool may_count_visits(const char *text)
{
	return may_begin(text, PROFILE_RECORD_START ",\"event\":\"throughput\"") ||
	       may_begin(text, COZ_RECORD_START "\"throughput") ||
	       may_begin(text, "throughput") || may_begin(text, "progress");
}

static bool unreadable(const char *name, int cause, GError **err)
{
	const char *remedy = "Name a profile that `cozctl run` or `cozctl attach` wrote.";

	if (cause == EACCES)
		remedy = "Have its owner make it readable: chmod a+r FILE";
	else if (cause == ENOMEM)
		remedy = ERROR_MEMORY_REMEDY;
	return error_set(err, cause == ENOENT ? ERROR_NOT_FOUND : ERROR_FAILED,
			 "can't read %s: %s\n%s", name, g_strerror(cause), remedy);
}

static bool leave_out(struct reader *reader, const struct line *line)
{
	events_note_cut(reader, reader->line_number, may_count_visits(line->text));
	return true;
}

/* Takes back the error that @line has just caused, until the next line shows what it was. */
static bool suspect(struct parser *parser, const struct line *line)
{
	parser->suspicion = g_steal_pointer(parser->reader.err);
	parser->suspect_line = parser->reader.line_number;
	parser->suspect_may_count = may_count_visits(line->text);
	return true;
}

static bool settle_suspicion(struct parser *parser, const char *next)
{
	if (!parser->suspicion)
		return true;
	if (!begins_run(next)) {
		g_propagate_error(parser->reader.err, g_steal_pointer(&parser->suspicion));
		return false;
	}
	g_clear_error(&parser->suspicion);
	events_note_cut(&parser->reader, parser->suspect_line, parser->suspect_may_count);
	return true;
}

static bool read_json(struct parser *parser, const json_t *record)
{
	if (!json_is_object(record))
		return damaged(&parser->reader, "a record must be a JSON object");
	if (!json_object_get(record, "schema") && json_object_get(record, "type"))
		return coz_import_record(&parser->import, record);
	return coz_import_flush(&parser->import) && events_read(&parser->reader, record);
}

static bool read_unparsed(struct parser *parser, const struct line *line)
{
	struct reader *reader = &parser->reader;
	const char *text = line->text;
	struct syntax_error error;
	json_auto_t *value = syntax_parse(text, line->length, &error);
	/* A crash of the machine can leave zeros in place of the end of a file. */
	bool may_be_cut = (*text || reader->stage != BEFORE_RUN) &&
			  (may_begin(text, PROFILE_RECORD_START) || may_begin(text, COZ_RECORD_START));

	if (value)
		return read_json(parser, value);
	if (error.fault == SYNTAX_NO_MEMORY)
		return unreadable(reader->name, ENOMEM, reader->err);
	if (error.fault == SYNTAX_TOO_DENSE)
		return damaged(reader, "the line has too many values: they are over the limit of %d MiB",
			       SYNTAX_MAX_PARSED_MIB);
	if (error.fault == SYNTAX_OVERRUNS)
		return damaged(reader, NO_LINE_FEED);
	if (may_be_cut && line->is_last)
		return leave_out(reader, line);
	damaged(reader, "not a JSON record: %s", error.details.text);
	return may_be_cut && suspect(parser, line);
}

static bool read_text(struct parser *parser, const struct line *line)
{
	struct reader *reader = &parser->reader;
	const char *text = line->text;
	json_auto_t *record = NULL;

	if (strchr(text, '\r') && text[strcspn(text, "\r") + 1])
		return damaged(reader, NO_LINE_FEED);
	if (!syntax_has_room(line->length))
		return unreadable(reader->name, ENOMEM, reader->err);
	record = coz_text_parse(text);
	if (reader->stage == BEFORE_RUN || coz_record_is_whole(record))
		return coz_import_record(&parser->import, record);
	if (line->is_last)
		return leave_out(reader, line);
	return coz_import_record(&parser->import, record) || suspect(parser, line);
}

static bool is_text(const struct parser *parser, const char *text)
{
	return g_ascii_isalpha(*text) && (parser->import.in_run || coz_text_is_record(text));
}

/* What a file ended with, before another was joined to it with no line feed between. */
static bool read_remnant(struct parser *parser, const char *bytes, size_t length)
{
	g_autoptr(GString) copy = g_string_new_len(bytes, (gssize)length);
	size_t mark = strlen(SYNTAX_BYTE_ORDER_MARK);
	struct line line = { .text = copy->str, .is_last = true };

	if (length >= mark && !strcmp(copy->str + length - mark, SYNTAX_BYTE_ORDER_MARK))
		g_string_truncate(copy, length - mark);
	line.length = copy->len;
	/* Text may look whole, and yet have lost digits. */
	if (is_text(parser, line.text) || (*line.text && may_begin(line.text, TEXT_RUN_START)))
		return leave_out(&parser->reader, &line);
	return read_unparsed(parser, &line);
}

/* Each line tells its own format, so files of different ones may even be joined. */
static bool read_line(struct parser *parser, const struct line *line)
{
	struct reader *reader = &parser->reader;
	const char *end = line->text + line->length;
	struct line rest = *line;

	reader->line_number++;
	if (line->cause)
		return unreadable(reader->name, line->cause, reader->err);
	if (line->is_too_long)
		return damaged(reader, "the line is over the limit of %d MiB", PROFILE_MAX_LINE_MIB);
	if (!line->length)
		return true;
	if (!settle_suspicion(parser, line->text))
		return false;
	if (line->json)
		return read_json(parser, line->json);
	for (const char *at = line->text + 1; at < end; at++) {
		if (!begins_run(at))
			continue;
		if (!read_remnant(parser, rest.text, at - rest.text))
			return false;
		rest.text = at;
		rest.length = end - at;
	}
	return is_text(parser, rest.text) ? read_text(parser, &rest) : read_unparsed(parser, &rest);
}

static bool read_profile(struct profile *profile, FILE *stream, const char *name, GError **err)
{
	GError *error = NULL;
	struct parser parser = {
		.reader = { .profile = profile, .name = name, .stage = BEFORE_RUN, .err = &error,
			    .tree = tree_reader_new(profile->tree) },
		.import = { .reader = &parser.reader },
	};
	struct lines *lines = lines_new(stream);
	const struct line *line;
	bool ok = true;

	while (ok && (line = lines_next(lines)))
		ok = read_line(&parser, line);
	lines_free(lines);
	ok = ok && settle_suspicion(&parser, "") && coz_import_flush(&parser.import) &&
	     events_finish(&parser.reader);
	coz_import_clear(&parser.import);
	g_clear_error(&parser.suspicion);
	if (!ok)
		g_propagate_error(err, error);
	run_verdicts_clear(&parser.reader.verdicts);
	g_clear_pointer(&parser.reader.builds, builds_free);
	tree_reader_free(parser.reader.tree);
	return ok;
}

static size_t peek(FILE *stream, unsigned char *head, size_t size)
{
	size_t length = fread(head, 1, size, stream);

	/* The C library that we run on takes back any number of bytes. */
	for (size_t i = length; i--;)
		ungetc(head[i], stream);
	clearerr(stream);
	return length;
}

/* A trace begins with the byte of a line feed, and soon has one that no text would. */
static bool is_trace(FILE *stream)
{
	unsigned char head[HEAD_BYTES];
	size_t length = peek(stream, head, sizeof(head));
	bool is_binary = false;

	for (size_t i = 0; i < length; i++)
		is_binary |= head[i] && head[i] < ' ' && !g_ascii_isspace(head[i]);
	return is_binary && *head == '\n';
}

static bool read_plain(struct profile *profile, FILE *stream, const char *name, GError **err)
{
	if (!is_trace(stream))
		return read_profile(profile, stream, name, err);
	if (profile->read_trace)
		return profile->read_trace(stream, name, profile->trace_data, err);
	return error_set(err, ERROR_DAMAGED, "%s looks like a Perfetto trace, not a profile\n%s",
			 name, "Open it in Perfetto, or with: cozctl query");
}

static bool read_gzipped(struct profile *profile, FILE *packed, const char *name, GError **err)
{
	g_autoptr(GError) error = NULL;
	enum gzip_ending ending;
	FILE *plain = gzip_open(packed, &ending);
	bool ok = plain && read_plain(profile, plain, name, &error);

	if (plain)
		fclose(plain);
	if (ending == GZIP_NO_MEMORY)
		return unreadable(name, ENOMEM, err);
	if (ending == GZIP_DAMAGED)
		return error_set(err, ERROR_DAMAGED, "%s is a damaged gzip file\n%s", name,
				 "Copy it again, or save what is left of it with: zcat FILE");
	if (ending == GZIP_TOO_LARGE)
		return error_set(err, ERROR_DAMAGED, "%s unpacks to over %d times its size\n%s",
				 name, GZIP_MAX_RATIO, "If you trust it, unpack it first: gunzip FILE");
	if (ending == GZIP_CUT)
		profile_note(profile, "%s is a gzip file that is cut off; %s", name,
			     "it is used as far as it goes.");
	if (!ok)
		g_propagate_error(err, g_steal_pointer(&error));
	return ok;
}

bool profile_read_stream(struct profile *profile, FILE *stream, const char *name, GError **err)
{
	unsigned char head[HEAD_BYTES];

	if (gzip_has_magic(head, peek(stream, head, sizeof(head))))
		return read_gzipped(profile, stream, name, err);
	return read_plain(profile, stream, name, err);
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
