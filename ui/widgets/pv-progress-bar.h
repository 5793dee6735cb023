/* Shows the progress of work on another thread. */
#pragma once

#include <gtk/gtk.h>

#include "core/base/pv-progress-sink.h"

/* Sets the fraction and the text of @bar to the latest report of @progress. Returns FALSE, and leaves @bar as
 * it was, until the work has reported anything. */
gboolean pv_progress_bar_update (GtkProgressBar *bar, PvProgressSink *progress);
