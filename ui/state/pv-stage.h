/* A session's graph on show: its picture, which groups are open, and what is selected. Groups and nodes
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
#include "ui/state/pv-session.h"

#define PV_TYPE_STAGE (pv_stage_get_type ())
G_DECLARE_FINAL_TYPE (PvStage, pv_stage, PV, STAGE, GObject)

PvStage *pv_stage_new (PvSession *session);
PvSession *pv_stage_get_session (PvStage *self);

/* NULL until the first layout of a file is ready. */
PvPicture *pv_stage_get_picture (PvStage *self);
const PvLayout *pv_stage_get_layout (PvStage *self);
gboolean pv_stage_is_busy (PvStage *self);

void pv_stage_set_open (PvStage *self, guint item, gboolean open);
void pv_stage_set_all_open (PvStage *self, gboolean open);

/* Call it after changing which nodes the session's view leaves out, or whether it is flat. */
void pv_stage_refilter (PvStage *self);

/* What goes along when the selection is given a device. */
PvMoveFlags pv_stage_get_move_flags (PvStage *self);
void pv_stage_set_move_flags (PvStage *self, PvMoveFlags flags);

/* pv-stage-selection.c. Flags by item: what is selected, and the closed groups that hold any of that. */
const guint8 *pv_stage_get_selected (PvStage *self);
const guint8 *pv_stage_get_holds_selected (PvStage *self);

/* The item, if exactly one is selected; else PV_NONE. */
guint pv_stage_get_only_selected (PvStage *self);

/* What a pin on the selection covers: a new array of PvPin, whose strings last as long as the picture. */
GArray *pv_stage_dup_selected_scopes (PvStage *self);

void pv_stage_select (PvStage *self, const guint *items, guint n_items, gboolean extend);
void pv_stage_deselect (PvStage *self, guint item);

/* Nodes of the picture's graph, as guint. They are selected even inside closed groups. */
void pv_stage_select_nodes (PvStage *self, const GArray *nodes);

/* Selects the boxes that hold these nodes, once the picture of the edit that made them is there. */
void pv_stage_select_new (PvStage *self, const char *const *nodes, guint n_nodes);

/* Likewise for a node or a group that has just been given this name. */
void pv_stage_select_name (PvStage *self, const char *name, gboolean is_group);

/* Selects a node, undoes the groups and the filters that hide it, and asks for it to be shown. */
void pv_stage_reveal (PvStage *self, const char *node);

/* Likewise for several, such as the ends of an edge. */
void pv_stage_reveal_all (PvStage *self, const char *const *nodes, guint n_nodes);

/* Likewise for an item that is on show. */
void pv_stage_reveal_item (PvStage *self, guint item);

/* Likewise for a node that is not left out, but the next peek closes again what this one opened. */
void pv_stage_peek (PvStage *self, guint node);

/* pv-stage-look.c. Its difference is from the baseline, or without one from before the last change. */
const PvLook *pv_stage_get_look (PvStage *self);
void pv_stage_set_colour_by (PvStage *self, PvColourBy by);
void pv_stage_set_timeline (PvStage *self, PvTimeline *timeline);
void pv_stage_highlight (PvStage *self, PvHighlightKind kind, const GArray *scopes);
void pv_stage_toggle_picked (PvStage *self, guint shade);

/* Ends the highlight and the picking. FALSE if there was neither. */
gboolean pv_stage_clear_marks (PvStage *self);

gboolean pv_stage_has_baseline (PvStage *self);
void pv_stage_set_baseline (PvStage *self, gboolean keep);
