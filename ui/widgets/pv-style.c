#include "ui/widgets/pv-style.h"

const PvTheme *
pv_style_get_theme (GtkWidget *widget)
{
  GdkRGBA text;

  gtk_style_context_get_color (gtk_widget_get_style_context (widget), gtk_widget_get_state_flags (widget),
                               &text);
  return text.red + text.green + text.blue > 1.5 ? &pv_theme_dark : &pv_theme_light;
}

GdkRGBA
pv_style_to_rgba (PvColour colour)
{
  return (GdkRGBA){ (colour >> 16) / 255.0, (colour >> 8 & 0xff) / 255.0, (colour & 0xff) / 255.0, 1 };
}

void
pv_style_set_class (GtkWidget *widget, const char *name, gboolean is_set)
{
  if (is_set)
    gtk_style_context_add_class (gtk_widget_get_style_context (widget), name);
  else
    gtk_style_context_remove_class (gtk_widget_get_style_context (widget), name);
}

static gboolean
destroy_cb (gpointer widget)
{
  gtk_widget_destroy (widget);
  return G_SOURCE_REMOVE;
}

void
pv_style_destroy_later (GtkWidget *widget)
{
  g_idle_add_full (G_PRIORITY_DEFAULT_IDLE, destroy_cb, g_object_ref (widget), g_object_unref);
}

void
pv_style_describe (GtkWidget *widget, const char *name)
{
  atk_object_set_name (gtk_widget_get_accessible (widget), name);
  gtk_widget_set_tooltip_text (widget, name);
}

void
pv_style_add_menu_item (GMenu *menu, const char *name, const char *action, const char *target)
{
  g_autoptr (GString) label = g_string_new (name[0] ? name : _ ("No name"));
  g_autoptr (GMenuItem) item = NULL;

  g_string_replace (label, "_", "__", 0);
  item = g_menu_item_new (label->str, NULL);
  g_menu_item_set_action_and_target (item, action, "s", target);
  g_menu_append_item (menu, item);
}
