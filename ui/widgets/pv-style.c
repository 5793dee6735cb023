#include "ui/widgets/pv-style.h"

/* Text whose red, green and blue add up to more than this is light, so its background is dark. */
#define MID_GREY_SUM 1.5

const PvTheme *
pv_style_get_theme (GtkWidget *widget)
{
  g_return_val_if_fail (GTK_IS_WIDGET (widget), NULL);

  GdkRGBA text;

  gtk_style_context_get_color (gtk_widget_get_style_context (widget), gtk_widget_get_state_flags (widget),
                               &text);
  return text.red + text.green + text.blue > MID_GREY_SUM ? &pv_theme_dark : &pv_theme_light;
}

GdkRGBA
pv_style_to_rgba (PvColour colour)
{
  return (GdkRGBA){ .red = (colour >> 16) / 255.0,
                    .green = (colour >> 8 & 0xff) / 255.0,
                    .blue = (colour & 0xff) / 255.0,
                    .alpha = 1 };
}

void
pv_style_set_class (GtkWidget *widget, const char *name, gboolean is_set)
{
  g_return_if_fail (GTK_IS_WIDGET (widget));

  if (is_set)
    gtk_style_context_add_class (gtk_widget_get_style_context (widget), name);
  else
    gtk_style_context_remove_class (gtk_widget_get_style_context (widget), name);
}
