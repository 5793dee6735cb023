/* No values are worked out here: it is enough to know which nodes become constants. */
#include "core/frameworks/tensorflow/optimise/pv-grappler-private.h"

/* Grappler makes no constant larger than this, unless it replaces larger ones. */
#define MAX_CONSTANT_BYTES ((gint64) 100 * 1024)

static gboolean
has_op (const PvGrappler *self, guint node, const char *op)
{
  return g_str_equal (self->graph->nodes[node]->op, op);
}

static const PvTensorInfo *
get_input_fact (const PvGrappler *self, guint node, guint input)
{
  return pv_shapes_get (self->shapes, pv_grappler_get_input (self, node, input));
}

static gboolean
has_foldable_outputs (const PvGrappler *self, guint node, gint64 input_bytes)
{
  const PvNodeTypes *types = &self->typing->node_types[node];

  for (guint port = 0; port < types->n_outputs; port++)
    {
      const PvSlot *output = &types->outputs[port];
      gint64 bytes = pv_shapes_get_bytes (self->shapes, (PvEndpoint){ node, (int) port });

      if (output->is_ref || output->dtype == PV_DTYPE_VARIANT || output->dtype == PV_DTYPE_RESOURCE)
        return FALSE;
      if (bytes > MAX (MAX_CONSTANT_BYTES, input_bytes))
        return FALSE;
    }
  return TRUE;
}

static gboolean
folds_constants (const PvGrappler *self, guint node)
{
  guint n_inputs = self->graph->nodes[node]->n_data_inputs;
  gint64 input_bytes = 0;

  for (guint i = 0; i < n_inputs; i++)
    {
      PvEndpoint input = pv_grappler_get_input (self, node, i);

      if (!pv_grappler_is_constant (self, input.node))
        return FALSE;
      input_bytes = pv_dim_add (input_bytes, MAX (pv_shapes_get_bytes (self->shapes, input), 0));
    }
  return n_inputs > 0 && has_foldable_outputs (self, node, input_bytes);
}

static gboolean
folds_shapes (const PvGrappler *self, guint node)
{
  if (!pv_typing_has_role (self->typing, node, PV_ROLE_METADATA) && !has_op (self, node, "ShapeN"))
    return FALSE;
  if (has_op (self, node, "Rank"))
    return get_input_fact (self, node, 0)->shape.rank != PV_UNKNOWN;

  for (guint i = 0; i < self->graph->nodes[node]->n_data_inputs; i++)
    if (pv_shape_count (&get_input_fact (self, node, i)->shape) == PV_UNKNOWN)
      return FALSE;
  return TRUE;
}

/* As in tf.reshape(x, tf.shape(x)), which needs no size to be known. */
static gboolean
takes_own_shape (const PvGrappler *self, guint node)
{
  guint shape = pv_grappler_get_input (self, node, 1).node;

  return has_op (self, shape, "Shape") && pv_grappler_may_change (self, shape)
         && pv_endpoint_equal (pv_grappler_get_input (self, shape, 0), pv_grappler_get_input (self, node, 0));
}

/* A Reshape keeps the number of elements, so if all other sizes stay, the one that is unknown does too. */
static gboolean
keeps_shape (const PvShape *input, const PvShape *output, int max_unknown)
{
  int n_unknown = 0;

  for (int axis = 0; axis < input->rank; axis++)
    n_unknown += input->dim[axis] == PV_UNKNOWN;
  return input->rank != PV_UNKNOWN && n_unknown <= max_unknown && pv_shape_equal (input, output);
}

static gboolean
does_nothing (const PvGrappler *self, guint node)
{
  const PvTensorInfo *output = pv_shapes_get (self->shapes, (PvEndpoint){ node, 0 });
  gboolean is_reshape = has_op (self, node, "Reshape");

  if (has_op (self, node, "Cast"))
    return get_input_fact (self, node, 0)->dtype == output->dtype;
  if (!is_reshape && !has_op (self, node, "BroadcastTo"))
    return FALSE;
  return takes_own_shape (self, node)
         || keeps_shape (&get_input_fact (self, node, 0)->shape, &output->shape, is_reshape ? 1 : 0);
}

/* A result that depends only on constants, as in a first example, stands for the work of making it. */
static void
unfold_results (PvGrappler *self)
{
  guint8 *fates = self->result->fates;
  g_autofree guint8 *is_wanted = g_new0 (guint8, self->graph->n_nodes);

  for (guint i = 0; i < self->step->targets->len; i++)
    is_wanted[g_array_index (self->step->targets, PvEndpoint, i).node] = TRUE;
  for (guint node = self->graph->n_nodes; node-- > 0;)
    {
      PvEdgeList in = pv_graph_get_in_edges (self->graph, node);

      if (!is_wanted[node] || fates[node] != PV_FATE_FOLDED)
        continue;
      fates[node] = PV_FATE_KEPT;
      for (guint i = 0; i < in.n; i++)
        is_wanted[in.items[i]->from] = TRUE;
    }
}

void
pv_grappler_fold (PvGrappler *self)
{
  guint8 *fates = self->result->fates;

  for (guint node = 0; node < self->graph->n_nodes; node++)
    {
      if (fates[node] != PV_FATE_KEPT || !pv_grappler_may_change (self, node)
          || !pv_grappler_is_pure (self, node))
        continue;
      if (folds_constants (self, node))
        fates[node] = PV_FATE_FOLDED;
      else if (folds_shapes (self, node))
        fates[node] = PV_FATE_FOLDED_SHAPE;
      else if (does_nothing (self, node))
        fates[node] = PV_FATE_FORWARDS;
    }
  if (self->works_in_place)
    unfold_results (self);
}
