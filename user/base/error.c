// SPDX-License-Identifier: GPL-2.0
#include "base/error.h"

#include <errno.h>

GQuark error_domain(void)
{
	return g_quark_from_static_string("coz");
}

int error_number(const GError *error)
{
	static const int numbers[] = {
		[ERROR_FAILED] = EIO,
		[ERROR_USAGE] = EINVAL,
		[ERROR_NOT_FOUND] = ENOENT,
		[ERROR_DAMAGED] = EBADMSG,
		[ERROR_BUSY] = EBUSY,
		[ERROR_DENIED] = EPERM,
		[ERROR_NO_MODULE] = ENODEV,
		[ERROR_CANCELLED] = ECANCELED,
		[ERROR_FORGOTTEN] = ESTALE,
		[ERROR_NO_SERVICE] = ECONNREFUSED,
		[ERROR_DISCONNECTED] = ECONNRESET,
		[ERROR_TIMED_OUT] = ETIMEDOUT,
		[ERROR_WRITES_FILE] = EOPNOTSUPP,
		[ERROR_STOPPED] = EALREADY,
		[ERROR_UNPROBEABLE] = EIO,
		[ERROR_STALE] = EBUSY,
	};

	return error->domain == error_domain() ? numbers[error->code] : EIO;
}

bool error_set(GError **err, enum error_kind kind, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_propagate_error(err, g_error_new_valist(error_domain(), (int)kind, format, args));
	va_end(args);
	return false;
}

void error_join(GError **first, GError *later)
{
	g_autofree char *earlier = NULL;

	if (!*first) {
		*first = later;
		return;
	}
	if (later && !g_str_equal((*first)->message, later->message)) {
		earlier = (*first)->message;
		(*first)->message = g_strconcat(earlier, "\n", later->message, NULL);
	}
	g_clear_error(&later);
}

bool error_may_pass(GError *problem, GError **err)
{
	if (problem->code != ERROR_USAGE) {
		g_error_free(problem);
		return true;
	}
	g_propagate_error(err, problem);
	return false;
}
