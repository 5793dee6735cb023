/* Arranges the children of one open group, whose sizes are known, in that group's own coordinates. Data
 * flows downwards here, even if the finished layout is turned sideways. */
#pragma once

#include <gio/gio.h>

#include "ui/scene/layout/pv-geometry.h"
#include "ui/scene/tree/pv-tree.h"

/* A straight vertical stretch of an edge. Curves join one to the next, in the gaps between layers. The one
 * that takes an edge up to the next column of a wrapped chain has its @top below its @bottom. */
typedef struct
{
  double x;
  double top;
  double bottom;
} PvStretch;

/* A run of stretches in an array, from top to bottom. */
typedef struct
{
  guint first;
  guint n;
} PvRoute;

typedef struct
{
  PvRect rect;
  double layer_top; /* its layer may hold taller boxes */
  double layer_bottom;
  int layer;
  gboolean is_by_hand; /* the user arranged its group */
  PvRoute entry;       /* from the top of its parent; empty if it has none */
  PvRoute exit;        /* to the bottom of its parent */
} PvSeat;

typedef struct
{
  const PvTree *tree;
  PvSeat *seats;   /* by item */
  PvRoute *routes; /* by link: through the layers between its ends */
  GArray *stretches;
  GHashTable *positions;
  gboolean is_sideways;
  PvSize space; /* the root is wrapped to fit this; with no width it is not wrapped */
  GCancellable *cancellable;
  const char *failure; /* the latest that pv_layers_solve() has given, or NULL */
} PvArrangement;

/* Adds @stretch to the end of @route. The stretches of a route lie side by side, so one route is finished
 * before the next is begun. */
void pv_arrange_extend_route (PvArrangement *self, PvRoute *route, PvStretch stretch);

/* Reads the sizes of the children's seats, and fills in the rest. Returns the size of it all. */
PvRect pv_arrange_group (PvArrangement *self, guint group);

/* pv-arrange-by-hand.c: whether some child of @group has a position that the user gave it. */
gboolean pv_is_arranged_by_hand (const PvArrangement *self, guint group);

/* Seats the children of a group that is arranged by hand, and routes its links. Returns the bounds of it all,
 * whose corner can be anywhere. */
PvRect pv_arrange_by_hand (PvArrangement *self, guint index);
