/* Splits the children of a group into connected parts, each of which can be laid out alone. */
#pragma once

#include "ui/scene/tree/pv-tree.h"

/* A link between two of a part's items, by their index there. It points upwards if it closes a cycle. */
typedef struct
{
  guint link;
  guint upper;
  guint lower;
} PvPartArc;

typedef struct
{
  GArray *items; /* guint, from top to bottom */
  GArray *arcs;  /* PvPartArc */

  /* The indices of the items that get a border port in the group's border, for their edges to the outside.
   * There are border ports only where few are needed, and then all are in one part. */
  GArray *entries;
  GArray *exits;
} PvPart;

/* The connected parts of @group: a new array of PvPart, which owns them. */
GPtrArray *pv_parts_find (const PvTree *tree, guint group);

/* The positions of the children of @group, from top to bottom, with the links that are set aside heeded too:
 * a new array of guint. */
GArray *pv_parts_order_children (const PvTree *tree, const PvItem *group);

/* Whether few enough children of @group need an exit, or an entry, to get one each. */
gboolean pv_parts_has_border_ports (const PvTree *tree, const PvItem *group, gboolean exits);
