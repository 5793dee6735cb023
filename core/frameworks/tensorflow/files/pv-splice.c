#include "core/frameworks/tensorflow/files/pv-splice.h"

#include <string.h>

#include "core/frameworks/tensorflow/files/pv-tf-schema.h"
#include "core/proto/pv-proto-print.h"

/* The fields of a kind of message that has a device. */
typedef struct
{
  guint device;
  guint neighbour; /* the one that a new device follows in a text */
} Holder;

static const Holder node_holder = { .device = PV_NODE_DEVICE, .neighbour = PV_NODE_OP };
static const Holder variable_holder = { .device = PV_VARIABLE_DEVICE, .neighbour = PV_VARIABLE_NAME };

typedef struct
{
  PvWireField message;
  const Holder *holder;
  const char *device;
} Edit;

typedef struct
{
  PvSplicing *splicing;
  GArray *edits; /* in the order of the file */
  guint next;
} Splicer;

/* FALSE if there is nothing to change. In a function that nothing calls, a node can lack even its op. */
static gboolean
add_edit (Splicer *self, const PvWireField *message, const Holder *holder, const char *device)
{
  Edit edit = { .message = *message, .holder = holder, .device = device };

  if (!device || pv_wire_get_size (pv_wire_get (message->payload, holder->neighbour)) == 0
      || pv_wire_is_text (pv_wire_get (message->payload, holder->device), device))
    return FALSE;
  g_array_append_val (self->edits, edit);
  return TRUE;
}

static void
consider_node (Splicer *self, const char *function, const PvWireField *node)
{
  g_autofree char *name = pv_wire_dup_text (pv_wire_get (node->payload, PV_NODE_NAME));

  if (add_edit (self, node, &node_holder,
                self->splicing->find_node_device (function, name, self->splicing->data)))
    self->splicing->n_nodes++;
}

static void
consider_variables (Splicer *self, PvWire object_graph)
{
  PvSplicing *splicing = self->splicing;
  guint number = 0;
  PvWireField variable;

  PV_FOR_EACH_FIELD (object, object_graph, PV_OBJECT_GRAPH_OBJECT)
    {
      if (pv_wire_find (object.payload, PV_OBJECT_VARIABLE, &variable)
          && add_edit (self, &variable, &variable_holder,
                       splicing->find_variable_device (number, splicing->data)))
        splicing->n_variables++;
      number++;
    }
}

static int
compare_edits (gconstpointer a, gconstpointer b)
{
  return PV_COMPARE (((const Edit *) a)->message.start, ((const Edit *) b)->message.start);
}

static void
list_edits (Splicer *self, PvWire graph_def)
{
  PvWireField field;

  while (pv_wire_next (&graph_def, &field))
    if (field.number == PV_GRAPH_NODE)
      consider_node (self, NULL, &field);
    else if (field.number == PV_GRAPH_LIBRARY)
      PV_FOR_EACH_FIELD (function, field.payload, PV_LIBRARY_FUNCTION)
        {
          g_autofree char *name = pv_wire_dup_text (
              pv_wire_get (pv_wire_get (function.payload, PV_FUNCTION_DEF_SIGNATURE), PV_OP_DEF_NAME));

          PV_FOR_EACH_FIELD (node, function.payload, PV_FUNCTION_DEF_NODE)
            consider_node (self, name, &node);
        }
}

/* The device goes where TensorFlow would write it, in the order of the fields' numbers. */
static void
put_edited (GString *out, const Edit *edit)
{
  PvWire message = edit->message.payload;
  const char *device = edit->device;
  guint number = edit->holder->device;
  PvWireField field;
  gboolean has_more;

  do
    {
      has_more = pv_wire_next (&message, &field);
      if (device[0] && (!has_more || field.number >= number))
        {
          pv_wire_put_bytes (out, number, device, strlen (device));
          device = "";
        }
      if (has_more && field.number != number)
        pv_wire_put_field (out, &field);
    }
  while (has_more);
}

/* Each message that holds an edit gets a new length. */
static void
splice_wire (Splicer *self, PvWire wire, GString *out)
{
  PvWireField field;

  while (pv_wire_next (&wire, &field))
    {
      const Edit *edit = NULL;
      g_autoptr (GString) inner = NULL;

      if (self->next < self->edits->len)
        edit = &g_array_index (self->edits, Edit, self->next);
      if (!edit || edit->message.start >= field.payload.end)
        {
          pv_wire_put_field (out, &field);
          continue;
        }
      inner = g_string_new (NULL);
      if (edit->message.start == field.start)
        put_edited (inner, &g_array_index (self->edits, Edit, self->next++));
      else
        splice_wire (self, field.payload, inner);
      pv_wire_put_bytes (out, field.number, inner->str, inner->len);
    }
}

static int
compare_spans (gconstpointer a, gconstpointer b)
{
  return PV_COMPARE (((const PvTextSpan *) a)->field, ((const PvTextSpan *) b)->field);
}

/* NULL if the message lacks the field. */
static const PvTextSpan *
find_span (const PvProto *proto, PvWire node, guint number)
{
  PvTextSpan wanted = { 0 };
  PvWireField field;
  guint index;

  if (!pv_wire_find (node, number, &field))
    return NULL;
  wanted.field = (guint) (field.start - pv_proto_get_wire (proto).at);
  if (!g_array_binary_search (proto->spans, &wanted, compare_spans, &index))
    return NULL;
  return &g_array_index (proto->spans, PvTextSpan, index);
}

/* After a field that ends its line, a line with the same end and the same indent. */
static void
append_separator (GString *out, PvWire text, const PvTextSpan *neighbour)
{
  const guint8 *after = text.at + neighbour->end, *start = text.at + neighbour->start, *indented;

  if (after == text.end || (*after != '\r' && *after != '\n'))
    {
      g_string_append_c (out, ' ');
      return;
    }
  while (start > text.at && start[-1] != '\n' && start[-1] != '\r')
    start--;
  for (indented = start; *indented == ' ' || *indented == '\t';)
    indented++;
  g_string_append_len (out, (const char *) after,
                       after + 1 < text.end && memcmp (after, "\r\n", 2) == 0 ? 2 : 1);
  g_string_append_len (out, (const char *) start, indented - start);
}

static void
splice_text (const Splicer *self, const PvProto *proto, PvWire text, GString *out)
{
  guint done = 0;

  for (guint i = 0; i < self->edits->len; i++)
    {
      const Edit *edit = &g_array_index (self->edits, Edit, i);
      const PvTextSpan *old = find_span (proto, edit->message.payload, edit->holder->device);
      const PvTextSpan *neighbour = find_span (proto, edit->message.payload, edit->holder->neighbour);

      g_string_append_len (out, (const char *) text.at + done, (old ? old->start : neighbour->end) - done);
      done = old ? old->end : neighbour->end;
      if (!old)
        {
          append_separator (out, text, neighbour);
          g_string_append (out, "device: ");
        }
      pv_proto_print_string (out, pv_wire_from_data (edit->device, strlen (edit->device)));
    }
  g_string_append_len (out, (const char *) text.at + done, (gssize) (pv_wire_get_size (text) - done));
}

GBytes *
pv_splice_devices (GBytes *content, const PvModelGraph *graph, PvSplicing *splicing)
{
  g_autoptr (GArray) edits = g_array_new (FALSE, FALSE, sizeof (Edit));
  Splicer self = { .splicing = splicing, .edits = edits };
  GString *out;

  list_edits (&self, graph->graph_def);
  consider_variables (&self, pv_wire_get (graph->meta_graph, PV_META_OBJECT_GRAPH));
  g_array_sort (edits, compare_edits);
  if (edits->len == 0)
    return g_bytes_ref (content);

  out = g_string_sized_new (g_bytes_get_size (content));
  if (graph->proto->wire == content)
    splice_wire (&self, pv_wire_from_bytes (content), out);
  else
    splice_text (&self, graph->proto, pv_wire_from_bytes (content), out);
  return g_string_free_to_bytes (out);
}
