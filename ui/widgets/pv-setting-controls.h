/* Controls for the settings of a framework, which has the words for them. */
#pragma once

#include <gtk/gtk.h>

#include "core/frameworks/pv-settings.h"

/* The definition that the default framework has for @role, which is static. */
const PvSetting *pv_setting_find_for_control (PvSettingRole role);

/* Gives @control the accessible name and the tooltip of @setting. */
void pv_setting_describe_control (const PvSetting *setting, GtkWidget *control);

/* A new menu of the choices of @setting. Each activates @action with its key. */
GMenuModel *pv_setting_new_menu (const PvSetting *setting, const char *action);
