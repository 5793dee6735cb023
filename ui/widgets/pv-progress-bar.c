#include "ui/widgets/pv-progress-bar.h"

gboolean
pv_progress_bar_show_gauge (GtkProgressBar *bar, PvGauge *gauge)
{
  g_return_val_if_fail (GTK_IS_PROGRESS_BAR (bar), FALSE);
  g_return_val_if_fail (gauge != NULL, FALSE);

  PvProgress progress = pv_gauge_read (gauge);
  g_autofree char *text = NULL;

  if (progress.n_steps == 0)
    return FALSE;

  text = pv_progress_to_string (&progress);
  g_object_set (bar, "fraction", progress.fraction, "text", text, NULL);
  return TRUE;
}
