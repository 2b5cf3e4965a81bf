/* SPDX-License-Identifier: GPL-2.0 */
/* The data sources that the service's producers offer. */
#ifndef PERFETTO_OFFERS_H
#define PERFETTO_OFFERS_H

#include "perfetto/port.h"

struct offer {
	char *source;
	char *producer;
};

/* A new array of struct offer, or NULL. */
GArray *offers_list(struct port *port, GError **err);

#endif
