/* Shows the progress of a run. */
#pragma once

#include <gtk/gtk.h>

#include "ui/state/pv-gauge.h"

/* Sets the fraction and the text of @bar from @gauge. Returns FALSE, and leaves @bar as it was, until the run
 * has reported any progress. */
gboolean pv_progress_bar_show_gauge (GtkProgressBar *bar, PvGauge *gauge);
