/* Ops that keep some of the boxes that a detector has found, and others that give lists of unknown length. */
#include "core/frameworks/tensorflow/ops/pv-tf-families.h"
#include "core/ops/pv-boxes.h"

/* All outputs but the last, which is a count, have one element for each box that is kept. */
static gboolean
infer_suppression (const PvOpContext *context, GError **error)
{
  gboolean is_padded = pv_node_get_bool (context->node, "pad_to_max_output_size", FALSE);
  gint64 n_boxes = is_padded ? pv_tensor_info_get_size (context->in[2], 0) : PV_UNKNOWN;

  for (guint i = 0; i + 1 < context->n_out; i++)
    context->out[i].shape = (PvShape){ .rank = 1, .dim = { n_boxes } };
  context->out[context->n_out - 1].shape = PV_SHAPE_SCALAR;
  return TRUE;
}

static gboolean
infer_combined_suppression (const PvOpContext *context, GError **error)
{
  gint64 n_boxes = pv_tensor_info_get_size (context->in[3], 0);
  PvShape scores;
  gint64 batch;

  if (!pv_op_context_read_ranked (context, 1, "scores", 3, &scores, error))
    return FALSE;
  batch = scores.dim[0];
  pv_dim_merge (&batch, pv_shape_get_dim (&context->in[0]->shape, 0));
  if (pv_node_get_bool (context->node, "pad_per_class", FALSE))
    n_boxes = MIN (n_boxes, pv_dim_multiply (pv_tensor_info_get_size (context->in[2], 0), scores.dim[2]));

  context->out[0].shape = (PvShape){ .rank = 3, .dim = { batch, n_boxes, PV_N_BOX_COORDINATES } };
  context->out[1].shape = (PvShape){ .rank = 2, .dim = { batch, n_boxes } };
  context->out[2].shape = context->out[1].shape;
  context->out[3].shape = (PvShape){ .rank = 1, .dim = { batch } };
  return TRUE;
}

static gboolean
infer_vectors (const PvOpContext *context, GError **error)
{
  for (guint i = 0; i < context->n_out; i++)
    context->out[i].shape = (PvShape){ .rank = 1, .dim = { PV_UNKNOWN } };
  return TRUE;
}

/* The box and the score at these positions of the first two inputs. */
static PvScoredBox
read_box (const PvHostCall *call, gint64 box_position, gint64 score_position)
{
  PvScoredBox box = { .score = (float) pv_tensor_get_double (call->in[1]->tensor, score_position),
                      .index = score_position };

  for (gint64 i = 0; i < PV_N_BOX_COORDINATES; i++)
    box.corners[i] =
        (float) pv_tensor_get_double (call->in[0]->tensor, box_position * PV_N_BOX_COORDINATES + i);
  return box;
}

/* The thresholds are the inputs from @first on. */
static gboolean
read_limits (const PvHostCall *call, guint first, PvSuppression *limits, GError **error)
{
  *limits = (PvSuppression){ 0 };
  if (!pv_host_call_read_integer (call, 2, "max_output_size", &limits->most, error)
      || !pv_host_call_read_real (call, first, "iou_threshold", &limits->overlap, error)
      || !pv_host_call_read_real (call, first + 1, "score_threshold", &limits->score, error))
    return FALSE;
  if (limits->most < 0 || limits->overlap < 0 || limits->overlap > 1)
    return pv_host_call_fail (
        call, error, _ ("max_output_size must not be negative, and iou_threshold must be from 0 to 1"));
  return call->context.n_in <= first + 2
         || pv_host_call_read_real (call, first + 2, "soft_nms_sigma", &limits->sigma, error);
}

static gboolean
refuse_boxes (const PvHostCall *call, GError **error)
{
  return pv_host_call_fail (call, error, _ ("boxes of shape %s do not suit scores of shape %s"),
                            PV_SHAPE_TEXT (&call->in[0]->shape), PV_SHAPE_TEXT (&call->in[1]->shape));
}

/* The outputs are the indices, the scores if there are three, and a count if there are more than one. */
static gboolean
give_kept (const PvHostCall *call, const GArray *kept, gint64 length, GError **error)
{
  gint32 *indices = pv_host_call_give (call, 0, &PV_SHAPE (length), error);
  char *scores =
      indices && call->context.n_out == 3 ? pv_host_call_give (call, 1, &PV_SHAPE (length), error) : NULL;

  if (!indices || (call->context.n_out == 3 && !scores))
    return FALSE;
  for (guint i = 0; i < kept->len; i++)
    {
      indices[i] = (gint32) g_array_index (kept, PvScoredBox, i).index;
      if (scores)
        pv_element_store (scores + i * pv_dtype_get_size (call->out[1]->dtype), call->out[1]->dtype,
                          (double) g_array_index (kept, PvScoredBox, i).score);
    }
  return call->context.n_out == 1
         || pv_host_call_give_integers (call, call->context.n_out - 1, &PV_SHAPE_SCALAR,
                                        &(gint64){ kept->len }, error);
}

static gboolean
run_suppression (const PvHostCall *call, GError **error)
{
  gint64 n_boxes = pv_datum_count (call->in[1]);
  g_autoptr (GArray) boxes = g_array_new (FALSE, FALSE, sizeof (PvScoredBox));
  g_autoptr (GArray) kept = NULL;
  PvSuppression limits;

  if (call->in[1]->shape.rank != 1
      || !pv_shape_equal (&call->in[0]->shape, &PV_SHAPE (n_boxes, PV_N_BOX_COORDINATES)))
    return refuse_boxes (call, error);
  if (!read_limits (call, 3, &limits, error))
    return FALSE;

  for (gint64 i = 0; i < n_boxes; i++)
    {
      PvScoredBox box = read_box (call, i, i);

      g_array_append_val (boxes, box);
    }
  kept = pv_boxes_suppress (boxes, &limits);
  return give_kept (call, kept,
                    pv_node_get_bool (call->context.node, "pad_to_max_output_size", FALSE) ? limits.most
                                                                                           : kept->len,
                    error);
}

/* A new array of what is kept of all classes in one @image, the best first. The classes may share their
 * boxes. */
static GArray *
suppress_by_class (const PvHostCall *call, gint64 image, const PvSuppression *limits)
{
  gint64 n_boxes = call->in[1]->shape.dim[1];
  gint64 n_classes = call->in[1]->shape.dim[2];
  gboolean shares_boxes = call->in[0]->shape.dim[2] == 1;
  GArray *all = g_array_new (FALSE, FALSE, sizeof (PvScoredBox));

  for (gint64 class = 0; class < n_classes; class ++)
    {
      g_autoptr (GArray) boxes = g_array_new (FALSE, FALSE, sizeof (PvScoredBox));
      g_autoptr (GArray) kept = NULL;

      for (gint64 i = image * n_boxes; i < (image + 1) * n_boxes; i++)
        {
          PvScoredBox box = read_box (call, shares_boxes ? i : i * n_classes + class, i * n_classes + class);

          box.class = class;
          g_array_append_val (boxes, box);
        }
      kept = pv_boxes_suppress (boxes, limits);
      g_array_append_vals (all, kept->data, kept->len);
    }
  g_array_sort (all, pv_scored_box_compare);
  return all;
}

static gboolean
give_combined (const PvHostCall *call, const PvSuppression *limits, gint64 length, GError **error)
{
  gint64 n_images = call->in[1]->shape.dim[0];
  gboolean clips = pv_node_get_bool (call->context.node, "clip_boxes", TRUE);
  float *corners = pv_host_call_give (call, 0, &PV_SHAPE (n_images, length, PV_N_BOX_COORDINATES), error);
  float *scores = corners ? pv_host_call_give (call, 1, &PV_SHAPE (n_images, length), error) : NULL;
  float *classes = scores ? pv_host_call_give (call, 2, &PV_SHAPE (n_images, length), error) : NULL;
  gint32 *counts = classes ? pv_host_call_give (call, 3, &PV_SHAPE (n_images), error) : NULL;

  for (gint64 image = 0; counts && image < n_images; image++)
    {
      g_autoptr (GArray) kept = suppress_by_class (call, image, limits);

      counts[image] = (gint32) MIN (kept->len, length);
      for (gint64 i = 0, place = image * length; i < counts[image]; i++, place++)
        {
          const PvScoredBox *box = &g_array_index (kept, PvScoredBox, i);

          scores[place] = box->score;
          classes[place] = (float) box->class;
          for (gint64 k = 0; k < PV_N_BOX_COORDINATES; k++)
            corners[place * PV_N_BOX_COORDINATES + k] =
                clips ? CLAMP (box->corners[k], 0, 1) : box->corners[k];
        }
    }
  return counts != NULL;
}

static gboolean
run_combined_suppression (const PvHostCall *call, GError **error)
{
  const PvShape *boxes = &call->in[0]->shape;
  const PvShape *scores = &call->in[1]->shape;
  PvSuppression limits;
  gint64 length;

  if (scores->rank != 3 || boxes->rank != 4
      || !pv_shape_equal (boxes, &PV_SHAPE (scores->dim[0], scores->dim[1],
                                            boxes->dim[2] == 1 ? 1 : scores->dim[2], PV_N_BOX_COORDINATES)))
    return refuse_boxes (call, error);
  if (!read_limits (call, 4, &limits, error)
      || !pv_host_call_read_integer (call, 3, "max_total_size", &length, error))
    return FALSE;
  if (length < 1)
    return pv_host_call_fail (call, error, _ ("max_total_size must be positive"));

  if (pv_node_get_bool (call->context.node, "pad_per_class", FALSE))
    length = MIN (length, limits.most * scores->dim[2]);
  return give_combined (call, &limits, length, error);
}

#define BOXES (PV_DTYPE_BIT (PV_DTYPE_FLOAT32) | PV_HALVES | PV_DTYPE_BIT (PV_DTYPE_INT32))

const PvOp pv_detection_ops[] = {
  { .name = "NonMaxSuppressionV3",
    .infer = infer_vectors,
    .run = run_suppression,
    .dtypes = BOXES,
    .summary = N_ ("Keeps the best boxes, and drops those that overlap a better one.") },
  { .name = "NonMaxSuppressionV4",
    .infer = infer_suppression,
    .run = run_suppression,
    .dtypes = BOXES,
    .summary = N_ ("The same as NonMaxSuppressionV3, with padding and a count.") },
  { .name = "NonMaxSuppressionV5",
    .infer = infer_suppression,
    .run = run_suppression,
    .dtypes = BOXES,
    .summary = N_ ("The same as NonMaxSuppressionV4, but an overlap may only lower a score.") },
  { .name = "CombinedNonMaxSuppression",
    .infer = infer_combined_suppression,
    .run = run_combined_suppression,
    .dtypes = BOXES,
    .summary = N_ ("Keeps the best boxes of each class, in each image of a batch.") },

  { .name = "ListDiff MatchingFiles NonMaxSuppression NonMaxSuppressionV2 NonMaxSuppressionWithOverlaps",
    .infer = infer_vectors },
  { 0 },
};
