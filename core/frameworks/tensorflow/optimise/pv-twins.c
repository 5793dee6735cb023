/* Nodes are *equal* if they are sure to give the same values, and *twins* if they also share a device and
 * read the very same tensors. Constants have no inputs left, so those that are equal and share a device are
 * twins. */
#include "core/frameworks/tensorflow/optimise/pv-grappler-private.h"

#include "core/base/pv-hash.h"
#include "core/graph/pv-value-equal.h"

typedef struct Merger Merger;

/* What a table knows a node by. */
typedef struct
{
  const Merger *merger;
  guint node;
  guint hash;
} Key;

struct Merger
{
  PvGrappler *grappler;
  guint *exemplars; /* by constant: the first that is equal to it, on any device */
};

static const PvNode *
get_node (const Merger *self, guint node)
{
  return self->grappler->graph->nodes[node];
}

/* NULL unless @node is a constant whose one output is small enough for its values to be known. */
static const PvTensorInfo *
get_known_output (const Merger *self, guint node)
{
  const PvGrappler *grappler = self->grappler;
  const PvTensorInfo *info = pv_shapes_get (grappler->shapes, (PvEndpoint){ node, 0 });

  if (!pv_grappler_is_constant (grappler, node) || grappler->typing->node_types[node].n_outputs != 1)
    return NULL;
  return info->values && pv_tensor_info_is_known (info) ? info : NULL;
}

static gsize
measure_values (const PvTensorInfo *info)
{
  return (gsize) pv_shape_count (&info->shape) * sizeof *info->values;
}

/* A folded node is known by what it was folded from, wherever that was. */
static PvEndpoint
get_input (const Merger *self, guint node, guint input)
{
  PvEndpoint source = pv_grappler_get_input (self->grappler, node, input);

  if (self->grappler->result->fates[node] == PV_FATE_FOLDED)
    source.node = self->exemplars[source.node];
  return source;
}

static guint
hash_computation (const Merger *self, guint node)
{
  const PvTensorInfo *known = get_known_output (self, node);
  const PvNode *subject = get_node (self, node);
  guint64 hash;

  if (known)
    return pv_hash_bytes (known->values, measure_values (known));

  hash = pv_hash_mix (pv_hash_name (subject->op), pv_node_hash_attrs (subject));
  for (guint i = 0; i < subject->n_data_inputs; i++)
    hash = pv_hash_mix (hash, pv_typing_get_tensor_id (self->grappler->typing, get_input (self, node, i)));
  return (guint) hash;
}

static gboolean
have_equal_values (const PvTensorInfo *a, const PvTensorInfo *b)
{
  return a && b && a->dtype == b->dtype && pv_shape_equal (&a->shape, &b->shape)
         && memcmp (a->values, b->values, measure_values (a)) == 0;
}

static gboolean
compute_alike (const Merger *self, guint a, guint b)
{
  const PvNode *x = get_node (self, a);
  const PvNode *y = get_node (self, b);
  const guint8 *fates = self->grappler->result->fates;

  if (get_known_output (self, a) || get_known_output (self, b))
    return have_equal_values (get_known_output (self, a), get_known_output (self, b));
  if (fates[a] != fates[b] || !g_str_equal (x->op, y->op) || x->n_data_inputs != y->n_data_inputs)
    return FALSE;
  for (guint i = 0; i < x->n_data_inputs; i++)
    if (!pv_endpoint_equal (get_input (self, a, i), get_input (self, b, i)))
      return FALSE;
  return pv_node_has_equal_attrs (x, y);
}

static guint
hash_key (gconstpointer key)
{
  return ((const Key *) key)->hash;
}

static gboolean
are_equal (gconstpointer a, gconstpointer b)
{
  const Key *x = a;
  const Key *y = b;

  return compute_alike (x->merger, x->node, y->node);
}

static gboolean
are_twins (gconstpointer a, gconstpointer b)
{
  const Key *x = a;
  const Key *y = b;
  const guint *devices = x->merger->grappler->devices;

  return devices[x->node] == devices[y->node] && are_equal (x, y);
}

/* The earliest node that @table takes for the same as that of @key. It may be that node itself. */
static guint
find_first (GHashTable *table, Key *key)
{
  const Key *first = g_hash_table_lookup (table, key);

  if (first)
    return first->node;
  g_hash_table_add (table, key);
  return key->node;
}

static void
merge (PvGrappler *self, guint node, guint twin)
{
  self->result->fates[node] = PV_FATE_MERGED;
  self->result->partners[node] = twin;
  for (int port = 0; port < (int) self->typing->node_types[node].n_outputs; port++)
    pv_grappler_redirect (self, (PvEndpoint){ node, port }, (PvEndpoint){ twin, port });
}

void
pv_grappler_merge_twins (PvGrappler *self)
{
  guint n_nodes = self->graph->n_nodes;
  g_autoptr (GHashTable) constants = g_hash_table_new (hash_key, are_equal);
  g_autoptr (GHashTable) survivors = g_hash_table_new (hash_key, are_twins);
  g_autofree guint *exemplars = g_new (guint, n_nodes);
  g_autofree Key *keys = g_new (Key, n_nodes);
  Merger merger = { .grappler = self, .exemplars = exemplars };

  for (guint node = 0; node < n_nodes; node++)
    {
      guint twin;

      exemplars[node] = node;
      if (!pv_grappler_is_constant (self, node)
          && !(pv_grappler_may_change (self, node) && pv_grappler_is_pure (self, node)))
        continue;

      keys[node] = (Key){ .merger = &merger, .node = node, .hash = hash_computation (&merger, node) };
      if (pv_grappler_is_constant (self, node))
        exemplars[node] = find_first (constants, &keys[node]);
      if (!pv_optimised_runs (self->result, node))
        continue;
      twin = find_first (survivors, &keys[node]);
      if (twin != node)
        merge (self, node, twin);
    }
}
