#include "core/frameworks/onnx/write/pv-onnx-annotate.h"

#include <string.h>

#include "core/frameworks/onnx/files/pv-onnx-reader.h"
#include "core/frameworks/onnx/tables/pv-onnx-proto.h"

typedef struct
{
  PvWire model;
  GHashTable *wishes;
  GString *out;
} Annotator;

static void rewrite_graph (const Annotator *self, const PvWireField *graph, gboolean is_under_cpu);

/* A node without an annotation takes that of the node whose subgraph it is in. */
static const char *
choose_annotation (const Annotator *self, const PvWireField *node, gboolean is_under_cpu)
{
  gpointer offset = GUINT_TO_POINTER ((guint) (node->start - self->model.at));
  PvOnnxWishes wishes = GPOINTER_TO_UINT (g_hash_table_lookup (self->wishes, offset));

  if (wishes == PV_ONNX_WISH_CPU)
    return PV_ONNX_CPU_ANNOTATION;
  if (wishes == PV_ONNX_WISH_GPU || (wishes != 0 && is_under_cpu))
    return PV_ONNX_GPU_ANNOTATION;
  return NULL;
}

/* An annotation of the user's own stays, unless one of ours takes its place. */
static gboolean
gives_way (const PvWireField *field, const char *annotation)
{
  PvWire value = pv_wire_get (field->payload, PV_ONNX_ENTRY_VALUE);

  if (!pv_wire_is_text (pv_wire_get (field->payload, PV_ONNX_ENTRY_KEY), PV_ONNX_ANNOTATION_KEY))
    return FALSE;
  return annotation || pv_wire_is_text (value, PV_ONNX_CPU_ANNOTATION)
         || pv_wire_is_text (value, PV_ONNX_GPU_ANNOTATION);
}

static void
put_annotation (GString *out, const char *annotation)
{
  g_autoptr (GString) entry = g_string_new (NULL);

  pv_wire_put_bytes (entry, PV_ONNX_ENTRY_KEY, PV_ONNX_ANNOTATION_KEY, strlen (PV_ONNX_ANNOTATION_KEY));
  pv_wire_put_bytes (entry, PV_ONNX_ENTRY_VALUE, annotation, strlen (annotation));
  pv_wire_put_bytes (out, PV_ONNX_NODE_METADATA, entry->str, entry->len);
}

/* Copies the fields of @message, but rewrites the graph that has that @number. */
static void
rewrite_holder (const Annotator *self, PvWire message, guint number, gboolean is_under_cpu)
{
  PvWireField field;

  while (pv_wire_next (&message, &field))
    if (field.number == number)
      rewrite_graph (self, &field, is_under_cpu);
    else
      pv_wire_put_field (self->out, &field);
}

static void
rewrite_attr (const Annotator *self, const PvWireField *attr, gboolean is_under_cpu)
{
  gsize opened;

  if (pv_wire_get_size (pv_wire_get (attr->payload, PV_ONNX_ATTR_GRAPH)) == 0)
    {
      pv_wire_put_field (self->out, attr);
      return;
    }
  opened = pv_wire_open (self->out, attr->number);
  rewrite_holder (self, attr->payload, PV_ONNX_ATTR_GRAPH, is_under_cpu);
  pv_wire_close (self->out, opened);
}

static void
rewrite_node (const Annotator *self, const PvWireField *node, gboolean is_under_cpu)
{
  const char *annotation = choose_annotation (self, node, is_under_cpu);
  gsize opened = pv_wire_open (self->out, node->number);
  PvWire rest = node->payload;
  PvWireField field;

  while (pv_wire_next (&rest, &field))
    if (field.number == PV_ONNX_NODE_ATTR)
      rewrite_attr (self, &field, g_strcmp0 (annotation, PV_ONNX_CPU_ANNOTATION) == 0);
    else if (field.number != PV_ONNX_NODE_METADATA || !gives_way (&field, annotation))
      pv_wire_put_field (self->out, &field);
  if (annotation)
    put_annotation (self->out, annotation);
  pv_wire_close (self->out, opened);
}

static void
rewrite_graph (const Annotator *self, const PvWireField *graph, gboolean is_under_cpu)
{
  gsize opened = pv_wire_open (self->out, graph->number);
  PvWire rest = graph->payload;
  PvWireField field;

  while (pv_wire_next (&rest, &field))
    if (field.number == PV_ONNX_GRAPH_NODE)
      rewrite_node (self, &field, is_under_cpu);
    else
      pv_wire_put_field (self->out, &field);
  pv_wire_close (self->out, opened);
}

GBytes *
pv_onnx_annotate (PvWire model, GHashTable *wishes)
{
  Annotator self = { .model = model, .wishes = wishes, .out = g_string_sized_new (pv_wire_get_size (model)) };

  rewrite_holder (&self, model, PV_ONNX_MODEL_GRAPH, FALSE);
  return g_string_free_to_bytes (self.out);
}
