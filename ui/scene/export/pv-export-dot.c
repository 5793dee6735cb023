#include "ui/scene/export/pv-export-dot.h"

#include "core/base/pv-text.h"
#include "core/formats/pv-value-json.h"

/* Graphviz takes no string much longer than this. Larger values are mostly weights. */
#define MAX_ATTRS_LENGTH 8000
#define MAX_VALUE_SIZE 256

/* Of an edge with a copy that is no part of the step, and of one that is. */
#define FAINT_COPY_STRENGTH 0.4
#define FAINT_COPY_WIDTH 1
#define COPY_WIDTH 3

#define PIXELS_PER_INCH 96

/* Backslashes are doubled, or a final one would swallow the quote. In a label, Graphviz also reads entities.
 */
static void
append_escaped (GString *out, const char *text, gboolean is_label)
{
  for (; *text; text++)
    if (*text == '"' || *text == '\\')
      g_string_append_c (g_string_append_c (out, '\\'), *text);
    else if (*text == '&' && is_label)
      g_string_append (out, "&amp;");
    else
      g_string_append_c (out, *text);
}

static void
append_quoted (GString *out, const char *before, const char *text)
{
  append_escaped (g_string_append_c (g_string_append (out, before), '"'), text, FALSE);
  g_string_append_c (out, '"');
}

static gboolean
is_small (const PvValue *value)
{
  if (value->kind == PV_VALUE_TENSOR)
    return g_bytes_get_size (value->tensor->data) <= MAX_VALUE_SIZE;
  return value->length <= MAX_VALUE_SIZE;
}

/* So that the graph is placed alike when it is opened again. A large tensor leaves only its shape. */
static void
append_attrs (GString *out, const PvNode *node)
{
  static const PvValue left_out = { .kind = PV_VALUE_OPAQUE, .s = "" };
  g_autoptr (json_t) attrs = json_object ();
  char *text;

  for (const PvAttr *attr = node->attrs; attr < node->attrs + node->n_attrs; attr++)
    json_object_set_new (attrs, attr->name,
                         pv_value_to_json (is_small (&attr->value) ? &attr->value : &left_out));
  for (const PvAttr *attr = node->attrs; attr < node->attrs + node->n_attrs; attr++)
    if (attr->value.kind == PV_VALUE_TENSOR && !is_small (&attr->value))
      {
        PvValue shape = { .kind = PV_VALUE_SHAPE, .shape = &attr->value.tensor->shape };
        PvValue shapes = { .kind = PV_VALUE_LIST, .length = 1, .items = &shape };

        json_object_set_new (attrs, PV_DECLARED_SHAPES_ATTR, pv_value_to_json (&shapes));
      }

  text = json_dumps (attrs, JSON_COMPACT);
  if (node->n_attrs > 0 && text && strlen (text) <= MAX_ATTRS_LENGTH)
    append_quoted (out, ", attrs=", text);
  free (text);
}

static void
append_node (GString *out, const PvStudy *study, const PvShading *shading, const PvTheme *theme, guint index)
{
  const PvNode *node = study->graph->nodes[index];
  const PvDevice *device = pv_placement_get_device (study->placement, index);
  const char *fate = pv_fate_get_word (pv_optimised_get_fate (study->optimised, index));
  PvColour colour = pv_shading_get_colour (shading, theme, shading->shades[index]);

  append_quoted (out, "  ", node->name);
  append_quoted (out, " [op=", node->op);
  append_quoted (out, ", device=", device ? device->full_name : "");
  if (fate)
    append_quoted (out, ", optimised=", fate);
  append_attrs (out, node);
  append_escaped (g_string_append (out, ", label=\""), node->name, TRUE);
  append_escaped (g_string_append (out, "\\n"), pv_graph_get_shown_op (study->graph, index), TRUE);
  append_escaped (g_string_append (out, " · "), device ? device->label : _ ("no device"), TRUE);
  if (fate)
    append_escaped (g_string_append (out, " · "), _ (fate), TRUE);
  g_string_append_printf (out, "\", color=\"#%06x\", fillcolor=\"#%06x\"];\n", colour,
                          pv_colour_mix (theme->background, colour, theme->tint));
}

static void
append_copy (GString *out, const PvCopy *copy, const PvTheme *theme)
{
  g_autofree char *size = pv_text_size (copy->bytes);
  PvColour colour = pv_colour_mix (theme->background, theme->copy, copy->in_step ? 1 : FAINT_COPY_STRENGTH);

  append_quoted (out, ", label=", size);
  g_string_append_printf (out, ", color=\"#%06x\", penwidth=%d", colour,
                          copy->in_step ? COPY_WIDTH : FAINT_COPY_WIDTH);
}

static void
append_edge (GString *out, const PvStudy *study, const PvTheme *theme, guint index)
{
  const PvEdge *edge = pv_graph_get_shown_edge (study->graph, index);
  const PvEdge *previous = index > 0 ? pv_graph_get_shown_edge (study->graph, index - 1) : NULL;
  guint first_copy = pv_study_next_copy_on (study, index, &(guint){ 0 });

  append_quoted (out, "  ", study->graph->nodes[edge->from]->name);
  append_quoted (out, " -> ", study->graph->nodes[edge->to]->name);
  if (pv_edge_is_control (edge))
    g_string_append (out, " [control=true, style=dashed");
  else
    g_string_append_printf (out, " [output=%d, input=%u", edge->output, edge->input);
  /* From a second branch, round a loop, or to a stand-in that only reads it through helpers. */
  if (edge->input == PV_NONE
      || (previous && !pv_edge_is_control (edge) && previous->to == edge->to
          && previous->input == edge->input))
    g_string_append (out, ", extra=true");
  if (first_copy != PV_NONE)
    append_copy (out, pv_copies_get (study->copies->between, first_copy), theme);
  g_string_append (out, "];\n");
}

static gboolean
is_left_out (const PvStudy *study, const guint8 *is_hidden, guint shown)
{
  return is_hidden[pv_graph_get_shown_edge (study->graph, shown)->from]
         || is_hidden[pv_graph_get_shown_edge (study->graph, shown)->to];
}

/* So that no copy is left out without a trace. */
static void
append_caption (GString *out, const PvStudy *study, const guint8 *is_hidden, const PvTheme *theme)
{
  g_autofree guint8 *is_counted = g_new0 (guint8, study->copies->between->len + 1);
  g_autofree char *copies = NULL;
  g_autofree char *caption = NULL;
  PvCopyTotal total = { 0 };
  guint n_hidden = 0;

  for (guint node = 0; node < study->graph->n_nodes; node++)
    n_hidden += is_hidden[node] && pv_typing_is_listed (study->typing, node);
  for (guint i = 0; i < pv_graph_count_shown_edges (study->graph); i++)
    PV_FOR_EACH_COPY_ON (copy, study, i)
      if (!is_counted[copy] && is_left_out (study, is_hidden, i))
        {
          is_counted[copy] = TRUE;
          pv_copy_total_add (&total, pv_copies_get (study->copies->between, copy));
        }
  if (n_hidden == 0)
    return;

  copies = pv_copy_total_to_string (&total);
  caption = g_strdup_printf (ngettext ("%u node left out, with %s", "%u nodes left out, with %s", n_hidden),
                             n_hidden, copies);
  append_quoted (out, "  graph [label=", caption);
  g_string_append_printf (out, ", fontname=\"sans-serif\", fontcolor=\"#%06x\"];\n", theme->dim_text);
}

/* Graphviz measures in inches. */
static void
append_shape (GString *out, const PvPageStyle *style, PvOrientation orientation)
{
  char width[G_ASCII_DTOSTR_BUF_SIZE];
  char height[G_ASCII_DTOSTR_BUF_SIZE];
  gboolean is_wide = orientation == PV_ORIENTATION_AUTOMATIC && style->size.width > style->size.height;

  if (orientation == PV_ORIENTATION_RIGHT || is_wide)
    g_string_append (out, "  rankdir=LR;\n");
  if (style->is_transparent)
    g_string_append (out, "  bgcolor=transparent;\n");
  if (style->size.width <= 0)
    return;
  g_ascii_formatd (width, sizeof width, "%.3f", style->size.width / PIXELS_PER_INCH);
  g_ascii_formatd (height, sizeof height, "%.3f", style->size.height / PIXELS_PER_INCH);
  g_string_append_printf (out, "  size=\"%s,%s!\";\n  ratio=fill;\n", width, height);
}

GBytes *
pv_export_dot (const PvStudy *study, const PvShading *shading, const guint8 *is_hidden,
               const PvPageStyle *style, PvOrientation orientation)
{
  const PvTheme *theme = style->theme;
  GString *out = g_string_new (NULL);

  g_string_append_printf (
      out,
      "digraph placement {\n"
      "  bgcolor=\"#%06x\";\n"
      "  node [shape=box, style=\"rounded,filled\", fontname=\"sans-serif\", fontsize=11, fontcolor=\"#%06x\"];\n"
      "  edge [color=\"#%06x\", fontname=\"sans-serif\", fontsize=10, fontcolor=\"#%06x\"];\n",
      theme->background, theme->text, theme->edge, theme->copy_text);
  append_shape (out, style, orientation);
  append_caption (out, study, is_hidden, theme);
  for (guint i = 0; i < study->graph->n_nodes; i++)
    if (!is_hidden[i])
      append_node (out, study, shading, theme, i);
  for (guint i = 0; i < pv_graph_count_shown_edges (study->graph); i++)
    if (!is_left_out (study, is_hidden, i))
      append_edge (out, study, theme, i);
  g_string_append (out, "}\n");
  return g_string_free_to_bytes (out);
}
