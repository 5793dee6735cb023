#pragma once

#include "ui/pv-canvas.h"
#include "ui/pv-log-pane.h"
#include "ui/pv-window.h"

struct _PvWindow
{
  GtkApplicationWindow parent_instance;

  GtkHeaderBar *header_bar;
  GtkSpinner *spinner;
  GtkStack *run_stack;
  GtkInfoBar *info_bar;
  GtkLabel *info_label;
  PvCanvas *canvas;
  GtkButton *zoom_button;
  PvLogPane *log_pane;
  GtkLabel *summary_label;
  GtkLabel *planned_label;

  PvSession *session;
  PvStage *stage;
  PvRunner *runner;
};

/* Each file of actions adds its own. */
void pv_window_add_file_actions (PvWindow *self);
void pv_window_add_device_actions (PvWindow *self);
void pv_window_add_view_actions (PvWindow *self);

/* pv-window-menu.c: the menu of the selection. */
void pv_window_pop_up_menu (PvWindow *self, const GdkEvent *event);

/* The value of the action "assign" that stands for Automatic; the others are devices. */
#define PV_ASSIGN_AUTOMATIC (-1)
