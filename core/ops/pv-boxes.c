#include "core/ops/pv-boxes.h"

#include <math.h>

#include "core/graph/pv-graph.h"

static float
measure_overlap (const PvScoredBox *a, const PvScoredBox *b)
{
  float areas[] = { 1, 1 };
  float shared = 1;

  for (guint axis = 0; axis < 2; axis++)
    {
      float a_low = fminf (a->corners[axis], a->corners[axis + 2]);
      float a_high = fmaxf (a->corners[axis], a->corners[axis + 2]);
      float b_low = fminf (b->corners[axis], b->corners[axis + 2]);
      float b_high = fmaxf (b->corners[axis], b->corners[axis + 2]);

      areas[0] *= a_high - a_low;
      areas[1] *= b_high - b_low;
      shared *= fmaxf (fminf (a_high, b_high) - fmaxf (a_low, b_low), 0);
    }
  return areas[0] > 0 && areas[1] > 0 ? shared / (areas[0] + areas[1] - shared) : 0;
}

int
pv_scored_box_compare (gconstpointer a, gconstpointer b)
{
  return PV_COMPARE (((const PvScoredBox *) b)->score, ((const PvScoredBox *) a)->score);
}

static int
compare_candidates (gconstpointer a, gconstpointer b, gpointer unused)
{
  int order = pv_scored_box_compare (a, b);

  return order != 0 ? order : PV_COMPARE (((const PvScoredBox *) a)->index, ((const PvScoredBox *) b)->index);
}

/* Lowers the score of @box for the boxes that have been @kept since it was last looked at. FALSE if it is
 * out. */
static gboolean
weigh (PvScoredBox *box, const GArray *kept, const PvSuppression *limits)
{
  for (guint i = kept->len; i-- > box->n_compared && box->score > (float) limits->score;)
    {
      float overlap = measure_overlap (box, &g_array_index (kept, PvScoredBox, i));

      if (limits->sigma > 0)
        box->score *= expf (-0.5f / (float) limits->sigma * overlap * overlap);
      else if (overlap > (float) limits->overlap)
        return FALSE;
    }
  box->n_compared = kept->len;
  return box->score > (float) limits->score;
}

GArray *
pv_boxes_suppress (GArray *boxes, const PvSuppression *limits)
{
  g_autoptr (GSequence) candidates = g_sequence_new (NULL);
  GArray *kept = g_array_new (FALSE, FALSE, sizeof (PvScoredBox));

  for (guint i = 0; i < boxes->len; i++)
    if (g_array_index (boxes, PvScoredBox, i).score > (float) limits->score)
      g_sequence_insert_sorted (candidates, &g_array_index (boxes, PvScoredBox, i), compare_candidates, NULL);

  while (kept->len < limits->most && !g_sequence_is_empty (candidates))
    {
      PvScoredBox *best = g_sequence_get (g_sequence_get_begin_iter (candidates));
      float score = best->score;

      g_sequence_remove (g_sequence_get_begin_iter (candidates));
      if (!weigh (best, kept, limits))
        continue;
      if (best->score == score)
        g_array_append_vals (kept, best, 1);
      else
        g_sequence_insert_sorted (candidates, best, compare_candidates, NULL);
    }
  return kept;
}
