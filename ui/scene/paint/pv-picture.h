/* A layout, marked with what a study says about each box and connector. Making one is cheap. */
#pragma once

#include "core/report/pv-copy-facts.h"
#include "core/report/pv-difference.h"
#include "core/report/pv-highlight.h"
#include "ui/scene/layout/pv-layout.h"
#include "ui/scene/paint/pv-shading.h"

#define PV_COPY_LABEL_HEIGHT 18

/* The label of a copy is never drawn smaller than at this zoom. */
#define PV_MIN_ZOOM_OF_LABELS 1.0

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
  PvCopyName copy;         /* the selected one, beside which all else fades */
  gboolean is_unpredicted; /* the study's times are being worked out, and are not to be waited for */
  PvPrediction *stand_in;  /* of the same graph, to serve meanwhile; or NULL. It is only borrowed. */
} PvOverlay;

/* The distinct copies that something stands for. */
typedef struct
{
  PvCopyTotal in_step;
  PvCopyTotal outside;
  guint n_off_bus;       /* of those in the step */
  PvCopyTotal host;      /* in the step, between one GPU and host memory */
  const PvCopy *largest; /* of those that it shows; NULL if it has none */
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
  guint n_listed; /* those of them that counts for people include */
  double time;    /* predicted, in microseconds */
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
  double time;    /* predicted, in microseconds */
  guint main_op;  /* the node of the forward pass that tells most; PV_NONE if none takes any time */
  guint last_op;  /* the last such node, whose output stands for all of it */
  guint n_moved;
  guint n_overridden;
  PvRequestState request;   /* a group has one if it is pinned as a whole */
  guint is_listed : 1;      /* of a node or a chip */
  guint is_lit : 1;         /* else it is faded */
  guint is_decider : 1;     /* of the colocation group that is outlined */
  guint applies_matrix : 1; /* the main op reads a matrix of weights */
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
  gboolean is_lit;
} PvConnectorMarks;

/* Says how much is copied on a connector, on a stub, or within a closed group. No copy has two. */
typedef struct
{
  PvRect rect;
  const PvTraffic *traffic;
  guint connector;    /* PV_NONE for one at a box */
  gboolean is_inside; /* it is of the copies within a closed group */
  gboolean is_lit;
} PvCopyLabel;

/* Immutable. */
typedef struct
{
  PvLayout *layout;
  PvStudy *study;
  PvOverlay overlay;
  PvPrediction *times; /* of the boxes: the study's or the stand-in; NULL if there is no prediction */
  PvShading shading;
  guint8 *is_lit; /* by node; NULL if all are */
  PvBoxMarks *boxes;
  PvConnectorMarks *connectors;
  GArray *labels;     /* PvCopyLabel, the largest first */
  const PvCopy *copy; /* the one that the overlay names, or NULL */
  guint n_hidden;
  gboolean hides_step; /* some of the hidden nodes are of the step */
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

/* pv-picture-labels.c: the step of making a picture that gives its copies their labels. */
void pv_picture_place_labels (PvPicture *self);

/* A new text for @label. */
char *pv_copy_label_dup_text (const PvCopyLabel *label);

/* The rectangle of @label at that @zoom. From afar it is larger, so that it can still be read. */
PvRect pv_copy_label_get_rect (const PvCopyLabel *label, double zoom);

/* Borrows the copies whose label or line is at @point, in a picture that is shown at @zoom; NULL if there are
 * none.
 */
const PvTraffic *pv_picture_pick_traffic (const PvPicture *self, PvPoint point, double zoom);

/* The other copies of the step that lie between the same two boxes as @copy, the largest first: a new array
 * that borrows them. */
GPtrArray *pv_picture_list_copies_beside (const PvPicture *self, const PvCopy *copy);

/* Which kind of its copies a mark shows. */
PvTrafficKind pv_traffic_get_kind (const PvTraffic *self);

/* Whether it has copies of the step, of any kind. Only those get a label. */
gboolean pv_traffic_is_of_step (const PvTraffic *self);

/* The copies of the kind that it shows. */
const PvCopyTotal *pv_traffic_get_shown (const PvTraffic *self);

/* A new text for an edge: its bytes, or the number of copies where no size is known. */
char *pv_traffic_dup_label (const PvTraffic *self);
