#include "ui/widgets/pv-widget.h"

#include "ui/widgets/pv-style.h"

static gboolean
destroy_cb (gpointer widget)
{
  gtk_widget_destroy (widget);
  return G_SOURCE_REMOVE;
}

void
pv_widget_destroy_later (GtkWidget *widget)
{
  g_return_if_fail (GTK_IS_WIDGET (widget));

  g_idle_add_full (G_PRIORITY_DEFAULT_IDLE, destroy_cb, g_object_ref (widget), g_object_unref);
}

void
pv_widget_describe (GtkWidget *widget, const char *name)
{
  g_return_if_fail (GTK_IS_WIDGET (widget));

  atk_object_set_name (gtk_widget_get_accessible (widget), name);
  gtk_widget_set_tooltip_text (widget, name);
}

/* Entries here take names and numbers, and GTK's emoji chooser fails an assertion when it is closed early. An
 * entry has the focus before it can open the chooser, so this also reaches those that GTK makes itself. */
static void
offer_no_emoji (GtkWindow *window, GtkWidget *focus)
{
  if (GTK_IS_ENTRY (focus))
    gtk_entry_set_input_hints (GTK_ENTRY (focus), GTK_INPUT_HINT_NO_EMOJI);
}

/* A style sheet cannot ask whether the theme is dark. */
static void
mark_if_dark (GtkWidget *window)
{
  pv_style_set_class (window, "on-dark", pv_style_get_theme (window) == &pv_theme_dark);
}

void
pv_widget_prepare_window (GtkWindow *window)
{
  g_return_if_fail (GTK_IS_WINDOW (window));

  g_signal_connect (window, "set-focus", G_CALLBACK (offer_no_emoji), NULL);
  g_signal_connect (window, "style-updated", G_CALLBACK (mark_if_dark), NULL);
  offer_no_emoji (window, gtk_window_get_focus (window));
  mark_if_dark (GTK_WIDGET (window));
}
