#include "core/frameworks/tensorflow/files/pv-node-def.h"

#include "core/frameworks/tensorflow/files/pv-tf-schema.h"
#include "core/frameworks/tensorflow/files/pv-tf-value.h"

/* Up to this many, it is quicker to compare the names of attributes than to hash them. */
#define FEW_ATTRS 32

/* Nodes share the ops and the attributes that they have in common. */
typedef struct
{
  PvWireMemo of_attrs;
  PvWireMemo of_strings;
  PvAttr attrs[PV_WIRE_MEMO_SIZE];
  const char *strings[PV_WIRE_MEMO_SIZE];
} Shared;

struct PvNodeReader
{
  const PvProto *proto;
  PvArena *arena;

  /* Scratch for the node being read. */
  GArray *inputs;
  GArray *control_inputs;
  GArray *attrs;
  GString *extras;

  /* Later stages sweep through the nodes or their names, which is much quicker if those lie side by side. */
  PvArena *of_nodes;
  PvArena *of_names;
  PvArena *of_input_names;
  Shared shared;
  const char *no_device;
};

/* Whether a value of this FullTypeDef can only live in host memory. */
static gboolean
is_host_only (PvWire full_type)
{
  PvWireField id, arg;

  pv_wire_find (full_type, PV_FULL_TYPE_ID, &id);
  switch (id.value)
    {
    case PV_TFT_DATASET:
    case PV_TFT_MUTEX_LOCK:
    case PV_TFT_STRING:
      return TRUE;
    case PV_TFT_PRODUCT:
    case PV_TFT_TENSOR:
    case PV_TFT_ARRAY:
    case PV_TFT_RAGGED:
    case PV_TFT_ITERATOR:
    case PV_TFT_OPTIONAL:
      while (pv_wire_next (&full_type, &arg))
        if (arg.number == PV_FULL_TYPE_ARGS && is_host_only (arg.payload))
          return TRUE;
      return FALSE;
    default:
      return FALSE;
    }
}

static const char *
read_shared_string (PvNodeReader *self, PvWire text)
{
  guint slot;

  if (!pv_wire_memo_recall (&self->shared.of_strings, text, &slot))
    self->shared.strings[slot] = pv_tf_read_string (text, self->arena);
  return self->shared.strings[slot];
}

static void
read_input (PvNodeReader *self, PvWire text)
{
  const char *name;
  gsize length;
  PvInput input = { .port =
                        pv_input_split ((const char *) text.at, pv_wire_get_size (text), &name, &length) };

  input.node = pv_arena_strndup (self->of_input_names, name, length);
  g_array_append_val (input.port == PV_CONTROL ? self->control_inputs : self->inputs, input);
}

static gboolean
decode_attr (PvNodeReader *self, PvWire entry, PvAttr *attr, GError **error)
{
  PvWireField key, value;

  if (!pv_proto_check_deferred (self->proto, entry, error))
    return FALSE;
  pv_wire_find (entry, PV_ENTRY_KEY, &key);
  pv_wire_find (entry, PV_ENTRY_VALUE, &value);
  attr->name = read_shared_string (self, key.payload);
  return pv_tf_read_value (self->proto, value.payload, self->arena, &attr->value, error);
}

static gboolean
read_attr (PvNodeReader *self, PvWire entry, GError **error)
{
  guint slot;
  const PvAttr *attr;

  if (!pv_wire_memo_recall (&self->shared.of_attrs, entry, &slot)
      && !decode_attr (self, entry, &self->shared.attrs[slot], error))
    return FALSE;
  attr = &self->shared.attrs[slot];

  /* As in any protobuf map, the last of two equal keys counts. */
  for (guint i = 0; i < self->attrs->len && self->attrs->len < FEW_ATTRS; i++)
    if (g_array_index (self->attrs, PvAttr, i).name[0] == attr->name[0]
        && g_str_equal (g_array_index (self->attrs, PvAttr, i).name, attr->name))
      {
        g_array_remove_index (self->attrs, i);
        break;
      }
  g_array_append_vals (self->attrs, attr, 1);
  return TRUE;
}

static gboolean
read_node_field (PvNodeReader *self, const PvWireField *field, PvNode *node, GError **error)
{
  switch (field->number)
    {
    case PV_NODE_NAME:
      node->name = pv_tf_read_string (field->payload, self->of_names);
      break;
    case PV_NODE_OP:
      node->op = read_shared_string (self, field->payload);
      break;
    case PV_NODE_DEVICE:
      node->device = g_intern_string (read_shared_string (self, field->payload));
      break;
    case PV_NODE_INPUT:
      read_input (self, field->payload);
      break;
    case PV_NODE_ATTR:
      return read_attr (self, field->payload, error);
    case PV_NODE_FULL_TYPE:
      node->outputs_kind = is_host_only (field->payload) ? PV_OUTPUTS_HOST_ONLY : PV_OUTPUTS_PORTABLE;
      G_GNUC_FALLTHROUGH;
    case PV_NODE_DEBUG_INFO:
      pv_wire_put_field (self->extras, field);
      break;
    default:
      break;
    }
  return TRUE;
}

static void
drop_repeated_attrs (GArray *attrs)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  guint first_kept = attrs->len;

  for (guint i = attrs->len; i-- > 0;)
    if (g_hash_table_add (seen, (gpointer) g_array_index (attrs, PvAttr, i).name))
      g_array_index (attrs, PvAttr, --first_kept) = g_array_index (attrs, PvAttr, i);
  g_array_remove_range (attrs, 0, first_kept);
}

static void
store_scratch (PvNodeReader *self, PvNode *node)
{
  if (self->attrs->len > FEW_ATTRS)
    drop_repeated_attrs (self->attrs);
  node->n_data_inputs = self->inputs->len;
  if (self->control_inputs->len > 0)
    g_array_append_vals (self->inputs, self->control_inputs->data, self->control_inputs->len);
  node->n_inputs = self->inputs->len;
  node->inputs = pv_arena_memdup (self->arena, self->inputs->data, node->n_inputs * sizeof (PvInput));
  node->n_attrs = self->attrs->len;
  node->attrs = pv_arena_memdup (self->arena, self->attrs->data, node->n_attrs * sizeof (PvAttr));
  if (self->extras->len > 0)
    node->extras = pv_tf_read_opaque (pv_wire_from_data (self->extras->str, self->extras->len), self->arena);

  self->inputs->len = self->control_inputs->len = self->attrs->len = 0;
  self->extras->len = 0;
}

static gboolean
read_node (PvNodeReader *self, const PvWireField *node_def, PvNode *node, GError **error)
{
  PvWire wire = node_def->payload;
  PvWireField field;

  *node = (PvNode){
    .name = "", .op = "", .device = self->no_device, .origin = pv_proto_locate (self->proto, node_def->start)
  };
  while (pv_wire_next (&wire, &field))
    if (!read_node_field (self, &field, node, error))
      return FALSE;
  store_scratch (self, node);

  if (node->name[0] == '\0')
    return pv_origin_fail (node->origin, error, _ ("a node has no name"));
  if (node->op[0] == '\0')
    return pv_origin_fail (node->origin, error, _ ("the node '%s' has no op"), node->name);
  return TRUE;
}

PvNode *
pv_node_reader_read (PvNodeReader *self, const PvWireField *node_def, GError **error)
{
  PvNode *node = pv_arena_new0 (self->of_nodes, PvNode, 1);

  return read_node (self, node_def, node, error) ? node : NULL;
}

PvNodeReader *
pv_node_reader_new (const PvProto *proto, PvArena *arena)
{
  PvNodeReader *self = g_new0 (PvNodeReader, 1);

  self->proto = proto;
  self->arena = arena;
  self->inputs = g_array_new (FALSE, FALSE, sizeof (PvInput));
  self->control_inputs = g_array_new (FALSE, FALSE, sizeof (PvInput));
  self->attrs = g_array_new (FALSE, FALSE, sizeof (PvAttr));
  self->extras = g_string_new (NULL);
  self->of_nodes = pv_arena_add_annex (arena);
  self->of_names = pv_arena_add_annex (arena);
  self->of_input_names = arena;
  self->no_device = g_intern_static_string ("");
  return self;
}

void
pv_node_reader_keep_input_names_in (PvNodeReader *self, PvArena *arena)
{
  self->of_input_names = arena;
}

void
pv_node_reader_free (PvNodeReader *self)
{
  g_array_unref (self->inputs);
  g_array_unref (self->control_inputs);
  g_array_unref (self->attrs);
  g_string_free (self->extras, TRUE);
  g_free (self);
}
