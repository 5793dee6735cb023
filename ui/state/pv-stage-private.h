#pragma once

#include "ui/state/pv-stage.h"

struct _PvStage
{
  GObject parent_instance;

  PvSession *session;
  PvPicture *picture;
  GHashTable *positions; /* that the picture's layout was made with */
  gboolean is_flat;      /* likewise */
  GCancellable *laying_out;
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

  PvLook look;
  PvStudy *baseline;
  PvStudy *latest; /* the session's, as of its last change */
};

/* pv-stage.c */
void pv_stage_lay_out (PvStage *self);
void pv_stage_repaint (PvStage *self);
void pv_stage_choose (PvStage *self, guint item, gboolean open);

/* pv-stage-selection.c */
void pv_stage_forget_selection (PvStage *self);
void pv_stage_renew_selection (PvStage *self);
void pv_stage_announce_selection (PvStage *self);

/* pv-stage-look.c */
void pv_stage_forget_look (PvStage *self);
void pv_stage_follow_study (PvStage *self);
