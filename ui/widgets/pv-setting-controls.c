#include "ui/widgets/pv-setting-controls.h"

#include "core/frameworks/pv-framework.h"

const PvSetting *
pv_setting_find_for_control (PvSettingRole role)
{
  PvSettings settings = pv_settings_new (pv_framework_get_default ()->settings);

  return pv_settings_find (&settings, role);
}

void
pv_setting_describe_control (const PvSetting *setting, GtkWidget *control)
{
  g_return_if_fail (setting != NULL && setting->description != NULL);

  atk_object_set_name (gtk_widget_get_accessible (control), _ (setting->title));
  gtk_widget_set_tooltip_text (control, _ (setting->description));
}

GMenuModel *
pv_setting_new_menu (const PvSetting *setting, const char *action)
{
  g_return_val_if_fail (setting != NULL && setting->choices != NULL, NULL);

  g_autoptr (GMenu) section = g_menu_new ();
  GMenu *menu = g_menu_new ();

  for (const PvSettingChoice *choice = setting->choices; choice->key; choice++)
    {
      g_autoptr (GMenuItem) item = g_menu_item_new (_ (choice->menu_label), NULL);

      g_menu_item_set_action_and_target (item, action, "s", choice->key);
      g_menu_append_item (section, item);
    }
  g_menu_append_section (menu, _ (setting->title), G_MENU_MODEL (section));
  return G_MENU_MODEL (menu);
}
