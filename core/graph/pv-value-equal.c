#include "core/graph/pv-value-equal.h"

#include "core/base/pv-hash.h"

/* Enough to tell weights apart, without reading them all. */
#define MAX_BYTES_HASHED 64

static gboolean
are_equal_lists (const PvValue *a, const PvValue *b)
{
  for (guint i = 0; i < a->length; i++)
    if (!pv_value_equal (&a->items[i], &b->items[i]))
      return FALSE;
  return TRUE;
}

static gboolean
are_equal_tensors (const PvTensor *a, const PvTensor *b)
{
  return a->dtype == b->dtype && pv_shape_equal (&a->shape, &b->shape) && g_bytes_equal (a->data, b->data);
}

gboolean
pv_value_equal (const PvValue *a, const PvValue *b)
{
  if (a->kind != b->kind)
    return FALSE;

  switch (a->kind)
    {
    case PV_VALUE_OPAQUE:
    case PV_VALUE_STRING:
      return a->length == b->length && (a->length == 0 || memcmp (a->s, b->s, a->length) == 0);
    case PV_VALUE_INT:
      return a->i == b->i;
    case PV_VALUE_FLOAT:
      return a->f == b->f;
    case PV_VALUE_BOOL:
      return a->b == b->b;
    case PV_VALUE_TYPE:
      return a->type == b->type;
    case PV_VALUE_SHAPE:
      return pv_shape_equal (a->shape, b->shape);
    case PV_VALUE_TENSOR:
      return are_equal_tensors (a->tensor, b->tensor);
    case PV_VALUE_LIST:
      return a->length == b->length && are_equal_lists (a, b);
    }
  g_return_val_if_reached (FALSE);
}

static gboolean
has_attrs_of (const PvNode *self, const PvNode *other)
{
  for (const PvAttr *attr = other->attrs; attr < other->attrs + other->n_attrs; attr++)
    {
      const PvValue *own = pv_node_get_attr (self, attr->name);

      if (attr->name[0] != '_' && !(own && pv_value_equal (own, &attr->value)))
        return FALSE;
    }
  return TRUE;
}

gboolean
pv_node_has_equal_attrs (const PvNode *a, const PvNode *b)
{
  return has_attrs_of (a, b) && has_attrs_of (b, a);
}

/* Nodes that differ in nothing but another kind of attribute are few. */
guint
pv_node_hash_attrs (const PvNode *self)
{
  guint hash = 0;

  for (const PvAttr *attr = self->attrs; attr < self->attrs + self->n_attrs; attr++)
    {
      const PvTensor *tensor;

      if (attr->value.kind != PV_VALUE_TENSOR || attr->name[0] == '_')
        continue;
      tensor = attr->value.tensor;
      hash += (guint) pv_shape_count (&tensor->shape);
      hash += pv_hash_bytes (g_bytes_get_data (tensor->data, NULL),
                             MIN (g_bytes_get_size (tensor->data), MAX_BYTES_HASHED));
    }
  return hash;
}
