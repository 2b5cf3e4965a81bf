// SPDX-License-Identifier: GPL-2.0
#include "symbols/spec.h"

#include <coz_abi.h>
#include <string.h>

#include "base/error.h"
#include "symbols/syscall.h"

#define FORMS	"FUNCTION, LIB:FUNCTION, FILE:LINE, usdt:PROVIDER:PROBE or syscall:NAME"

static bool is_word(char letter)
{
	return g_ascii_isalnum(letter) || letter == '_';
}

/* The length of the word at @text, with the signs that belong to it if it names a C++ operator. */
static size_t word_length(const char *text)
{
	size_t length = 0, signs;

	while (is_word(text[length]))
		length++;
	if (length != strlen("operator") || !g_str_has_prefix(text, "operator"))
		return length;
	signs = text[length] == ',' ? 1 : strspn(text + length, "<=>!+-*/%&|^");
	/* In "operator=step" it is a plain word. */
	return is_word(text[length + signs]) ? length : length + signs;
}

static size_t token_length(const char *text)
{
	if (g_str_has_prefix(text, "::") || g_str_has_prefix(text, "->"))
		return 2;
	return is_word(*text) ? word_length(text) : 1;
}

/* The first @separator that is no part of a name, as those in map<K, V>::operator= are. */
static const char *find_separator(const char *text, char separator)
{
	size_t depth = 0;

	for (size_t length; *text; text += length) {
		length = token_length(text);
		if (length > 1)
			continue;
		if (*text == separator && !depth)
			return text;
		if (strchr("<([{", *text))
			depth++;
		else if (strchr(">)]}", *text) && depth)
			depth--;
	}
	return NULL;
}

/* No function's name begins with a digit. */
enum spec_form spec_form(const char *site)
{
	const char *colon = strrchr(site, ':');

	if (g_str_has_prefix(site, SPEC_USDT_PREFIX))
		return SPEC_USDT;
	if (g_str_has_prefix(site, SPEC_SYSCALL_PREFIX))
		return SPEC_SYSCALL;
	if (!colon || (colon > site && colon[-1] == ':'))
		return SPEC_FUNCTION;
	if (g_str_has_prefix(colon, ":0x"))
		return SPEC_OFFSET;
	return g_ascii_isdigit(colon[1]) || colon[1] == '-' ? SPEC_LINE : SPEC_FUNCTION;
}

const char *spec_split(const char *site, char **lib)
{
	const char *colon = spec_form(site) == SPEC_FUNCTION ? find_separator(site, ':') :
							       strrchr(site, ':');

	*lib = colon ? g_strndup(site, (size_t)(colon - site)) : NULL;
	return colon ? colon + 1 : site;
}

/* In a line or a probe, LIB is the first of three fields. */
static char *without_first_of_three(const char *prefix, const char *fields, char **lib)
{
	const char *colon = strchr(fields, ':');
	bool has_lib = colon != strrchr(fields, ':');

	*lib = has_lib ? g_strndup(fields, (size_t)(colon - fields)) : NULL;
	return g_strconcat(prefix, has_lib ? colon + 1 : fields, NULL);
}

char *spec_without_lib(const char *site, char **lib)
{
	switch (spec_form(site)) {
	case SPEC_SYSCALL:
		*lib = NULL;
		return g_strdup(site);
	case SPEC_USDT:
		return without_first_of_three(SPEC_USDT_PREFIX, site + strlen(SPEC_USDT_PREFIX),
					      lib);
	case SPEC_LINE:
		return without_first_of_three("", site, lib);
	default:
		return g_strdup(spec_split(site, lib));
	}
}

char *spec_binary_path(const char *site)
{
	g_autofree char *lib = NULL;

	g_free(spec_without_lib(site, &lib));
	return lib && strchr(lib, '/') ? g_canonicalize_filename(lib, NULL) : NULL;
}

int spec_syscall(const char *site)
{
	return spec_form(site) == SPEC_SYSCALL ?
	       syscall_find(site + strlen(SPEC_SYSCALL_PREFIX), ERROR_USAGE, NULL) : -1;
}

static bool is_usdt(const char *site)
{
	g_auto(GStrv) words = g_strsplit(site, ":", 4);

	return g_strv_length(words) == 3 && words[1][0] && words[2][0];
}

bool spec_check(const char *site, GError **err)
{
	g_autofree char *lib = NULL, *binary = NULL;
	g_autofree char *bare = spec_without_lib(site, &binary);
	const char *rest = spec_split(site, &lib);
	bool has_both = rest[0] && (!lib || lib[0]) && (!binary || binary[0]);

	if (!site[0])
		return error_set(err, ERROR_USAGE, "The progress point is empty. Give " FORMS ".");
	switch (spec_form(site)) {
	case SPEC_SYSCALL:
		return syscall_find(site + strlen(SPEC_SYSCALL_PREFIX), ERROR_USAGE, err) >= 0;
	case SPEC_USDT:
		return (has_both && is_usdt(bare)) ||
		       error_set(err, ERROR_USAGE,
				 "'%s' is not usdt:PROVIDER:PROBE. Give both names, as in usdt:postgresql:query__done.",
				 site);
	case SPEC_LINE:
		return (has_both && bare[0] != ':' &&
			g_ascii_string_to_unsigned(rest, 10, 1, INT_MAX, NULL, NULL)) ||
		       error_set(err, ERROR_USAGE,
				 "'%s' is not FILE:LINE. Give a file and a line from 1, as in main.c:42.",
				 site);
	case SPEC_OFFSET:
		return (has_both &&
			g_ascii_string_to_unsigned(rest + 2, 16, 0, COZ_MAX_OFFSET, NULL, NULL)) ||
		       error_set(err, ERROR_USAGE,
				 "'%s' is not OBJECT:0xOFFSET. Copy it from a report, as in nginx:0x4a2f0.",
				 site);
	default:
		return has_both ||
		       error_set(err, ERROR_USAGE,
				 "'%s' has nothing on one side of its colon. Give " FORMS ".",
				 site);
	}
}

static char *trimmed(const char *start, const char *end)
{
	return g_strstrip(end ? g_strndup(start, (size_t)(end - start)) : g_strdup(start));
}

static char **split_sites(const char *text)
{
	GPtrArray *sites = g_ptr_array_new();
	const char *comma;

	for (; (comma = find_separator(text, ',')); text = comma + 1)
		g_ptr_array_add(sites, trimmed(text, comma));
	g_ptr_array_add(sites, trimmed(text, NULL));
	g_ptr_array_add(sites, NULL);
	return (char **)g_ptr_array_free(sites, false);
}

static bool check_sites(const char *text, char **sites, bool is_latency, GError **err)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

	if (is_latency && !sites[1] && spec_form(*sites) != SPEC_FUNCTION &&
	    spec_form(*sites) != SPEC_OFFSET)
		return error_set(err, ERROR_USAGE,
				 "The latency '%s' has no end, and is no function. Give FUNCTION, or BEGIN,END[,END...].",
				 text);
	if (!is_latency && sites[1])
		return error_set(err, ERROR_USAGE,
				 "'%s' is more than one point. Give each its own -p, or use --latency BEGIN,END.",
				 text);
	for (; *sites; sites++) {
		if (!spec_check(*sites, err))
			return false;
		if (!g_hash_table_add(seen, *sites))
			return error_set(err, ERROR_USAGE,
					 "The latency '%s' names '%s' twice. Its begin and ends must all differ.",
					 text, *sites);
	}
	return true;
}

bool point_spec_parse(const char *text, bool is_latency, struct point_spec *spec, GError **err)
{
	const char *equals = find_separator(text, '=');
	g_auto(GStrv) sites = split_sites(equals ? equals + 1 : text);
	g_autofree char *name = trimmed(text, equals);

	*spec = (struct point_spec){ 0 };
	if (equals && !name[0])
		return error_set(err, ERROR_USAGE,
				 "'%s' has an empty name. Give NAME=SPEC, or leave out the '='.",
				 text);
	if (!check_sites(text, sites, is_latency, err))
		return false;
	spec->name = g_steal_pointer(&name);
	spec->begin = is_latency ? g_strdup(sites[0]) : NULL;
	spec->sites = g_strdupv(is_latency ? sites + 1 : sites);
	return true;
}

void point_spec_clear(struct point_spec *spec)
{
	g_clear_pointer(&spec->name, g_free);
	g_clear_pointer(&spec->begin, g_free);
	g_clear_pointer(&spec->sites, g_strfreev);
}
