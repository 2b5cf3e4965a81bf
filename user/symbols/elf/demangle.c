// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf/demangle.h"

#include <glib.h>
#include <string.h>

/* Or libiberty's header declares a basename() that clashes with the C library's. */
#define HAVE_DECL_BASENAME 1
#if __has_include("libiberty/demangle.h")
#include <libiberty/demangle.h>	/* Debian's */
#else
#include <demangle.h>		/* Fedora's */
#endif

#define ANONYMOUS "(anonymous namespace)::"
#define IDENTIFIER G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

char *demangle(const char *symbol)
{
	/* Rust's older scheme is that of C++ with a hash at the end, and trying it is slow. */
	int style = g_str_has_prefix(symbol, "_Z") && !strstr(symbol, "17h") ? DMGL_GNU_V3 : DMGL_AUTO;
	char *text = cplus_demangle(symbol, style | DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP);

	return text ?: g_strdup(symbol);
}

/* What follows the bracket that closes the one at @text, or NULL. */
static const char *skip_brackets(const char *text, char closer)
{
	unsigned int depth = 1;

	for (const char *c = text + 1; *c; c++) {
		if (*c == *text)
			depth++;
		else if (*c == closer && c[-1] != '-' && !--depth)
			return c + 1;
	}
	return NULL;
}

/* What follows the part at @text that a user may leave out, or NULL if there is no such part. */
static const char *skip_optional(const char *text)
{
	if (g_str_has_prefix(text, ANONYMOUS))
		return text + strlen(ANONYMOUS);
	if (g_str_has_prefix(text, "[abi:"))
		return skip_brackets(text, ']');
	if (g_str_has_prefix(text, "::<"))
		return skip_brackets(text + 2, '>');
	if (*text == '<')
		return skip_brackets(text, '>');
	return NULL;
}

/* In "f(int)::{lambda()#1}::operator()()" the first list is not the function's own. */
static bool is_argument_list(const char *text)
{
	const char *rest = *text == '(' ? skip_brackets(text, ')') : NULL;

	return rest && !strpbrk(rest, "(:");
}

bool demangled_matches(const char *demangled, const char *name)
{
	/* Rust's newer scheme writes Type::method as <Type>::method. */
	bool is_wrapped = *demangled == '<' && *name != '<';
	const char *text = demangled + is_wrapped;

	while (text && *text) {
		if (!*name && is_argument_list(text))
			return true;
		if (*text == *name) {
			text++;
			name++;
		} else if (is_wrapped && *text == '>') {
			text++;
			is_wrapped = false;
		} else {
			text = skip_optional(text);
		}
	}
	return text && !*name;
}

char *demangled_word(const char *name)
{
	size_t end = strspn(name, IDENTIFIER ":"), start = end;

	/* Operators and much of the standard library are mangled as abbreviations. */
	if ((name[end] && name[end] != '(') || strstr(name, "operator") || strstr(name, "std::"))
		return g_strdup("");
	while (start && name[start - 1] != ':')
		start--;
	return g_strndup(name + start, end - start);
}

bool is_mangled(const char *symbol)
{
	return symbol && symbol[0] == '_' && (symbol[1] == 'Z' || symbol[1] == 'R');
}
