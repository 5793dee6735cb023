/* Drives the real window with real X events, which xdotool sends. The window runs in the test's own
 * process, so a test can find out where things are, and what they show, with no hooks in the product. */
#pragma once

#include "tests/pv-test.h"
#include "ui/window/pv-window.h"

#define PV_ROBOT_TIMEOUT (60 * G_TIME_SPAN_SECOND)

#define pv_robot_wait_until(condition)                                                                   \
  for (gint64 deadline_ = g_get_monotonic_time () + PV_ROBOT_TIMEOUT; !(condition); pv_robot_pause (10)) \
    if (g_get_monotonic_time () > deadline_)                                                             \
  g_error ("%s: gave up waiting for %s", G_STRLOC, #condition)

void pv_robot_init (int *argc, char ***argv);
void pv_robot_pause (guint milliseconds);

/* A window that closes when the test ends. It is empty unless there is a @path. */
PvWindow *pv_robot_start (const char *path);

/* Runs xdotool with these words, then waits until the window has no more work to do. */
void pv_robot_do (const char *format, ...) G_GNUC_PRINTF (1, 2);
void pv_robot_type (const char *text);
void pv_robot_enter (const char *text);
void pv_robot_click (PvPoint at, int button);
void pv_robot_drag (PvPoint from, PvPoint to);
void pv_robot_double_click (PvPoint at);

/* On an empty canvas: Const and Const_1, and their MatMul. */
void pv_robot_draw_product (void);

/* A widget on show in any window or menu, by its id in a .ui file, its label or its accessible name. */
GtkWidget *pv_robot_try_find (const char *name);
GtkWidget *pv_robot_find (const char *name);
void pv_robot_press (const char *name);

/* The widget of @owner that has @id in a .ui file, whether or not it is on show. There must be one. */
GtkWidget *pv_robot_get_part (PvWindow *owner, const char *id);

/* The text of the label of @owner that has @id. It lasts until the label changes. */
const char *pv_robot_read_label (PvWindow *owner, const char *id);

/* Brings the notebook page of @owner that has @id to the front. */
void pv_robot_show_page (PvWindow *owner, const char *id);

/* Until the window shows a message with @part in it. */
void pv_robot_wait_for_message (const char *part);

/* There is no window manager to do this. */
void pv_robot_focus (GtkWidget *toplevel);

/* Pastes a path into the file chooser that is opening, whose completion would garble fast typing. */
void pv_robot_choose_file (const char *path);

/* On the screen. */
PvPoint pv_robot_locate_widget (GtkWidget *widget);
PvPoint pv_robot_locate_point (PvPoint in_picture);
PvPoint pv_robot_locate (const char *node_or_group);
PvPoint pv_robot_locate_port (const char *node, gboolean is_output, guint port);
PvPoint pv_robot_locate_row (GtkTreeView *view, int row);

const PvBox *pv_robot_get_box (const char *node_or_group);
const PvStudy *pv_robot_get_study (void);

/* The text of a list's cells, a line for each row. It lasts as long as the test. */
const char *pv_robot_read_rows (GtkTreeView *view);
const char *pv_robot_read_log (void);

/* Through the Export dialog, as it is set. */
void pv_robot_export (const char *path);

void pv_robot_toggle_fallback (void);
void pv_robot_open_machine_dialog (void);
