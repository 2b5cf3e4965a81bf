/* SPDX-License-Identifier: GPL-2.0 */
/* Values that several parts of the report's JSON have. Each json_t * is a new one. */
#ifndef VIEW_JSON_VALUES_H
#define VIEW_JSON_VALUES_H

#include "analysis/attribution.h"

json_t *json_of_sentences(char *const *sentences);

/* Null for NULL. */
json_t *json_of_spelling(const struct target *target);

json_t *json_of_location(const struct target *target);
void json_set_target(json_t *object, const struct target *target);

/* The parts of @code's own time, or null if it has none. */
json_t *json_of_time(const struct attribution *code);

#endif
