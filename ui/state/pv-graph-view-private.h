/* What the files of PvGraphView share. */
#pragma once

#include "ui/state/pv-graph-view.h"

/* pv-graph-view.h says what each means. */
typedef enum
{
  PV_GRAPH_VIEW_PICTURE_CHANGED,
  PV_GRAPH_VIEW_SELECTION_CHANGED,
  PV_GRAPH_VIEW_REVEAL_REQUESTED,
  PV_GRAPH_VIEW_REFILTERED,
  PV_GRAPH_VIEW_PREDICTED,
  PV_GRAPH_VIEW_N_SIGNALS
} PvGraphViewSignal;

struct _PvGraphView
{
  GObject parent_instance;

  PvWorkspace *workspace;
  PvPicture *picture;
  GHashTable *positions; /* that the picture's layout was made with */
  gboolean is_flat;      /* as the view was when that layout was made */
  gboolean is_folded;
  gboolean wants_tree;   /* a new one, although it would have the same nodes */
  PvSize space;          /* that the canvas has */
  PvSize fitted_space;   /* that the format was chosen for; 0 if it is to be chosen again */
  gboolean has_reshaped; /* groups have been opened or closed since */
  PvJob *predicting;
  PvJob *laying_out;
  gboolean is_stale; /* the layout under way is not the last word */

  GHashTable *selected_names[2]; /* of nodes, and of groups */
  guint8 *selected;
  guint8 *holds_selected;
  gboolean selects_inside; /* closed groups too */
  GPtrArray *new_nodes;    /* names, to be selected in the next picture */
  gboolean opens_new;      /* their groups are opened, rather than selected in their place */
  GPtrArray *peeked;       /* the names of the groups that were opened for a glance */
  gboolean wants_reveal;
  PvMoveFlags move_flags;

  PvOverlay overlay;
  PvStudy *baseline;
  PvStudy *latest; /* the workspace's, as of its last change */

  gboolean is_shut_down;
};

/* pv-graph-view.c */

/* Emits @signal, unless the view has been shut down. */
void pv_graph_view_emit (PvGraphView *self, PvGraphViewSignal signal);

/* Starts a new layout, or notes that one is due after the layout under way. */
void pv_graph_view_lay_out (PvGraphView *self);

/* Makes a new picture from the present layout, unless another layout is under way. */
void pv_graph_view_repaint (PvGraphView *self);

/* Notes in the workspace's view whether the group @item is to be open, without laying out. */
void pv_graph_view_choose (PvGraphView *self, guint item, gboolean open);

/* pv-graph-view-selection.c: empties the selection, without updating the flags or emitting anything. */
void pv_graph_view_forget_selection (PvGraphView *self);

/* Finds the selected names in a new picture, and updates the flags. */
void pv_graph_view_renew_selection (PvGraphView *self);

/* Emits "selection-changed", and "reveal-requested" if that is due. */
void pv_graph_view_announce_selection (PvGraphView *self);

/* pv-graph-view-overlay.c: drops the highlight, the picking, the difference, the timeline and the baseline.
 */
void pv_graph_view_forget_overlay (PvGraphView *self);

/* Brings the difference up to date with the workspace's new study. */
void pv_graph_view_follow_study (PvGraphView *self);
