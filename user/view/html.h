/* SPDX-License-Identifier: GPL-2.0 */
/* The report as one page that needs nothing else. Its parts are in page/. */
#ifndef VIEW_HTML_H
#define VIEW_HTML_H

#include <stdio.h>

#include "view/choice.h"

/* What every such page begins with. */
#define VIEW_HTML_START	"<!doctype html><!-- cozctl report -->"
#define VIEW_HTML_ROWS	200

void view_html(FILE *out, const struct analysis *analysis, const struct view_choice *choice);

/* The Makefile makes these from the files of page/. */
extern const unsigned char page_body[], page_style[], page_script[];

#endif
