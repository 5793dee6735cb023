/* A connected part of a group, with Graphviz's answer for it turned into distances. */
#pragma once

#include "ui/scene/layout/pv-arrange.h"
#include "ui/scene/layout/pv-layers.h"
#include "ui/scene/tree/pv-parts.h"

#define PV_BORDER_PORT_GAP 20

typedef struct
{
  double top;
  double height;
  guint column;

  /*< private >*/
  double left; /* the least and the greatest x in the answer */
  double right;
  double gap;      /* above it */
  guint n_leaving; /* the arcs that go on to the next layer */
} PvBlockLayer;

/* A block has one column, unless it is wrapped. */
typedef struct
{
  double shift; /* from an x in the answer to one in the block */
  double top;
  double bottom;
  double next_lane; /* the x at which the next edge goes up to the following column */
  double lane_pitch;
} PvBlockColumn;

typedef struct
{
  const PvPart *part;
  GBytes *answer;
  const PvSpot *spots;
  guint n_spots;
  GArray *layers;  /* PvBlockLayer */
  GArray *columns; /* PvBlockColumn */
  PvRect rect;
  gboolean is_source_hub;
} PvBlock;

/* A block of one column, for the @answer to @question. It takes @answer, and has to be cleared. */
PvBlock pv_block_make (const PvArrangement *arrangement, const PvPart *part, const PvLayersQuestion *question,
                       GBytes *answer);
void pv_block_clear (PvBlock *self);

/* Cuts the block into as many columns as make it largest in @space, up to its full size. */
void pv_block_wrap (PvBlock *self, PvSize space);

/* The spot of the item at @index in the part. */
static inline const PvSpot *
pv_block_get_spot (const PvBlock *self, guint index)
{
  return &self->spots[self->part->entries->len + index];
}

static inline PvBlockLayer *
pv_block_get_layer (const PvBlock *self, int layer)
{
  return &g_array_index (self->layers, PvBlockLayer, layer);
}

static inline PvBlockColumn *
pv_block_get_column_of (const PvBlock *self, int layer)
{
  return &g_array_index (self->columns, PvBlockColumn, pv_block_get_layer (self, layer)->column);
}
