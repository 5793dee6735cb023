/* The choice of a device in the right-click menu, with what each would do to the copies of the step. */
#pragma once

#include <gtk/gtk.h>

#include "core/study/pv-assign.h"
#include "ui/state/pv-workspace.h"

/* The value of the action "win.assign" that stands for Automatic; the others are devices. */
#define PV_ASSIGN_AUTOMATIC (-1)

/* Puts an item for Automatic and for each device at the top of @menu. Their previews are worked out in the
 * background until it closes. @scopes is an array of at least one PvPin, and is copied. */
void pv_device_menu_fill (GtkMenu *menu, PvWorkspace *workspace, const GArray *scopes, PvMoveFlags flags);
