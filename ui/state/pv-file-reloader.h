/* Reloads a workspace's graph when its file changes on disk. */
#pragma once

#include "ui/state/pv-workspace.h"

#define PV_TYPE_FILE_RELOADER (pv_file_reloader_get_type ())
G_DECLARE_FINAL_TYPE (PvFileReloader, pv_file_reloader, PV, FILE_RELOADER, GObject)

/* Watches the file of @workspace's graph for as long as the result lives. The caller owns it. */
PvFileReloader *pv_file_reloader_new (PvWorkspace *workspace);
