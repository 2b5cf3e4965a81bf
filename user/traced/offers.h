/* SPDX-License-Identifier: GPL-2.0 */
/* The data sources that the service's producers offer. */
#ifndef TRACED_OFFERS_H
#define TRACED_OFFERS_H

#include "traced/port.h"

struct offer {
	char *source;
	char *producer;
};

/* A new array of struct offer, or NULL. */
GArray *offers_list(struct port *port, GError **err);

#endif
