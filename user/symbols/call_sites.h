/* SPDX-License-Identifier: GPL-2.0 */
/* The probes that time the calls of a function, from entry to return. */
#ifndef SYMBOLS_CALL_SITES_H
#define SYMBOLS_CALL_SITES_H

#include "symbols/probe_sites.h"

/*
 * @sites (struct probe_site) are those that count the calls of @spec. Returns a new array of struct
 * coz_probe for @point, exits first. What the times will leave out goes into the objects' notices.
 */
GArray *call_sites_probes(struct symbolizer *symbolizer, const char *spec, const GArray *sites,
			  uint32_t point, GError **err);

#endif
