#include "ui/widgets/pv-menu.h"

#include "core/study/pv-presets.h"

#include <glib/gi18n.h>

void
pv_menu_append_name (GMenu *menu, const char *name, const char *action, const char *target)
{
  g_return_if_fail (G_IS_MENU (menu));

  g_autoptr (GString) label = g_string_new (name[0] ? name : _ ("No name"));
  g_autoptr (GMenuItem) item = NULL;

  g_string_replace (label, "_", "__", 0);
  item = g_menu_item_new (label->str, NULL);
  g_menu_item_set_action_and_target (item, action, "s", target);
  g_menu_append_item (menu, item);
}

void
pv_menu_set_on_button (GtkMenuButton *button, GtkBuilder *menus, const char *id)
{
  g_return_if_fail (GTK_IS_MENU_BUTTON (button));
  g_return_if_fail (GTK_IS_BUILDER (menus));

  gtk_menu_button_set_menu_model (button, G_MENU_MODEL (gtk_builder_get_object (menus, id)));
}

void
pv_menu_append_presets (GMenu *menu)
{
  g_return_if_fail (G_IS_MENU (menu));

  for (guint i = 0; pv_preset_get_label (i); i++)
    {
      g_autofree char *action = g_strdup_printf ("win.preset(%u)", i);

      g_menu_append (menu, pv_preset_get_label (i), action);
    }
}
