// SPDX-License-Identifier: GPL-2.0
#include "symbols/machines.h"

#include "symbols/runtime.h"

#define PROGRAMS	"java|node|nodejs|deno|bun|python|pypy|ruby|perl|php|php-fpm|lua|luajit|dotnet|beam"
#define LIBRARIES	"jvm|node|python|pypy|ruby|perl|php|lua|luajit|coreclr"

bool names_virtual_machine(const char *path)
{
	g_autofree char *base = g_path_get_basename(path);

	return g_regex_match_simple("^((" PROGRAMS ")([0-9][0-9.]*[dt]?|\\.smp)?( \\(deleted\\))?$|"
				    "lib(" LIBRARIES ")[-0-9.]*[dt]?\\.so)", base, G_REGEX_RAW, 0);
}

bool is_virtual_machine(const struct object *object)
{
	return names_virtual_machine(object_path(object)) ||
	       runtime_generates_code(runtime_of(object));
}
