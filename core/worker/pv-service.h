/* What placeviz-worker does. */
#pragma once

#include <glib.h>

/* Answers the requests that come over the socket with that @descriptor, until it is closed. If that happens
 * in the middle of one, the process ends at once. */
gboolean pv_service_run (int descriptor, GError **error);
