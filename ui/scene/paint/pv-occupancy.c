#include "ui/scene/paint/pv-occupancy.h"

#include <math.h>

#define CELL 8

/* A row and a column make one key. No picture has this many columns. */
#define CELLS_PER_ROW 1000003

PvOccupancy *
pv_occupancy_new (void)
{
  return g_hash_table_new (NULL, NULL);
}

static guint
visit_cells (PvOccupancy *self, PvRect rect, gboolean (*visit) (GHashTable *table, gconstpointer cell))
{
  guint n_true = 0;

  for (gint64 row = llround (rect.y / CELL); row <= llround ((rect.y + rect.height) / CELL); row++)
    for (gint64 column = llround (rect.x / CELL); column <= llround ((rect.x + rect.width) / CELL); column++)
      n_true += visit (self, GSIZE_TO_POINTER ((gsize) (row * CELLS_PER_ROW + column))) != FALSE;
  return n_true;
}

guint
pv_occupancy_count (PvOccupancy *self, PvRect rect)
{
  return visit_cells (self, rect, g_hash_table_contains);
}

static gboolean
take_cell (GHashTable *table, gconstpointer cell)
{
  return g_hash_table_add (table, (gpointer) cell);
}

void
pv_occupancy_claim (PvOccupancy *self, PvRect rect)
{
  visit_cells (self, rect, take_cell);
}
