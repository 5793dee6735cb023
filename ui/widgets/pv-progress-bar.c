#include "ui/widgets/pv-progress-bar.h"

gboolean
pv_progress_bar_update (GtkProgressBar *bar, PvProgressSink *progress)
{
  g_return_val_if_fail (GTK_IS_PROGRESS_BAR (bar), FALSE);
  g_return_val_if_fail (progress != NULL, FALSE);

  double fraction = 0;
  g_autofree char *text = pv_progress_sink_dup_text (progress, &fraction);

  if (!text)
    return FALSE;
  g_object_set (bar, "fraction", fraction, "text", text, NULL);
  return TRUE;
}
