/* Grappler's remapper puts one fused op in the place of several, on the device of the first. It does not look
 * at where the others were placed. */
#include "core/frameworks/tensorflow/optimise/pv-grappler-private.h"

typedef struct
{
  const char *op;
  gboolean is_on_gpu;
  gboolean needs_activation;
  const char *const *activations;
} Pattern;

static const char *const gpu_activations[] = { "Relu", NULL };
static const char *const cpu_activations[] = { "Relu", "Relu6", "Elu", "LeakyRelu", NULL };

static const Pattern patterns[] = {
  { .op = "Conv2D", .is_on_gpu = TRUE, .needs_activation = TRUE, .activations = gpu_activations },
  { .op = "Conv2D", .activations = cpu_activations },
  { .op = "MatMul", .activations = cpu_activations },
};

static gboolean
is_on_gpu (const PvGrappler *self, guint node)
{
  return pv_device_is_gpu (&self->result->placement->machine->devices[self->devices[node]]);
}

static gboolean
is_convolution (const PvGrappler *self, guint node)
{
  return g_str_equal (self->graph->nodes[node]->op, "Conv2D");
}

/* On a GPU, a convolution with a filter of 1 by 1 is done as a matrix product, and is not fused. */
static gboolean
is_pointwise (const PvGrappler *self, guint node)
{
  const PvShape *filter = &pv_shapes_get (self->shapes, pv_grappler_get_input (self, node, 1))->shape;

  return filter->rank == 4 && filter->dim[0] == 1 && filter->dim[1] == 1;
}

static const Pattern *
find_pattern (const PvGrappler *self, guint node)
{
  if (is_convolution (self, node) && is_on_gpu (self, node) && is_pointwise (self, node))
    return NULL;
  for (const Pattern *pattern = patterns; pattern < patterns + G_N_ELEMENTS (patterns); pattern++)
    if (g_str_equal (self->graph->nodes[node]->op, pattern->op)
        && pattern->is_on_gpu == is_on_gpu (self, node))
      return pattern;
  return NULL;
}

static gboolean
can_fuse (const PvGrappler *self, guint node)
{
  return node != PV_NONE && self->result->fates[node] == PV_FATE_KEPT && pv_grappler_may_change (self, node);
}

/* The only reader of @node, if it has one of the @ops and takes it as its first input; else PV_NONE. */
static guint
find_follower (const PvGrappler *self, const PvReaders *readers, guint node, const char *const *ops)
{
  guint reader = readers[node].node;

  if (readers[node].count != 1 || !can_fuse (self, reader)
      || !g_strv_contains (ops, self->graph->nodes[reader]->op))
    return PV_NONE;
  return pv_grappler_get_input (self, reader, 0).node == node ? reader : PV_NONE;
}

static void
fuse_into (PvGrappler *self, guint node, guint partner)
{
  self->result->fates[node] = PV_FATE_FUSED;
  self->result->partners[node] = partner;
  self->devices[node] = self->devices[partner];
}

/* Grappler first turns the images on a GPU to channels first, unless that GPU has convolutions for its tensor
 * cores. A Transpose then stands between a convolution on the CPU and a bias on the GPU. */
static gboolean
transposes_images (const PvGrappler *self)
{
  for (guint node = 0; node < self->graph->n_nodes; node++)
    if (can_fuse (self, node) && is_convolution (self, node) && is_on_gpu (self, node))
      return FALSE;
  return TRUE;
}

static gboolean
spells_plain_integers (const PvGrappler *self, guint node)
{
  const PvValue *width = pv_node_get_attr_of_kind (self->graph->nodes[node], "width", PV_VALUE_INT);
  const PvValue *fill = pv_node_get_attr_of_kind (self->graph->nodes[node], "fill", PV_VALUE_STRING);
  PvDType dtype;

  if (!g_str_equal (self->graph->nodes[node]->op, "AsString") || self->graph->nodes[node]->n_data_inputs == 0)
    return FALSE;
  dtype = pv_typing_get_output (self->typing, pv_grappler_get_input (self, node, 0))->dtype;
  return (pv_dtype_is_index (dtype) || dtype == PV_DTYPE_INT16 || dtype == PV_DTYPE_INT8)
         && (!width || width->i == -1) && (!fill || fill->length == 0);
}

/* Keras hashes an integer by way of its text. Neither op has a GPU kernel, but the one that replaces them
 * has, and it goes where the integers are. */
static void
fuse_hashing (PvGrappler *self, const PvReaders *readers)
{
  static const char *const hashes[] = { "StringToHashBucketFast", NULL };

  for (guint node = 0; node < self->graph->n_nodes; node++)
    {
      guint hash;

      if (!can_fuse (self, node) || !spells_plain_integers (self, node))
        continue;
      hash = find_follower (self, readers, node, hashes);

      if (hash == PV_NONE)
        continue;
      self->devices[node] = self->devices[pv_grappler_get_input (self, node, 0).node];
      fuse_into (self, hash, node);
      fuse_into (self, node, hash);
    }
}

static gboolean
normalises_on_gpu (const PvGrappler *self, guint node)
{
  const PvNode *subject = self->graph->nodes[node];

  return g_str_has_prefix (subject->op, "FusedBatchNorm") && !strstr (subject->op, "Grad")
         && !pv_node_get_bool (subject, "is_training", TRUE) && is_on_gpu (self, node);
}

/* The only reader of @node, if that is a sum of two tensors of one shape; else PV_NONE. */
static guint
find_sum (const PvGrappler *self, const PvReaders *readers, guint node)
{
  static const char *const sums[] = { "Add", "AddV2", NULL };
  guint sum = readers[node].node;

  if (readers[node].count != 1 || !can_fuse (self, sum)
      || !g_strv_contains (sums, self->graph->nodes[sum]->op))
    return PV_NONE;
  if (!pv_shape_equal (&pv_shapes_get (self->shapes, pv_grappler_get_input (self, sum, 0))->shape,
                       &pv_shapes_get (self->shapes, pv_grappler_get_input (self, sum, 1))->shape))
    return PV_NONE;
  return sum;
}

/* A batch norm for inference takes a Relu, and a sum before that, if they are on its own GPU. */
static void
fuse_batch_norms (PvGrappler *self, const PvReaders *readers)
{
  for (guint node = 0; node < self->graph->n_nodes; node++)
    {
      guint sum;
      guint activation;

      if (!can_fuse (self, node) || !normalises_on_gpu (self, node))
        continue;
      sum = find_sum (self, readers, node);
      if (sum != PV_NONE && self->devices[sum] != self->devices[node])
        continue;
      activation = find_follower (self, readers, sum == PV_NONE ? node : sum, gpu_activations);
      if (activation == PV_NONE || self->devices[activation] != self->devices[node])
        continue;

      fuse_into (self, activation, node);
      if (sum != PV_NONE)
        fuse_into (self, sum, node);
    }
}

void
pv_grappler_fuse (PvGrappler *self)
{
  static const char *const biases[] = { "BiasAdd", NULL };
  g_autofree PvReaders *readers = pv_grappler_dup_readers (self);
  gboolean has_transposes = transposes_images (self);

  for (guint node = 0; node < self->graph->n_nodes; node++)
    {
      const Pattern *pattern;
      guint bias;
      guint activation;

      if (!can_fuse (self, node))
        continue;
      pattern = find_pattern (self, node);
      if (!pattern)
        continue;
      bias = find_follower (self, readers, node, biases);

      if (bias == PV_NONE || (has_transposes && is_convolution (self, node) && is_on_gpu (self, bias)))
        continue;
      activation = find_follower (self, readers, bias, pattern->activations);
      if (activation != PV_NONE)
        fuse_into (self, activation, node);
      if (activation != PV_NONE || !pattern->needs_activation)
        fuse_into (self, bias, node);
    }
  fuse_batch_norms (self, readers);
  if (!self->works_in_place)
    fuse_hashing (self, readers);
}
