// SPDX-License-Identifier: GPL-2.0
#include "view/json_values.h"

#include "profile/syntax.h"

json_t *json_of_sentences(char *const *sentences)
{
	json_t *array = json_array();

	for (; *sentences; sentences++)
		json_array_append_new(array, syntax_string(*sentences));
	return array;
}

json_t *json_of_spelling(const struct target *target)
{
	g_autofree char *spelling = target ? target_spelling(target) : NULL;

	return syntax_string(spelling);
}

json_t *json_of_location(const struct target *target)
{
	json_t *object = profile_target_json(target);

	if (target->kind == TARGET_FUNCTION)
		json_object_set_new(object, "function", json_of_spelling(target));
	return object;
}

void json_set_target(json_t *object, const struct target *target)
{
	json_object_set_new(object, "target", json_of_spelling(target));
	json_object_set_new(object, "kind", json_string(target_kind_name(target->kind)));
}

json_t *json_of_time(const struct attribution *code)
{
	json_t *object;

	if (code->total_ns <= 0)
		return json_null();
	object = json_object();
	for (enum coz_wait wait = 0; wait < COZ_NR_WAITS; wait++)
		if (wait_is_in_call(wait))
			syntax_set_real(object, wait ? wait_name(wait) : "cpu",
					attribution_time_in(code, wait));
	return object;
}
