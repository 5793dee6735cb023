#include "core/study/pv-inputs.h"

#include "core/graph/pv-tensor-parse.h"
#include "core/study/pv-dims.h"

PvSizes *
pv_document_dup_sizes (const PvDocument *self, const PvTyping *typing)
{
  PvSizes *sizes = pv_sizes_new (self->batch);
  GHashTableIter iter;
  gpointer name;
  gpointer shape;

  g_hash_table_iter_init (&iter, self->shapes);
  while (g_hash_table_iter_next (&iter, &name, &shape))
    {
      PvEndpoint tensor;

      if (pv_typing_find_tensor (typing, name, &tensor, NULL) && tensor.port != PV_CONTROL)
        pv_sizes_give (sizes, typing, tensor, shape);
    }
  pv_document_add_dims (self, typing, sizes);
  return sizes;
}

PvShape
pv_input_get_declared_shape (const PvTyping *typing, PvEndpoint tensor)
{
  const PvNode *node = typing->graph->nodes[tensor.node];
  const PvValue *declared = typing->graph->library.ops->get_input_shapes (node);

  if (pv_typing_get_output (typing, tensor)->dtype == PV_DTYPE_RESOURCE)
    return PV_SHAPE_UNKNOWN;
  if (!declared && pv_typing_has_role (typing, tensor.node, PV_ROLE_INPUT))
    declared = pv_node_get_attr (node, PV_DECLARED_SHAPES_ATTR);
  return pv_value_get_shape (declared, (guint) tensor.port);
}

static void
clear_feed (gpointer data)
{
  PvFeed *feed = data;

  pv_tensor_unref (feed->tensor);
}

/* A size that is still unknown is taken to be 1. NULL if there can be no such tensor. */
static PvTensor *
make_zeros (const PvTyping *typing, PvEndpoint at, const PvSizes *sizes)
{
  PvDType dtype = pv_typing_get_output (typing, at)->dtype;
  PvShape shape = pv_input_get_declared_shape (typing, at);

  pv_sizes_apply (sizes, typing, at, &shape, NULL);
  if (shape.rank == PV_UNKNOWN)
    shape = PV_SHAPE_SCALAR;
  for (int i = 0; i < shape.rank; i++)
    if (shape.dim[i] == PV_UNKNOWN)
      shape.dim[i] = 1;

  if (!pv_dtype_is_in (dtype, PV_ANY_MOVABLE)
      || pv_shape_bytes (&shape, pv_dtype_get_carrier (dtype)) == PV_UNKNOWN)
    return NULL;
  return pv_tensor_new (dtype, &shape, g_bytes_new (NULL, 0));
}

/* Beside its tokens, a language model takes a mask and the number of each token's sentence, and fails on any
 * other integers than 0 and 1 in those. Those two are also the only labels that every classifier has. */
static gboolean
names_flags (const char *input)
{
  return g_regex_match_simple ("mask|token_type|type_ids|segment_ids|label|(^|_)y(_true)?:", input,
                               G_REGEX_CASELESS, 0);
}

GArray *
pv_document_dup_feeds (const PvDocument *self, const PvTyping *typing, const PvSizes *sizes)
{
  GArray *feeds = g_array_new (FALSE, FALSE, sizeof (PvFeed));
  GHashTableIter iter;
  gpointer name;
  gpointer value;

  g_array_set_clear_func (feeds, clear_feed);
  g_hash_table_iter_init (&iter, self->feeds);
  while (g_hash_table_iter_next (&iter, &name, &value))
    {
      const PvFeedSpec *feed_spec = value;
      PvFeed feed = { .is_random = feed_spec->kind == PV_FEED_RANDOM,
                      .has_flags = names_flags (name),
                      .seed = feed_spec->seed };

      if (!pv_typing_find_tensor (typing, name, &feed.at, NULL) || feed.at.port == PV_CONTROL)
        continue;
      feed.tensor =
          feed_spec->values ? pv_tensor_ref (feed_spec->values) : make_zeros (typing, feed.at, sizes);

      /* There are no random strings, so those stay empty. */
      if (feed.tensor && !pv_dtype_is_runnable (feed.tensor->dtype))
        feed.is_random = FALSE;
      if (feed.tensor)
        g_array_append_val (feeds, feed);
    }
  return feeds;
}

gboolean
pv_batch_parse (const char *text, gint64 *batch, GError **error)
{
  g_autofree char *number = g_strstrip (g_strdup (text));

  if (!g_ascii_string_to_signed (number, 10, 1, PV_MAX_BATCH, batch, NULL))
    return pv_fail (error, PV_ERROR_USAGE, _ ("a batch is a number from 1 to %d, not '%s'"), PV_MAX_BATCH,
                    text);
  return TRUE;
}

gboolean
pv_input_parse_shape (const PvTyping *typing, PvEndpoint tensor, const char *text, PvShape *shape,
                      GError **error)
{
  PvShape declared = pv_input_get_declared_shape (typing, tensor);

  if (!pv_shape_parse (text, shape, error))
    return FALSE;
  if (shape->rank == PV_UNKNOWN)
    return pv_fail (error, PV_ERROR_USAGE, _ ("no size is given; write a shape as 32,128"));
  if (!pv_shape_merge (&declared, shape))
    return pv_fail (error, PV_ERROR_USAGE, _ ("'%s' has the shape %s, which %s does not fit"),
                    typing->graph->nodes[tensor.node]->name, PV_SHAPE_TEXT (&declared),
                    PV_SHAPE_TEXT (shape));
  return TRUE;
}
