/* A layout, marked with what a study says about each box and connector. Making one is cheap. */
#pragma once

#include "core/report/pv-difference.h"
#include "core/report/pv-highlight.h"
#include "ui/scene/layout/pv-layout.h"
#include "ui/scene/paint/pv-shading.h"

#define PV_COPY_LABEL_HEIGHT 18

/* In place of the device of a group whose nodes are on more than one. */
#define PV_SEVERAL (PV_NONE - 1)

/* What a picture brings out. All zeros is the plain placement. */
typedef struct
{
  PvColourBy colour_by;
  PvTimeline *timeline;     /* of the study's placement, or NULL */
  PvDifference *difference; /* whose moved nodes are marked, or NULL */
  PvHighlight highlight;
  gboolean has_picked; /* the nodes of one shade, from the legend */
  guint picked;
} PvOverlay;

/* The distinct copies that something stands for. */
typedef struct
{
  PvCopyTotal in_step;
  PvCopyTotal outside;
  guint n_off_bus;  /* of those in the step */
  PvCopyTotal host; /* in the step, between one GPU and host memory */
} PvTraffic;

/* What a mark shows of its traffic: the last of these that it has. */
typedef enum
{
  PV_TRAFFIC_NONE,
  PV_TRAFFIC_OUTSIDE,
  PV_TRAFFIC_HOST,
  PV_TRAFFIC_OFF_BUS, /* all its copies in the step stay in host memory */
  PV_TRAFFIC_COPY,
} PvTrafficKind;

typedef struct
{
  guint shade;
  guint n_nodes;
} PvShare;

typedef enum
{
  PV_REQUEST_NONE,
  PV_REQUEST_MET,
  PV_REQUEST_OVERRIDDEN,
} PvRequestState;

/* Those of a group cover all that it holds. */
typedef struct
{
  GArray *shares; /* PvShare by shade, for a group */
  gint64 amount;  /* the sum of the shading's known amounts, or PV_UNKNOWN */
  guint shade;    /* PV_SEVERAL for a group, unless it has an amount */
  guint device;   /* PV_NONE if any node is unplaced */
  guint n_moved;
  guint n_overridden;
  PvRequestState request; /* a group has one if it is pinned as a whole */
  guint is_lit : 1;       /* else it is faded */
  guint is_decider : 1;   /* of the colocation group that is outlined */
  guint is_target : 1;
  guint has_problem : 1; /* with a shape or a type, or a hazard */
  guint is_compiled : 1; /* it is a call that XLA compiles, or the group of one */
  PvFate fate;           /* of a node or a chip */
  PvCopyTotal feeds;
  PvCopyTotal results;
  guint8 has_stub[2]; /* for hidden inputs, and for hidden outputs */
  PvTraffic stub[2];
  PvTraffic
      inside; /* within a closed group, or from a chip to its node. The root's is among the nodes left out. */
} PvBoxMarks;

typedef struct
{
  PvTraffic traffic;
  PvRect label; /* empty if it has none */
  gboolean is_lit;
} PvConnectorMarks;

/* Immutable. */
typedef struct
{
  PvLayout *layout;
  PvStudy *study;
  PvOverlay overlay;
  PvShading shading;
  guint8 *is_lit; /* by node; NULL if all are */
  PvBoxMarks *boxes;
  PvConnectorMarks *connectors;
  gboolean has_stubs;
  gboolean has_feeds; /* or results */
  PvTraffic on_show;  /* the copies with an end that is not left out */
} PvPicture;

/* Any thread. A new picture, which keeps @layout, @study and what @overlay points to alive. All are of the
 * same graph; @overlay may be NULL. */
PvPicture *pv_picture_new (PvLayout *layout, PvStudy *study, const PvOverlay *overlay);
PvPicture *pv_picture_ref (PvPicture *self);
void pv_picture_unref (PvPicture *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvPicture, pv_picture_unref)

#define pv_picture_get_marks_of_node(self, node) \
  (&(self)->boxes[(self)->layout->box_of_item[(self)->layout->tree->item_of_node[node]]])

/* pv-picture-traffic.c: the step of making a picture that marks its edges. */
void pv_picture_mark_edges (PvPicture *self);

/* Which kind of its copies a mark shows. */
PvTrafficKind pv_traffic_get_kind (const PvTraffic *self);

/* Whether it has copies of the step, of any kind. Only those get a label. */
gboolean pv_traffic_is_of_step (const PvTraffic *self);

/* The copies of the kind that it shows. */
const PvCopyTotal *pv_traffic_get_shown (const PvTraffic *self);

/* A new text for an edge: its bytes, or the number of copies where no size is known. */
char *pv_traffic_dup_label (const PvTraffic *self);
