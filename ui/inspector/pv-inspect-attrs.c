/* A node's attributes, the value of a constant, and the feed of a placeholder. */
#include <string.h>

#include "core/document/pv-edit.h"
#include "core/formats/pv-npy.h"
#include "core/graph/pv-tensor-parse.h"
#include "core/graph/pv-tensor-text.h"
#include "core/graph/pv-value-text.h"
#include "ui/inspector/pv-inspector.h"
#include "ui/widgets/pv-chooser.h"
#include "ui/widgets/pv-style.h"

#define MAX_ELEMENTS_SHOWN 256
#define FIRST_SEED 1

static const char *const common_types[] = { "float32", "float64", "float16", "int32", "int64",
                                            "uint8",   "bool",    "string",  NULL };
static const char *const value_types[] = { "float32", "float64", "int32", "int64", "uint8", "bool", NULL };

static const PvChoice feed_choices[] = {
  { .id = "nothing", .label = N_ ("Nothing") },
  { .id = "random", .label = N_ ("Random numbers") },
  { .id = "zeros", .label = N_ ("Zeros") },
  { .id = "values", .label = N_ ("Values") },
  { .id = NULL },
};

static const char *const feed_ids[] = {
  [PV_FEED_VALUES] = "values",
  [PV_FEED_ZEROS] = "zeros",
  [PV_FEED_RANDOM] = "random",
};

static PvDocument *
set_attr (const PvRow *row, const char *text, GError **error)
{
  return pv_edit_set_attr (pv_row_get_document (row), row->subject.scope, row->key, text, error);
}

/* "name = value" sets one, and "name =" removes it. */
static PvDocument *
add_attr (const PvRow *row, const char *text, GError **error)
{
  g_auto (GStrv) halves = g_strsplit (text, "=", 2);

  if (halves[0] && halves[1] && g_strstrip (halves[0])[0])
    return pv_edit_set_attr (pv_row_get_document (row), row->subject.scope, halves[0],
                             g_strstrip (halves[1])[0] ? halves[1] : NULL, error);

  g_set_error (error, PV_ERROR, PV_ERROR_USAGE,
               _ ("write name = value, or leave the value out to remove it"));
  return NULL;
}

static PvDocument *
set_partner (const PvRow *row, const char *text, GError **error)
{
  g_autoptr (GArray) scopes = pv_scopes_new (row->subject.scope, TRUE);

  return pv_edit_colocate (pv_row_get_document (row), scopes, text[0] ? text : NULL, error);
}

static PvDocument *
set_feed_spec (const PvRow *row, const PvFeedSpec *feed_spec)
{
  g_autofree char *name = pv_dup_feed_name (row->subject.scope);
  PvDocument *document = pv_document_copy (pv_row_get_document (row));

  pv_document_set_feed (document, name, feed_spec);
  return document;
}

static PvDocument *
set_feed_values (const PvRow *row, const char *text, GError **error)
{
  g_autoptr (PvTensor) values = pv_tensor_parse (text, row->dtype, error);

  if (!values)
    return NULL;
  return set_feed_spec (row, &(PvFeedSpec){ .kind = PV_FEED_VALUES, .values = values });
}

static PvDocument *
set_feed_seed (const PvRow *row, const char *text, GError **error)
{
  guint64 seed;

  if (!g_ascii_string_to_unsigned (text, 10, 0, G_MAXUINT32, &seed, error))
    return NULL;
  return set_feed_spec (row, &(PvFeedSpec){ .kind = PV_FEED_RANDOM, .seed = (guint32) seed });
}

/* Of the placeholder's shape, or a scalar if its size is unknown. */
static PvTensor *
new_zeros (const PvRow *row)
{
  const PvStudy *study = pv_row_get_study (row);
  guint node = pv_graph_find (study->graph, row->subject.scope);
  PvShape shape = PV_SHAPE_UNKNOWN;

  if (node != PV_NONE)
    shape = pv_shapes_get (study->shapes, (PvEndpoint){ .node = node })->shape;
  if (pv_shape_bytes (&shape, row->dtype) == PV_UNKNOWN)
    shape = PV_SHAPE_SCALAR;
  return pv_tensor_new (row->dtype, &shape, g_bytes_new (NULL, 0));
}

static PvDocument *
set_feed_kind (const PvRow *row, const char *id, GError **error)
{
  for (PvFeedSpecKind kind = 0; kind < G_N_ELEMENTS (feed_ids); kind++)
    if (g_str_equal (id, feed_ids[kind]))
      {
        g_autoptr (PvTensor) values = kind == PV_FEED_VALUES ? new_zeros (row) : NULL;

        return set_feed_spec (row, &(PvFeedSpec){ .kind = kind, .values = values, .seed = FIRST_SEED });
      }
  return set_feed_spec (row, NULL);
}

/* With a key, it is the value of a constant; else a feed. */
static PvDocument *
load_npy (const PvRow *row, const char *path, GError **error)
{
  g_autoptr (PvTensor) tensor = pv_npy_read (path, error);

  if (!tensor)
    return NULL;
  pv_read_files_add (pv_row_get_document (row)->read_files, path, PV_CONTENT_TENSOR);
  if (row->key)
    return pv_edit_set_value (pv_row_get_document (row), row->subject.scope, tensor, error);
  return set_feed_spec (row, &(PvFeedSpec){ .kind = PV_FEED_VALUES, .values = tensor });
}

static void
npy_chosen_cb (GtkWidget *inspector, GFile *file)
{
  pv_row_commit (pv_row_from_widget (inspector), load_npy, g_file_peek_path (file));
}

static void
load_clicked_cb (const PvRow *row, GtkWidget *button)
{
  static const PvFileKind kinds[] = {
    { .name = N_ ("NumPy arrays"), .patterns = "*.npy" },
    { .name = N_ ("All files"), .patterns = "*" },
    { 0 },
  };
  GtkWidget *inspector = gtk_widget_get_ancestor (button, PV_TYPE_INSPECTOR);

  pv_row_attach (row, inspector);
  pv_choose_to_open (inspector, _ ("Load an Array"), kinds,
                     pv_workspace_get_file (pv_graph_view_get_workspace (row->graph_view)), npy_chosen_cb);
}

static void
add_values (PvForm *form, const PvTensor *tensor, PvRowFunc func)
{
  g_autofree char *text = pv_tensor_to_string (tensor, MAX_ELEMENTS_SHOWN);
  GtkEntry *entry = pv_form_add_entry (form, NULL, _ ("Value"), text ? text : "", func);

  gtk_entry_set_placeholder_text (entry, _ ("Type or paste to replace"));
  gtk_widget_set_tooltip_text (GTK_WIDGET (entry),
                               _ ("Type [[1, 2], [3, 4]], or paste cells from a spreadsheet"));
  pv_style_set_class (GTK_WIDGET (entry), "monospace", TRUE);
}

static void
add_feed (PvForm *form, PvDType dtype)
{
  g_autofree char *name = pv_dup_feed_name (form->row.subject.scope);
  const PvFeedSpec *feed_spec = g_hash_table_lookup (form->picture->study->document->feeds, name);
  g_autofree char *seed =
      feed_spec && feed_spec->kind == PV_FEED_RANDOM ? g_strdup_printf ("%u", feed_spec->seed) : NULL;

  form->row.key = NULL;
  form->row.dtype = dtype;
  pv_form_add_heading (form, _ ("Feed"));
  pv_form_add_choices (form, _ ("Fed with"), feed_choices, feed_spec ? feed_ids[feed_spec->kind] : "nothing",
                       set_feed_kind);
  if (seed)
    pv_form_add_entry (form, _ ("Seed"), _ ("Seed"), seed, set_feed_seed);
  if (feed_spec && feed_spec->values && pv_dtype_is_runnable (dtype))
    add_values (form, feed_spec->values, set_feed_values);
  pv_form_add_button (form, _ ("Load .npy…"), load_clicked_cb);
}

static void
add_editor (PvForm *form, const PvNode *node, const char *name, const PvValue *value)
{
  const PvGraph *graph = form->picture->study->graph;
  const PvOpAttr *known = pv_op_find_attr (pv_graph_find_op (graph, node->op), name);
  gboolean holds_value = pv_node_get_attr (node, graph->library.ops->value_attr) != NULL;
  g_auto (GStrv) choices = known && known->choices ? g_strsplit (known->choices, " ", -1) : NULL;
  g_autofree char *text = pv_value_to_string (value);

  form->row.key = g_intern_string (name);
  if (pv_attr_follows_inputs (graph, node, name) || !pv_value_is_typeable (value))
    pv_form_add_text (form, name, text, NULL);
  else if (value->kind == PV_VALUE_BOOL)
    pv_form_add_check (form, name, value->b, set_attr);
  else if (choices)
    pv_form_add_words (form, name, (const char *const *) choices, text, set_attr);
  else if (value->kind == PV_VALUE_TYPE)
    pv_form_add_words (form, name, holds_value ? value_types : common_types, text, set_attr);
  else
    pv_form_add_entry (form, name, name, text, set_attr);
}

static void
add_editors (PvForm *form, const PvNode *node, const PvValue *shown_apart)
{
  const PvOp *op = pv_graph_find_op (form->picture->study->graph, node->op);
  guint cursor = 0;
  const char *partner = pv_node_next_colocation (node, &cursor);
  gboolean has_one_partner = !pv_node_next_colocation (node, &cursor);

  for (const PvAttr *attr = node->attrs; attr < node->attrs + node->n_attrs; attr++)
    if (&attr->value != shown_apart && !g_str_equal (attr->name, PV_DECLARED_SHAPES_ATTR)
        && !(has_one_partner && g_str_equal (attr->name, PV_COLOCATION_ATTR)))
      add_editor (form, node, attr->name, &attr->value);
  for (const PvOpAttr *attr = op ? op->attrs : NULL; attr && attr->name; attr++)
    if (!pv_node_get_attr (node, attr->name))
      add_editor (form, node, attr->name, &attr->value);

  if (partner && has_one_partner)
    pv_form_add_entry (form, _ ("colocated"), _ ("Colocated with"), partner, set_partner);
  gtk_entry_set_placeholder_text (pv_form_add_entry (form, _ ("add"), _ ("Another attribute"), "", add_attr),
                                  _ ("name = value"));
}

void
pv_inspect_attrs (PvForm *form, guint node)
{
  g_return_if_fail (form != NULL);

  const PvTyping *typing = form->picture->study->typing;
  const PvOpSet *ops = typing->graph->library.ops;
  const PvNode *subject = typing->graph->nodes[node];
  const PvValue *value = pv_typing_has_role (typing, node, PV_ROLE_CONSTANT)
                             ? pv_node_get_attr_of_kind (subject, ops->value_attr, PV_VALUE_TENSOR)
                             : NULL;
  PvDType dtype = pv_node_get_type (subject, ops->dtype_attr);

  if (value)
    {
      form->row.key = ops->value_attr;
      pv_form_add_heading (form, _ ("Value"));
      add_values (form, value->tensor, set_attr);
      pv_form_add_button (form, _ ("Load .npy…"), load_clicked_cb);
    }
  if (pv_typing_has_role (typing, node, PV_ROLE_PLACEHOLDER) && pv_dtype_is_in (dtype, PV_ANY_MOVABLE))
    add_feed (form, dtype);

  pv_form_add_heading (form, _ ("Attributes"));
  add_editors (form, subject, value);
}
