/* The Trace Event format of Chrome, which Perfetto opens. */
#pragma once

#include "core/place/pv-timeline.h"

/* Writes @timeline, which is finished, as a trace. Errors name the file. */
gboolean pv_trace_write (const char *path, const PvTimeline *timeline, GError **error);
