/* A workspace's graph on show: its picture, which groups are open, and what is selected. Groups and nodes
 * are remembered by name, so both outlast edits. Items are those of the picture's tree. Main thread only.
 *
 * Signals:
 *   picture-changed      it lags behind the study while a layout is being worked out
 *   selection-changed
 *   reveal-requested     the selection should be brought into view
 *   refiltered           the next picture will have other nodes, in other places
 *   predicted            the prediction of a large study, which came after its picture, is there
 */
#pragma once

#include "core/study/pv-assign.h"
#include "ui/scene/paint/pv-picture.h"
#include "ui/state/pv-workspace.h"

#define PV_TYPE_GRAPH_VIEW (pv_graph_view_get_type ())
G_DECLARE_FINAL_TYPE (PvGraphView, pv_graph_view, PV, GRAPH_VIEW, GObject)

/* A view that follows @workspace, and keeps a reference to it. The caller owns the result. */
PvGraphView *pv_graph_view_new (PvWorkspace *workspace);

/* The workspace that the view follows. It is borrowed. */
PvWorkspace *pv_graph_view_get_workspace (PvGraphView *self);

/* The picture on show, or NULL until the first layout of a file is ready. It is borrowed, and lasts until
 * "picture-changed". */
PvPicture *pv_graph_view_get_picture (PvGraphView *self);

/* The layout of the picture on show, or NULL if there is no picture. It is borrowed, and lasts until
 * "picture-changed". */
const PvLayout *pv_graph_view_get_layout (PvGraphView *self);

/* Whether a layout is being worked out. */
gboolean pv_graph_view_is_busy (PvGraphView *self);

/* Opens or closes the group @item, and starts a new layout. There must be a picture. */
void pv_graph_view_set_open (PvGraphView *self, guint item, gboolean open);

/* Opens or closes every group, and starts a new layout. There must be a picture. */
void pv_graph_view_set_all_open (PvGraphView *self, gboolean open);

/* Call it after changing which nodes the workspace's view leaves out, or how it groups or turns them. Alike
 * layers are folded anew. */
void pv_graph_view_refilter (PvGraphView *self);

/* Says how large the canvas is, in points. */
void pv_graph_view_set_space (PvGraphView *self, PvSize space);

/* Starts a new layout if an automatic orientation might now choose another format: because the space has
 * changed much, or with @after_opening also because groups have been opened or closed. */
void pv_graph_view_refit (PvGraphView *self, gboolean after_opening);

/* What goes along when the selection is given a device. */
PvMoveFlags pv_graph_view_get_move_flags (PvGraphView *self);

/* Sets what goes along when the selection is given a device. */
void pv_graph_view_set_move_flags (PvGraphView *self, PvMoveFlags flags);

/* A flag for each item of the picture, set if it is selected. The array is borrowed, and lasts until
 * "selection-changed". */
const guint8 *pv_graph_view_get_selected (PvGraphView *self);

/* A flag for each item of the picture, set if it is a closed group with something selected inside. The array
 * is borrowed, and lasts until "selection-changed". */
const guint8 *pv_graph_view_get_holds_selected (PvGraphView *self);

/* The item, if exactly one is selected; else PV_NONE. */
guint pv_graph_view_get_only_selected (PvGraphView *self);

/* What a pin on the selection covers: an array of PvPin that the caller owns. Its strings last as long as the
 * picture. */
GArray *pv_graph_view_dup_selected_scopes (PvGraphView *self);

/* Selects @n_items @items, in addition to the selection if @extend and else in its place. It does nothing if
 * there is no picture. */
void pv_graph_view_select (PvGraphView *self, const guint *items, guint n_items, gboolean extend);

/* Takes @item out of the selection. There must be a picture. */
void pv_graph_view_deselect (PvGraphView *self, guint item);

/* Selects @nodes, an array of guint that index the picture's graph, even where they are inside closed groups.
 */
void pv_graph_view_select_nodes (PvGraphView *self, const GArray *nodes);

/* Selects the boxes that hold the nodes with these names, once the picture of the edit that made them is
 * there. The names are copied. */
void pv_graph_view_select_new (PvGraphView *self, const char *const *nodes, guint n_nodes);

/* Selects the node or the group that has just been given @name, once the picture of that edit is there. */
void pv_graph_view_select_name (PvGraphView *self, const char *name, gboolean is_group);

/* Selects the node named @node, undoes the groups and the filters that hide it, and asks for it to be shown.
 */
void pv_graph_view_reveal (PvGraphView *self, const char *node);

/* Selects the nodes with these names, undoes the groups and the filters that hide them, and asks for them to
 * be shown. */
void pv_graph_view_reveal_all (PvGraphView *self, const char *const *nodes, guint n_nodes);

/* Selects the copy with @name in place of any boxes. If it @reveals, it undoes what hides the copy, and asks
 * for it to be shown. */
void pv_graph_view_select_copy (PvGraphView *self, PvCopyName name, gboolean reveals);

/* Selects @nodes, an array of guint that index the picture's graph, and asks for them to be shown. Only for a
 * few are groups opened. */
void pv_graph_view_show_nodes (PvGraphView *self, const GArray *nodes);

/* Selects @item, which is on show, and asks for it to be brought into view. */
void pv_graph_view_reveal_item (PvGraphView *self, guint item);

/* Selects @node, which the filter must not leave out, opens the groups around it, and asks for it to be
 * shown. The next peek closes those groups again. There must be a picture. */
void pv_graph_view_peek (PvGraphView *self, guint node);

/* What is drawn over the placement, which belongs to the view. Its difference is from the baseline, or
 * without one from before the last change. */
const PvOverlay *pv_graph_view_get_overlay (PvGraphView *self);

/* Sets what the colours stand for, and ends any picking. */
void pv_graph_view_set_colour_by (PvGraphView *self, PvColourBy by);

/* Sets the times that colouring by time shows, and keeps a reference to @timeline. It may be NULL. */
void pv_graph_view_set_timeline (PvGraphView *self, PvTimeline *timeline);

/* Picks out what @kind finds from @scopes, an array of PvPin that is copied. It is NULL with
 * PV_HIGHLIGHT_NONE. */
void pv_graph_view_highlight (PvGraphView *self, PvHighlightKind kind, const GArray *scopes);

/* Picks out the nodes that have @shade in the legend, or ends that if they are picked out already. */
void pv_graph_view_toggle_picked (PvGraphView *self, guint shade);

/* Ends the highlight and the picking. FALSE if there was neither. */
gboolean pv_graph_view_clear_marks (PvGraphView *self);

/* Whether changes are being compared with a baseline. */
gboolean pv_graph_view_has_baseline (PvGraphView *self);

/* Compares all changes with @baseline from now on, and keeps a reference to it. With NULL it forgets the
 * baseline. */
void pv_graph_view_set_baseline (PvGraphView *self, PvStudy *baseline);

/* Abandons the layout under way, stops following the workspace, and emits no more signals. */
void pv_graph_view_shutdown (PvGraphView *self);
