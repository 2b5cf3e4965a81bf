// SPDX-License-Identifier: GPL-2.0
#include "symbols/machines.h"

#include "symbols/runtime.h"

#define PROGRAMS	"java|node|nodejs|deno|bun|python|pypy|ruby|perl|php|php-fpm|lua|luajit|dotnet|beam"
#define LIBRARIES	"jvm|node|python|pypy|ruby|perl|php|lua|luajit|coreclr"
#define PROGRAM_NAME	"^(" PROGRAMS ")([0-9][0-9.]*[dt]?|\\.smp)?( \\(deleted\\))?$"
#define LIBRARY_NAME	"^lib(" LIBRARIES ")[-0-9.]*[dt]?\\.so"

bool names_virtual_machine(const char *path)
{
	g_autofree char *base = g_path_get_basename(path);

	return g_regex_match_simple(PROGRAM_NAME "|" LIBRARY_NAME, base, G_REGEX_RAW, 0);
}

bool is_virtual_machine(const struct object *object)
{
	return names_virtual_machine(object_path(object)) ||
	       runtime_generates_code(runtime_of(object));
}
