#include "ui/inspector/pv-form.h"

#include "core/base/pv-text.h"
#include "core/study/pv-open-inputs.h"
#include "ui/dialogs/pv-sizes-dialog.h"
#include "ui/widgets/pv-style.h"

#define MIN_LABEL_CHARACTERS 9
#define MAX_LABEL_CHARACTERS 12
#define MIN_ENTRY_CHARACTERS 6
#define BUTTON_SPACING 6

typedef struct
{
  PvRow row;
  PvRowFunc func;
  char *committed;
  GtkWidget *remark;
} Binding;

const PvStudy *
pv_row_get_study (const PvRow *row)
{
  g_return_val_if_fail (row != NULL, NULL);

  return pv_workspace_get_study (pv_graph_view_get_workspace (row->graph_view));
}

PvDocument *
pv_row_get_document (const PvRow *row)
{
  g_return_val_if_fail (row != NULL, NULL);

  return pv_row_get_study (row)->document;
}

gboolean
pv_row_commit (const PvRow *row, PvRowFunc func, const char *text)
{
  g_return_val_if_fail (row != NULL, FALSE);

  g_autoptr (GError) error = NULL;
  PvDocument *document = func (row, text, &error);

  if (!document && !error)
    return TRUE;
  return pv_workspace_try_edit (pv_graph_view_get_workspace (row->graph_view), document, &error);
}

static void
free_binding (gpointer data)
{
  Binding *binding = data;

  g_free (binding->committed);
  g_free (binding);
}

static Binding *
bind_row (gpointer widget, const PvRow *row, PvRowFunc func)
{
  Binding *binding = g_memdup2 (&(Binding){ .row = *row, .func = func }, sizeof (Binding));

  g_object_set_data_full (widget, "binding", binding, free_binding);
  return binding;
}

void
pv_row_attach (const PvRow *row, GtkWidget *widget)
{
  g_return_if_fail (row != NULL);
  g_return_if_fail (GTK_IS_WIDGET (widget));

  bind_row (widget, row, NULL);
}

const PvRow *
pv_row_from_widget (GtkWidget *widget)
{
  g_return_val_if_fail (GTK_IS_WIDGET (widget), NULL);

  return &((Binding *) g_object_get_data (G_OBJECT (widget), "binding"))->row;
}

static GtkWidget *
new_label (const char *text, const char *style)
{
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "wrap", TRUE, "wrap-mode",
                                   PANGO_WRAP_WORD_CHAR, "max-width-chars", 1, "hexpand", TRUE, NULL);

  if (style)
    pv_style_set_class (label, style, TRUE);
  return label;
}

GtkWidget *
pv_form_add (PvForm *self, const char *label, GtkWidget *widget)
{
  g_return_val_if_fail (self != NULL, NULL);
  g_return_val_if_fail (GTK_IS_WIDGET (widget), NULL);

  if (label)
    {
      GtkWidget *caption = g_object_new (
          GTK_TYPE_LABEL, "label", label, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "width-chars",
          MIN_LABEL_CHARACTERS, "max-width-chars", MAX_LABEL_CHARACTERS, "tooltip-text",
          g_utf8_strlen (label, -1) > MIN_LABEL_CHARACTERS ? label : NULL, "visible", TRUE, NULL);

      pv_style_set_class (caption, "dim-label", TRUE);
      gtk_grid_attach (self->grid, caption, 0, self->n_rows, 1, 1);
      gtk_grid_attach (self->grid, widget, 1, self->n_rows, 1, 1);
    }
  else
    gtk_grid_attach (self->grid, widget, 0, self->n_rows, 2, 1);
  self->n_rows++;
  gtk_widget_show_all (widget);
  return widget;
}

GtkWidget *
pv_form_add_text (PvForm *self, const char *label, const char *text, const char *style)
{
  g_return_val_if_fail (self != NULL, NULL);

  return pv_form_add (self, label, new_label (text, style));
}

const PvTimeline *
pv_form_get_timeline (const PvForm *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  const PvTimeline *timeline = pv_runner_get_timeline (self->row.runner);

  if (!timeline || !pv_placement_is_alike (timeline->placement, self->picture->study->placement))
    return NULL;
  return timeline;
}

void
pv_form_add_heading (PvForm *self, const char *text)
{
  g_return_if_fail (self != NULL);

  pv_form_add_text (self, NULL, text, "section");
}

void
pv_form_add_overflow (PvForm *self, guint count, guint max_shown)
{
  g_return_if_fail (self != NULL);

  g_autofree char *text = NULL;

  if (count <= max_shown)
    return;
  text = g_strdup_printf (_ ("and %u more"), count - max_shown);
  pv_form_add_text (self, NULL, text, "detail");
}

void
pv_form_add_device (PvForm *self, const char *label, guint device, const char *remark)
{
  g_return_if_fail (self != NULL);

  PvColour colour =
      device == PV_NONE ? pv_theme_light.error : pv_palette_get (self->picture->shading.places[device]);
  g_autofree char *markup = g_markup_printf_escaped (
      "<span background='#%06x' foreground='white' weight='bold' size='small'>\u00a0%s\u00a0</span>  %s",
      colour, device == PV_NONE ? _ ("no device") : self->picture->study->machine->devices[device].label,
      remark);

  gtk_label_set_markup (GTK_LABEL (pv_form_add_text (self, label, "", NULL)), markup);
}

/* Where a copy that comes in is from, or where one that goes out ends. */
static const char *
describe_far_end (const PvMachine *machine, const PvCopy *copy, gboolean is_incoming)
{
  if (copy->from != copy->to)
    return machine->devices[is_incoming ? copy->from : copy->to].label;
  return copy->to_host == is_incoming ? _ ("device memory") : _ ("host memory");
}

static char *
describe_incoming_copy (const PvCopy *copy, const char *source, const char *size)
{
  if (!copy->in_step)
    return g_strdup_printf (_ ("copied from %s, %s, outside the step"), source, size);
  if (pv_copy_is_free (copy))
    return g_strdup_printf (_ ("copied from %s, %s, in host memory and off the bus"), source, size);
  return g_strdup_printf (_ ("copied from %s, %s"), source, size);
}

static char *
describe_outgoing_copy (const PvCopy *copy, const char *destination, const char *size)
{
  if (!copy->in_step)
    return g_strdup_printf (_ ("copied to %s, %s, outside the step"), destination, size);
  if (pv_copy_is_free (copy))
    return g_strdup_printf (_ ("copied to %s, %s, in host memory and off the bus"), destination, size);
  return g_strdup_printf (_ ("copied to %s, %s"), destination, size);
}

void
pv_form_add_copy (PvForm *self, const PvCopy *copy, gboolean is_incoming)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (copy != NULL);

  const char *far_end = describe_far_end (self->picture->study->machine, copy, is_incoming);
  g_autofree char *size = pv_text_size (copy->bytes);
  g_autofree char *text = is_incoming ? describe_incoming_copy (copy, far_end, size)
                                      : describe_outgoing_copy (copy, far_end, size);

  pv_form_add_text (self, NULL, text, copy->in_step ? "copy" : "detail");
}

void
pv_form_add_sizes_link (PvForm *self)
{
  g_return_if_fail (self != NULL);

  if (pv_study_lacks_sizes (self->picture->study))
    pv_form_add (self, NULL, pv_sizes_link_new ());
}

static gboolean
link_activated_cb (const PvRow *row)
{
  if (row->key)
    pv_graph_view_reveal (row->graph_view, row->key);
  else
    pv_graph_view_select_copy (row->graph_view, row->copy, TRUE);
  return TRUE;
}

/* The link is about the node, or else the copy, of the row that is returned. */
static PvRow *
add_link (PvForm *self, const char *markup, const char *tooltip)
{
  GtkWidget *label = pv_form_add_text (self, NULL, "", "detail");
  Binding *binding = bind_row (label, &self->row, NULL);

  gtk_label_set_markup (GTK_LABEL (label), markup);
  gtk_widget_set_tooltip_text (label, tooltip);
  g_signal_connect_swapped (label, "activate-link", G_CALLBACK (link_activated_cb), &binding->row);
  binding->row.key = NULL;
  return &binding->row;
}

static void
add_node_link (PvForm *self, const char *markup, guint node)
{
  const char *name = self->picture->study->graph->nodes[node]->name;

  add_link (self, markup, name)->key = g_intern_string (name);
}

/* Its spaces allow no break. */
static char *
describe_type (const PvTensorInfo *info)
{
  GString *text = g_string_new (NULL);

  g_string_printf (text, "%s %s", pv_dtype_get_name (info->dtype), PV_SHAPE_TEXT (&info->shape));
  g_string_replace (text, " ", "\u00a0", 0);
  return g_string_free (text, FALSE);
}

void
pv_form_add_tensor (PvForm *self, PvEndpoint tensor, guint copy, gboolean is_incoming)
{
  g_return_if_fail (self != NULL);

  const PvStudy *study = self->picture->study;
  g_autofree char *name = pv_study_dup_short_tensor_name (study, tensor);
  g_autofree char *type = describe_type (pv_shapes_get (study->shapes, tensor));
  g_autofree char *markup = g_markup_printf_escaped ("<a href='node'>%s</a>  %s", name, type);

  add_node_link (self, markup, tensor.node);
  if (copy != PV_NONE)
    pv_form_add_copy (self, pv_copies_get (study->copies->between, copy), is_incoming);
}

void
pv_form_add_shape (PvForm *self, PvEndpoint tensor)
{
  g_return_if_fail (self != NULL);

  g_autofree char *type = describe_type (pv_shapes_get (self->picture->study->shapes, tensor));
  g_autofree char *markup = g_markup_printf_escaped ("<a href='node'>%s</a>", type);

  add_node_link (self, markup, tensor.node);
}

void
pv_form_add_node (PvForm *self, guint node)
{
  g_return_if_fail (self != NULL);

  g_autofree char *name = pv_study_dup_short_name (self->picture->study, node);
  g_autofree char *markup = g_markup_printf_escaped (
      "<a href='node'>%s</a>  %s", name, pv_graph_get_shown_op (self->picture->study->graph, node));

  add_node_link (self, markup, node);
}

void
pv_form_add_copy_link (PvForm *self, const PvCopy *copy)
{
  g_return_if_fail (self != NULL);

  const PvStudy *study = self->picture->study;
  g_autofree char *name = pv_study_dup_short_tensor_name (study, copy->tensor);
  g_autofree char *full_name = pv_graph_dup_tensor_name (study->graph, copy->tensor);
  g_autofree char *route = pv_copy_dup_route (copy, study);
  g_autofree char *size = pv_text_size (copy->bytes);
  g_autofree char *markup = g_markup_printf_escaped ("<a href='copy'>%s</a>\n%s, %s", name, size, route);

  add_link (self, markup, full_name)->copy = pv_copy_get_name (copy, study);
}

PvForm
pv_form_add_box (PvForm *self, const char *style)
{
  PvForm inner = { .picture = self->picture, .row = self->row };

  inner.grid = g_object_new (GTK_TYPE_GRID, "row-spacing", 4, "column-spacing", 6, NULL);
  pv_style_set_class (pv_form_add (self, NULL, GTK_WIDGET (inner.grid)), style, TRUE);
  return inner;
}

void
pv_form_add_expander (PvForm *self, const char *title, const char *text)
{
  g_return_if_fail (self != NULL);

  pv_style_set_class (
      pv_form_add (self, NULL,
                   g_object_new (GTK_TYPE_EXPANDER, "label", title, "child", new_label (text, NULL), NULL)),
      "detail", TRUE);
}

void
pv_form_show_remark (GtkEntry *entry, const char *text, gboolean is_error)
{
  g_return_if_fail (GTK_IS_ENTRY (entry));

  Binding *binding = g_object_get_data (G_OBJECT (entry), "binding");

  gtk_label_set_text (GTK_LABEL (binding->remark), text);
  gtk_widget_set_visible (binding->remark, text[0] != '\0');
  pv_style_set_class (binding->remark, "problem", is_error);
  pv_style_set_class (GTK_WIDGET (entry), "error", is_error);
}

static void
commit_entry (GtkEntry *entry, Binding *binding)
{
  g_autofree char *text = g_strdup (gtk_entry_get_text (entry));
  g_autoptr (GError) error = NULL;
  PvDocument *document;

  if (g_str_equal (text, binding->committed) || !pv_graph_view_get_picture (binding->row.graph_view))
    return;

  document = binding->func (&binding->row, text, &error);
  pv_form_show_remark (entry, error ? error->message : "", error != NULL);

  /* The user has moved on, and the entry may be about to go. */
  if (error && !gtk_widget_is_focus (GTK_WIDGET (entry)))
    pv_workspace_warn_printf (pv_graph_view_get_workspace (binding->row.graph_view),
                              _ ("“%s” was not taken: %s"), text, error->message);
  if (!document)
    return;

  g_free (binding->committed);
  binding->committed = g_steal_pointer (&text);
  pv_workspace_edit (pv_graph_view_get_workspace (binding->row.graph_view), document);
}

/* Not focus-out-event, which also comes when the user goes to another window to fetch something. */
static void
focus_changed_cb (GtkEntry *entry, GParamSpec *property, Binding *binding)
{
  if (!gtk_widget_is_focus (GTK_WIDGET (entry)) && gtk_widget_get_mapped (GTK_WIDGET (entry)))
    commit_entry (entry, binding);
}

GtkEntry *
pv_form_add_entry (PvForm *self, const char *label, const char *name, const char *text, PvRowFunc func)
{
  g_return_val_if_fail (self != NULL, NULL);

  GtkWidget *entry = pv_form_add (self, label,
                                  g_object_new (GTK_TYPE_ENTRY, "text", text, "width-chars",
                                                MIN_ENTRY_CHARACTERS, "hexpand", TRUE, NULL));
  Binding *binding = bind_row (entry, &self->row, func);

  /* The end of a name tells most. */
  gtk_editable_set_position (GTK_EDITABLE (entry), -1);
  binding->committed = g_strdup (text);
  binding->remark = pv_form_add_text (self, NULL, "", "detail");
  gtk_widget_hide (binding->remark);
  atk_object_set_name (gtk_widget_get_accessible (entry), name);
  g_signal_connect (entry, "activate", G_CALLBACK (commit_entry), binding);
  g_signal_connect (entry, "notify::is-focus", G_CALLBACK (focus_changed_cb), binding);
  return GTK_ENTRY (entry);
}

static void
choice_changed_cb (GtkComboBox *combo, Binding *binding)
{
  const char *choice = gtk_combo_box_get_active_id (combo);

  if (!g_str_equal (choice, binding->committed) && !pv_row_commit (&binding->row, binding->func, choice))
    gtk_combo_box_set_active_id (combo, binding->committed);
}

/* Scrolling past a choice must not change it. */
static gboolean
ignore_scroll_cb (GtkWidget *combo)
{
  g_signal_stop_emission_by_name (combo, "scroll-event");
  return GDK_EVENT_PROPAGATE;
}

static void
add_combo (PvForm *self, const char *label, GtkWidget *combo, const char *current_id, PvRowFunc func)
{
  Binding *binding = bind_row (pv_form_add (self, label, combo), &self->row, func);

  binding->committed = g_strdup (current_id);
  gtk_combo_box_set_active_id (GTK_COMBO_BOX (combo), current_id);
  gtk_widget_set_focus_on_click (combo, FALSE);
  atk_object_set_name (gtk_widget_get_accessible (combo), label);
  g_signal_connect (combo, "changed", G_CALLBACK (choice_changed_cb), binding);
  g_signal_connect (combo, "scroll-event", G_CALLBACK (ignore_scroll_cb), NULL);
}

void
pv_form_add_words (PvForm *self, const char *label, const char *const *words, const char *current,
                   PvRowFunc func)
{
  g_return_if_fail (self != NULL);

  GtkWidget *combo = gtk_combo_box_text_new ();

  for (guint i = 0; words[i]; i++)
    gtk_combo_box_text_append (GTK_COMBO_BOX_TEXT (combo), words[i], words[i]);
  if (!g_strv_contains (words, current))
    gtk_combo_box_text_append (GTK_COMBO_BOX_TEXT (combo), current, current);
  add_combo (self, label, combo, current, func);
}

void
pv_form_add_choices (PvForm *self, const char *label, const PvChoice *choices, const char *current_id,
                     PvRowFunc func)
{
  g_return_if_fail (self != NULL);

  GtkWidget *combo = gtk_combo_box_text_new ();

  for (const PvChoice *choice = choices; choice->id; choice++)
    gtk_combo_box_text_append (GTK_COMBO_BOX_TEXT (combo), choice->id, _ (choice->label));
  add_combo (self, label, combo, current_id, func);
}

static void
toggled_cb (GtkToggleButton *check, Binding *binding)
{
  pv_row_commit (&binding->row, binding->func, gtk_toggle_button_get_active (check) ? "true" : "false");
}

void
pv_form_add_check (PvForm *self, const char *label, gboolean is_active, PvRowFunc func)
{
  g_return_if_fail (self != NULL);

  GtkWidget *check = pv_form_add (self, NULL,
                                  g_object_new (GTK_TYPE_CHECK_BUTTON, "label", label, "active", is_active,
                                                "focus-on-click", FALSE, NULL));

  gtk_label_set_ellipsize (GTK_LABEL (gtk_bin_get_child (GTK_BIN (check))), PANGO_ELLIPSIZE_END);
  g_signal_connect (check, "toggled", G_CALLBACK (toggled_cb), bind_row (check, &self->row, func));
}

/* It takes no focus on a click, or the form would be rebuilt under the pointer for the entry that lost it. */
GtkWidget *
pv_form_add_button (PvForm *self, const char *label, void (*callback) (const PvRow *row, GtkWidget *button))
{
  g_return_val_if_fail (self != NULL, NULL);

  GtkWidget *button =
      g_object_new (GTK_TYPE_BUTTON, "label", label, "focus-on-click", FALSE, "visible", TRUE, NULL);
  GtkWidget *box = gtk_grid_get_child_at (self->grid, 0, self->n_rows - 1);

  if (!GTK_IS_BOX (box))
    box = pv_form_add (self, NULL, gtk_box_new (GTK_ORIENTATION_HORIZONTAL, BUTTON_SPACING));
  gtk_container_add (GTK_CONTAINER (box), button);
  if (callback)
    g_signal_connect_swapped (button, "clicked", G_CALLBACK (callback),
                              &bind_row (button, &self->row, NULL)->row);
  return button;
}
