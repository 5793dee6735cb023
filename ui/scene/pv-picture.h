/* A layout, marked with what a study says about each box and connector. Making one is cheap. */
#pragma once

#include "core/document/pv-study.h"
#include "ui/scene/pv-layout.h"

#define PV_COPY_LABEL_HEIGHT 18

/* The distinct copies that something stands for. */
typedef struct
{
  PvCopyTotal in_step;
  PvCopyTotal outside;
} PvTraffic;

typedef struct
{
  guint device; /* PV_NONE for the unplaced */
  guint n_nodes;
} PvShare;

typedef enum
{
  PV_REQUEST_NONE,
  PV_REQUEST_MET,
  PV_REQUEST_OVERRIDDEN,
} PvRequestState;

typedef struct
{
  GArray *shares;         /* PvShare by device, for a group */
  PvRequestState request; /* a group has one if it is pinned as a whole */
  gboolean is_target;
  gboolean has_problem; /* with a shape or a type */
  PvTraffic inside;     /* between nodes of a closed group, or from a chip to its node */
  gboolean has_stub[2]; /* for hidden inputs, and for hidden outputs */
  PvTraffic stub[2];
} PvBoxMarks;

typedef struct
{
  PvTraffic traffic;
  PvRect label;
} PvConnectorMarks;

/* Immutable. */
typedef struct
{
  PvLayout *layout;
  PvStudy *study;
  PvBoxMarks *boxes;
  PvConnectorMarks *connectors;
  guint *colours; /* by device: its place in the palette */
} PvPicture;

/* Any thread. Both are of the same graph. */
PvPicture *pv_picture_new (PvLayout *layout, PvStudy *study);
PvPicture *pv_picture_ref (PvPicture *self);
void pv_picture_unref (PvPicture *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvPicture, pv_picture_unref)

/* The copies in the step if there are any, else those outside it. */
const PvCopyTotal *pv_traffic_get_shown (const PvTraffic *self);

/* The text on an edge: its bytes, or the number of copies where no size is known. */
char *pv_traffic_dup_label (const PvTraffic *self);
