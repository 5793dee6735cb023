#include "ui/scene/layout/pv-blocks.h"

/* Each has room for the label of a copy, since any edge may become one. */
#define LAYER_GAP 38
#define SIDEWAYS_LAYER_GAP 62

/* Around the lanes between two columns, and beyond the columns' ends for the turns into those lanes. */
#define GUTTER_MARGIN 20
#define TURN_ROOM 22
#define LANE_PITCH 9.0
#define MAX_GUTTER_WIDTH 60.0

#define MAX_COLUMNS 40

/* One more column has to make the picture this much larger. */
#define LEAST_GAIN 1.04

static void
widen (PvBlockLayer *layer, double left, double right)
{
  layer->left = MIN (layer->left, left);
  layer->right = MAX (layer->right, right);
}

static void
measure_layers (PvBlock *self, const PvArrangement *arrangement, const PvLayersQuestion *question)
{
  const gint32 *lanes = (gconstpointer) (self->spots + self->n_spots);
  const PvArc *arcs = pv_layers_get_arcs (question);

  for (guint i = 0; i < self->n_spots; i++)
    {
      const PvBlockLayer empty = { .left = G_MAXDOUBLE, .right = -G_MAXDOUBLE };
      const PvSpot *spot = &self->spots[i];

      while (self->layers->len <= (guint) spot->layer)
        g_array_append_val (self->layers, empty);
      widen (pv_block_get_layer (self, spot->layer), spot->x - question->widths[i] / 2.0,
             spot->x + question->widths[i] / 2.0);
    }
  for (guint i = 0; i < self->part->items->len; i++)
    {
      PvBlockLayer *layer = pv_block_get_layer (self, pv_block_get_spot (self, i)->layer);

      layer->height =
          MAX (layer->height, arrangement->seats[g_array_index (self->part->items, guint, i)].rect.height);
    }
  for (int arc = 0; arc < question->n_arcs; arc++, lanes += 1 + lanes[0])
    for (int i = 1; i <= lanes[0]; i++)
      widen (pv_block_get_layer (self, self->spots[arcs[arc].from].layer + i), lanes[i], lanes[i]);
}

static void
measure_gaps (PvBlock *self, const PvArrangement *arrangement, const PvLayersQuestion *question)
{
  const PvArc *arcs = pv_layers_get_arcs (question);
  double usual = arrangement->is_sideways ? SIDEWAYS_LAYER_GAP : LAYER_GAP;

  /* At first each count is the change from the layer above. */
  for (int arc = 0; arc < question->n_arcs; arc++)
    {
      pv_block_get_layer (self, self->spots[arcs[arc].from].layer)->n_leaving++;
      pv_block_get_layer (self, self->spots[arcs[arc].to].layer)->n_leaving--;
    }
  for (int i = 1; i < (int) self->layers->len; i++)
    {
      PvBlockLayer *layer = pv_block_get_layer (self, i);
      const PvBlockLayer *above = layer - 1;

      layer->gap = above->height > 0 && layer->height > 0 ? usual : PV_BORDER_PORT_GAP;
      layer->n_leaving += above->n_leaving;
    }
}

/* Puts the layers from @first on into a new column that is no longer than @length, unless one layer alone is.
 * Returns the first layer that is left. */
static int
add_column (PvBlock *self, int first, double top, double length)
{
  PvBlockColumn column = { .top = top, .bottom = top };
  PvBlockLayer extent = *pv_block_get_layer (self, first);
  int end = first;

  for (; end < (int) self->layers->len; end++)
    {
      PvBlockLayer *layer = pv_block_get_layer (self, end);
      double layer_top = end == first ? top : column.bottom + layer->gap;

      if (end > first && layer_top + layer->height > top + length)
        break;
      layer->top = layer_top;
      layer->column = self->columns->len;
      column.bottom = layer_top + layer->height;
      widen (&extent, layer->left, layer->right);
    }

  column.shift = self->rect.width - extent.left;
  self->rect.width += MAX (extent.right - extent.left, 0);
  self->rect.height = MAX (self->rect.height, column.bottom + top);
  if (end < (int) self->layers->len)
    {
      guint n_gaps = MAX (pv_block_get_layer (self, end - 1)->n_leaving, 1) - 1;

      column.next_lane = self->rect.width + GUTTER_MARGIN;
      column.lane_pitch = MIN (LANE_PITCH, MAX_GUTTER_WIDTH / MAX (n_gaps, 1));
      self->rect.width = column.next_lane + n_gaps * column.lane_pitch + GUTTER_MARGIN;
    }
  g_array_append_val (self->columns, column);
  return end;
}

static void
stack_layers (PvBlock *self, double length)
{
  double top = length < G_MAXDOUBLE ? TURN_ROOM : 0;

  g_array_set_size (self->columns, 0);
  self->rect = (PvRect){ 0 };
  for (int layer = 0; layer < (int) self->layers->len;)
    layer = add_column (self, layer, top, length);
}

PvBlock
pv_block_make (const PvArrangement *arrangement, const PvPart *part, const PvLayersQuestion *question,
               GBytes *answer)
{
  PvBlock self = {
    .part = part,
    .answer = answer,
    .spots = g_bytes_get_data (answer, NULL),
    .n_spots = (guint) question->n_boxes,
    .layers = g_array_new (FALSE, FALSE, sizeof (PvBlockLayer)),
    .columns = g_array_new (FALSE, FALSE, sizeof (PvBlockColumn)),
    .is_source_hub = arrangement->tree->items[g_array_index (part->items, guint, 0)].is_source_hub,
  };

  measure_layers (&self, arrangement, question);
  measure_gaps (&self, arrangement, question);
  stack_layers (&self, G_MAXDOUBLE);
  return self;
}

void
pv_block_clear (PvBlock *self)
{
  g_bytes_unref (self->answer);
  g_array_unref (self->layers);
  g_array_unref (self->columns);
}

static double
find_zoom (const PvBlock *self, PvSize space)
{
  return MIN (pv_rect_find_fitting_zoom (self->rect, space), 1);
}

void
pv_block_wrap (PvBlock *self, PvSize space)
{
  double total = self->rect.height;
  double pitch = total / self->layers->len;
  double best_length = G_MAXDOUBLE;
  double best_zoom = find_zoom (self, space);

  for (guint n_columns = 2; n_columns <= MIN (MAX_COLUMNS, self->layers->len); n_columns++)
    {
      /* The slack keeps a last layer from spilling into a column of its own. */
      double length = total / n_columns + pitch * 2 / 3;

      stack_layers (self, length);
      if (find_zoom (self, space) > LEAST_GAIN * best_zoom)
        {
          best_zoom = find_zoom (self, space);
          best_length = length;
        }
    }
  stack_layers (self, best_length);
}
