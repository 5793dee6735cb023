/* A workspace's graph on show: its picture, which groups are open, and what is selected. Groups and nodes
 * are remembered by name, so both outlast edits. Items are those of the picture's tree. Main thread only.
 *
 * Signals:
 *   picture-changed      it lags behind the study while a layout is being worked out
 *   selection-changed
 *   reveal-requested     the selection should be brought into view
 *   refiltered           the next picture will have other nodes, in other places
 */
#pragma once

#include "core/study/pv-assign.h"
#include "ui/scene/paint/pv-picture.h"
#include "ui/state/pv-workspace.h"

#define PV_TYPE_GRAPH_VIEW (pv_graph_view_get_type ())
G_DECLARE_FINAL_TYPE (PvGraphView, pv_graph_view, PV, GRAPH_VIEW, GObject)

PvGraphView *pv_graph_view_new (PvWorkspace *workspace);
PvWorkspace *pv_graph_view_get_workspace (PvGraphView *self);

/* NULL until the first layout of a file is ready. */
PvPicture *pv_graph_view_get_picture (PvGraphView *self);
const PvLayout *pv_graph_view_get_layout (PvGraphView *self);
gboolean pv_graph_view_is_busy (PvGraphView *self);

void pv_graph_view_set_open (PvGraphView *self, guint item, gboolean open);
void pv_graph_view_set_all_open (PvGraphView *self, gboolean open);

/* Call it after changing which nodes the workspace's view leaves out, or whether it is flat. */
void pv_graph_view_refilter (PvGraphView *self);

/* What goes along when the selection is given a device. */
PvMoveFlags pv_graph_view_get_move_flags (PvGraphView *self);
void pv_graph_view_set_move_flags (PvGraphView *self, PvMoveFlags flags);

/* pv-graph-view-selection.c. Flags by item: what is selected, and the closed groups that hold any of that. */
const guint8 *pv_graph_view_get_selected (PvGraphView *self);
const guint8 *pv_graph_view_get_holds_selected (PvGraphView *self);

/* The item, if exactly one is selected; else PV_NONE. */
guint pv_graph_view_get_only_selected (PvGraphView *self);

/* What a pin on the selection covers: a new array of PvPin, whose strings last as long as the picture. */
GArray *pv_graph_view_dup_selected_scopes (PvGraphView *self);

void pv_graph_view_select (PvGraphView *self, const guint *items, guint n_items, gboolean extend);
void pv_graph_view_deselect (PvGraphView *self, guint item);

/* Nodes of the picture's graph, as guint. They are selected even inside closed groups. */
void pv_graph_view_select_nodes (PvGraphView *self, const GArray *nodes);

/* Selects the boxes that hold these nodes, once the picture of the edit that made them is there. */
void pv_graph_view_select_new (PvGraphView *self, const char *const *nodes, guint n_nodes);

/* Likewise for a node or a group that has just been given this name. */
void pv_graph_view_select_name (PvGraphView *self, const char *name, gboolean is_group);

/* Selects a node, undoes the groups and the filters that hide it, and asks for it to be shown. */
void pv_graph_view_reveal (PvGraphView *self, const char *node);

/* Likewise for several, such as the ends of an edge. */
void pv_graph_view_reveal_all (PvGraphView *self, const char *const *nodes, guint n_nodes);

/* Likewise for an item that is on show. */
void pv_graph_view_reveal_item (PvGraphView *self, guint item);

/* Likewise for a node that is not left out, but the next peek closes again what this one opened. */
void pv_graph_view_peek (PvGraphView *self, guint node);

/* pv-graph-view-overlay.c. Its difference is from the baseline, or without one from before the last change.
 */
const PvOverlay *pv_graph_view_get_overlay (PvGraphView *self);
void pv_graph_view_set_colour_by (PvGraphView *self, PvColourBy by);
void pv_graph_view_set_timeline (PvGraphView *self, PvTimeline *timeline);
void pv_graph_view_highlight (PvGraphView *self, PvHighlightKind kind, const GArray *scopes);
void pv_graph_view_toggle_picked (PvGraphView *self, guint shade);

/* Ends the highlight and the picking. FALSE if there was neither. */
gboolean pv_graph_view_clear_marks (PvGraphView *self);

gboolean pv_graph_view_has_baseline (PvGraphView *self);
void pv_graph_view_set_baseline (PvGraphView *self, gboolean keep);

/* Abandons the layout under way, stops following the workspace, and emits no more signals. */
void pv_graph_view_shutdown (PvGraphView *self);
