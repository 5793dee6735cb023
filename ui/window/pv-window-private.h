/* What the files of PvWindow share. */
#pragma once

#include "ui/canvas/pv-canvas.h"
#include "ui/canvas/pv-lens-bar.h"
#include "ui/canvas/pv-minimap.h"
#include "ui/inspector/pv-inspector.h"
#include "ui/panes/pv-changes-pane.h"
#include "ui/panes/pv-copies-pane.h"
#include "ui/panes/pv-finder.h"
#include "ui/panes/pv-log-pane.h"
#include "ui/panes/pv-memory-pane.h"
#include "ui/panes/pv-observed-pane.h"
#include "ui/panes/pv-off-gpu-pane.h"
#include "ui/panes/pv-pins-pane.h"
#include "ui/panes/pv-problems-pane.h"
#include "ui/panes/pv-timeline-pane.h"
#include "ui/state/pv-export-request.h"
#include "ui/state/pv-file-reloader.h"
#include "ui/state/pv-search-controller.h"
#include "ui/widgets/pv-palette.h"
#include "ui/window/pv-device-menu.h"
#include "ui/window/pv-header-bar.h"
#include "ui/window/pv-message-bar.h"
#include "ui/window/pv-model-bar.h"
#include "ui/window/pv-proposal-bar.h"
#include "ui/window/pv-recovery-bar.h"
#include "ui/window/pv-status-bar.h"
#include "ui/window/pv-window.h"

/* Something that would discard what is open. @file may be NULL. */
typedef void (*PvGuardedFunc) (PvWindow *self, GFile *file);

struct _PvWindow
{
  GtkApplicationWindow parent_instance;

  PvHeaderBar *header_bar;
  PvMessageBar *message_bar;
  PvModelBar *model_bar;
  PvProposalBar *proposal_bar;
  PvRecoveryBar *recovery_bar;
  PvStatusBar *status_bar;
  GtkPaned *palette_paned;
  GtkPaned *inspector_paned;
  GtkPaned *log_paned;
  GtkWidget *sidebar;
  GtkWidget *zoom_bar;
  PvPalette *palette;
  PvFinder *finder;
  PvCanvas *canvas;
  PvMinimap *minimap;
  PvLensBar *lens_bar;
  GtkWidget *empty_state;
  GtkMenuButton *view_button;
  GtkButton *zoom_button;
  GtkNotebook *notebook;
  PvLogPane *log_pane;
  GtkWidget *log_tools;
  PvCopiesPane *copies_pane;
  PvOffGpuPane *off_gpu_pane;
  PvChangesPane *changes_pane;
  PvProblemsPane *problems_pane;
  PvPinsPane *pins_pane;
  PvTimelinePane *timeline_pane;
  PvMemoryPane *memory_pane;
  PvObservedPane *observed_pane;
  PvInspector *inspector;

  GtkBuilder *menus;  /* from menus.ui */
  GMenu *recent_menu; /* these two sections belong to @menus */
  GMenu *model_menu;

  PvWorkspace *workspace;
  PvGraphView *graph_view;
  PvRunner *runner;
  PvSearchController *search_controller;
  PvFileReloader *file_reloader;
  PvPlacerOptions placer; /* its kind is the rules, unless one waits for a file to load */
  GSettings *settings;

  PvExportRequest *export_request; /* while a file is being chosen for it */
  PvJob *opening_baseline;

  /* What is to happen once the unsaved work has been dealt with. */
  PvGuardedFunc pending;
  GFile *pending_file;
  gboolean awaits_writing;
};

/* Each file of actions adds its own. */
void pv_window_add_file_actions (PvWindow *self);
void pv_window_add_model_actions (PvWindow *self);
void pv_window_add_observe_actions (PvWindow *self);
void pv_window_add_write_back_actions (PvWindow *self);
void pv_window_add_edit_actions (PvWindow *self);
void pv_window_add_device_actions (PvWindow *self);
void pv_window_add_placer_actions (PvWindow *self);
void pv_window_add_view_actions (PvWindow *self);
void pv_window_add_lens_actions (PvWindow *self);
void pv_window_add_export_actions (PvWindow *self);
void pv_window_add_baseline_actions (PvWindow *self);
void pv_window_add_run_actions (PvWindow *self);
void pv_window_add_pane_actions (PvWindow *self);

/* Enables or disables the actions whose @names are separated by spaces. */
void pv_window_enable_actions (PvWindow *self, const char *names, gboolean enabled);

/* Sets the state of @action without activating it. It takes a floating @state. */
void pv_window_set_state (PvWindow *self, const char *action, GVariant *state);

/* Sets the boolean state of @action without activating it. */
void pv_window_set_switch (PvWindow *self, const char *action, gboolean is_on);

/* Brings a page of either notebook to the front. */
void pv_window_show_page (gpointer page);

/* Brings a page to the front, and shows its notebook if that is hidden. */
void pv_window_present_page (gpointer page);

/* pv-window-devices.c: the selected node in the workspace's study, which can be ahead of the picture; else
 * PV_NONE. */
guint pv_window_find_selected_node (PvWindow *self);

/* pv-window-status.c: from now on, keeps the tabs and the sensitivity of the actions up to date. */
void pv_window_follow_state (PvWindow *self);

/* Commits what is being typed in the inspector, by taking the focus from it. */
void pv_window_focus_canvas (PvWindow *self);

/* pv-window-saving.c: calls @then, with @file, once all files are written and no unsaved work would be lost
 * without the user's consent.
 */
void pv_window_guard_work (PvWindow *self, PvGuardedFunc then, GFile *file);

/* Goes on with what pv_window_guard_work() put off while a file was being written. */
void pv_window_resume_after_writing (PvWindow *self, gboolean has_succeeded);

/* Saves the document. It asks for a name if @asks_for_name, or if there is no file that may be replaced. */
void pv_window_save (PvWindow *self, gboolean asks_for_name);

/* Opens the work that the recovery bar offers, once the present work is safe. */
void pv_window_recover (PvWindow *self);

/* pv-window-state.c: opens the settings, restores the sizes, and lists the recent files. */
void pv_window_restore_state (PvWindow *self);

/* Stores the sizes of the window and its panes. */
void pv_window_store_state (PvWindow *self);

/* Puts the workspace's file first among the recent ones. */
void pv_window_remember_file (PvWindow *self);

/* pv-window-observe.c: lays @text over the graph. Fails unless it is a placement log. */
gboolean pv_window_observe_text (PvWorkspace *workspace, const char *text, GError **error);

/* pv-window-menu.c: the menu of the selection. */
void pv_window_pop_up_menu (PvWindow *self, const GdkEvent *event);
