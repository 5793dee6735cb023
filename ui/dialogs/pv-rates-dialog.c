#include "ui/dialogs/pv-rates-dialog.h"

#include "core/base/pv-text.h"
#include "core/device/pv-machine-edit.h"
#include "ui/widgets/pv-style.h"
#include "ui/widgets/pv-widget.h"

/* The rate of a link is kept in bytes a microsecond. */
#define GIGABYTE_A_SECOND 1e3

#define MEBIBYTE 0x1p20

enum
{
  LINK_RATE,
  LINK_LATENCY,
  N_LINK_FIGURES
};

static const PvFigureInfo link_figures[N_LINK_FIGURES] = {
  [LINK_RATE] = { .title = N_ ("Bandwidth"),
                  .unit = "GB/s",
                  .scale = GIGABYTE_A_SECOND,
                  .least = PV_MIN_RATE },
  [LINK_LATENCY] = { .title = N_ ("Latency"), .unit = "µs", .scale = 1 },
};

/* A device, or with none a link. */
typedef struct
{
  PvWorkspace *workspace;
  PvMachine *machine;
  const PvDevice *device;
  PvRouteKind route;
} Subject;

struct _PvRatesDialog
{
  GtkDialog parent_instance;

  GtkGrid *grid;
  GtkComboBoxText *models;
  GtkToggleButton *for_all;
  GtkLabel *share;
  GtkLabel *need;
  GtkLabel *message;
  GtkEntry *entries[PV_N_FIGURES];

  Subject subject;
};

G_DEFINE_FINAL_TYPE (PvRatesDialog, pv_rates_dialog, GTK_TYPE_DIALOG)

static guint
count_figures (const Subject *subject)
{
  return subject->device ? PV_N_FIGURES : N_LINK_FIGURES;
}

static const PvFigureInfo *
get_info (const Subject *subject, guint index)
{
  return subject->device ? &pv_figures[index] : &link_figures[index];
}

static PvRates
get_device_rates (const Subject *subject, PvProfile profile)
{
  PvDevice device = *subject->device;

  device.profile = profile;
  return pv_measurements_get_rates (pv_workspace_get_study (subject->workspace)->measurements, &device);
}

static PvRates
get_link_rates (const Subject *subject, PvLinkSpeed link)
{
  g_autoptr (PvMachine) machine = pv_machine_set_link (subject->machine, subject->route, link);
  PvRates rates = { 0 };

  link = pv_measurements_get_link (pv_workspace_get_study (subject->workspace)->measurements, machine,
                                   subject->route, &rates.basis);
  rates.figures[LINK_RATE] = link.rate;
  rates.figures[LINK_LATENCY] = link.latency;
  return rates;
}

static PvRates
get_current_rates (const Subject *subject)
{
  return subject->device ? get_device_rates (subject, subject->device->profile)
                         : get_link_rates (subject, subject->machine->links[subject->route]);
}

/* The first choice is to say nothing, and the models follow. */
static int
get_model (PvRatesDialog *self)
{
  return gtk_combo_box_get_active (GTK_COMBO_BOX (self->models)) - 1;
}

static PvProfile
get_model_profile (PvRatesDialog *self)
{
  return (PvProfile){ .card = get_model (self) < 0 ? NULL : &pv_cards[get_model (self)] };
}

static PvLinkSpeed
get_model_link (PvRatesDialog *self)
{
  return get_model (self) < 0 ? (PvLinkSpeed){ 0 } : pv_link_models[get_model (self)].link;
}

static PvRates
get_model_rates (PvRatesDialog *self)
{
  return self->subject.device ? get_device_rates (&self->subject, get_model_profile (self))
                              : get_link_rates (&self->subject, get_model_link (self));
}

static char *
dup_figure_text (const Subject *subject, const PvRates *rates, guint index)
{
  if (isinf (rates->figures[index]))
    return g_strdup ("");
  return g_strdup_printf ("%.6g", rates->figures[index] / get_info (subject, index)->scale);
}

static void
show_rates (PvRatesDialog *self, PvRates rates)
{
  for (guint i = 0; i < count_figures (&self->subject); i++)
    {
      g_autofree char *text = dup_figure_text (&self->subject, &rates, i);

      gtk_entry_set_text (self->entries[i], text);
    }
}

static void
tell_share (PvRatesDialog *self, PvRates rates)
{
  double memory = rates.figures[PV_FIGURE_MEMORY];
  double capacity = self->subject.device ? pv_rates_get_capacity (&rates) : memory;
  g_autofree char *size = NULL;
  g_autofree char *text = NULL;

  gtk_widget_set_visible (GTK_WIDGET (self->share), capacity < memory);
  if (capacity >= memory)
    return;
  size = pv_text_binary_size (pv_round_amount (capacity));
  text = g_strdup_printf (
      _ ("TensorFlow gets about %.1f%% of this card's memory, which is %s. Any other size that you type is used in full."),
      100 * capacity / memory, size);
  gtk_label_set_text (self->share, text);
}

static void
model_changed_cb (PvRatesDialog *self)
{
  show_rates (self, get_model_rates (self));
  tell_share (self, get_model_rates (self));
}

/* Gives the figures in which the entries differ from the model. The rest keep all their digits. */
static gboolean
read_entries (PvRatesDialog *self, PvRates *rates, guint *changed, GError **error)
{
  PvRates current = get_current_rates (&self->subject);

  *rates = get_model_rates (self);
  for (guint i = 0; i < count_figures (&self->subject); i++)
    {
      g_autofree char *typed = g_strstrip (g_strdup (gtk_entry_get_text (self->entries[i])));
      g_autofree char *of_model = dup_figure_text (&self->subject, rates, i);
      g_autofree char *of_current = dup_figure_text (&self->subject, &current, i);
      const PvFigureInfo *info = get_info (&self->subject, i);
      char *end;
      double value = g_strtod (typed, &end) * info->scale;

      if (g_str_equal (typed, of_model))
        continue;
      if (*end || (!typed[0] && info != &pv_figures[PV_FIGURE_MEMORY]))
        return pv_fail (error, PV_ERROR_USAGE, _ ("%s: '%s' is not a number"), _ (info->title), typed);
      if (typed[0] && !(value >= info->least && value <= PV_MAX_FIGURE))
        /* Translators: the label of a field, two numbers and a unit. */
        return pv_fail (error, PV_ERROR_USAGE, _ ("%s must be from %g to %g %s"), _ (info->title),
                        info->least / info->scale, PV_MAX_FIGURE / info->scale, info->unit);
      if (!typed[0])
        rates->figures[i] = HUGE_VAL;
      else if (g_str_equal (typed, of_current))
        rates->figures[i] = current.figures[i];
      else
        rates->figures[i] = value;
      *changed |= 1u << i;
    }
  return TRUE;
}

static PvMachine *
make_machine_with_link (const Subject *subject, const PvRates *rates, GError **error)
{
  PvLinkSpeed link = { .latency = rates->figures[LINK_LATENCY], .rate = rates->figures[LINK_RATE] };

  if (!pv_link_check (link, error))
    return NULL;
  return pv_machine_set_link (subject->machine, subject->route, link);
}

static PvMachine *
make_machine (PvRatesDialog *self, GError **error)
{
  const Subject *subject = &self->subject;
  PvProfile profile = { 0 };
  PvRates rates;
  guint changed = 0;

  if (!read_entries (self, &rates, &changed, error))
    return NULL;
  if (!subject->device && changed)
    return make_machine_with_link (subject, &rates, error);
  if (!subject->device)
    return pv_machine_set_link (subject->machine, subject->route, get_model_link (self));

  profile = get_model_profile (self);
  for (PvFigureKind kind = 0; kind < PV_N_FIGURES; kind++)
    if ((changed >> kind & 1) && !pv_profile_set (&profile, kind, rates.figures[kind], error))
      return NULL;
  return pv_machine_set_profile (subject->machine, subject->device,
                                 gtk_toggle_button_get_active (self->for_all), &profile);
}

static void
pv_rates_dialog_response (GtkDialog *dialog, int response)
{
  PvRatesDialog *self = PV_RATES_DIALOG (dialog);
  g_autoptr (GError) error = NULL;

  if (response == GTK_RESPONSE_APPLY)
    {
      PvMachine *machine = make_machine (self, &error);

      if (error)
        {
          gtk_label_set_text (self->message, error->message);
          return;
        }
      pv_workspace_edit_machine (self->subject.workspace, machine);
    }
  gtk_widget_destroy (GTK_WIDGET (self));
}

static void
hold_subject (Subject *subject)
{
  g_object_ref (subject->workspace);
  pv_machine_ref (subject->machine);
}

static void
release_subject (Subject *subject)
{
  g_object_unref (subject->workspace);
  pv_machine_unref (subject->machine);
}

static void
pv_rates_dialog_finalize (GObject *object)
{
  release_subject (&PV_RATES_DIALOG (object)->subject);
  G_OBJECT_CLASS (pv_rates_dialog_parent_class)->finalize (object);
}

static void
pv_rates_dialog_class_init (PvRatesDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = pv_rates_dialog_finalize;
  GTK_DIALOG_CLASS (klass)->response = pv_rates_dialog_response;
  gtk_widget_class_set_template_from_resource (widget_class, PV_RESOURCE_PATH "/pv-rates-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, PvRatesDialog, grid);
  gtk_widget_class_bind_template_child (widget_class, PvRatesDialog, models);
  gtk_widget_class_bind_template_child (widget_class, PvRatesDialog, for_all);
  gtk_widget_class_bind_template_child (widget_class, PvRatesDialog, share);
  gtk_widget_class_bind_template_child (widget_class, PvRatesDialog, need);
  gtk_widget_class_bind_template_child (widget_class, PvRatesDialog, message);
  gtk_widget_class_bind_template_callback (widget_class, model_changed_cb);
}

static void
pv_rates_dialog_init (PvRatesDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  pv_widget_prepare_window (GTK_WINDOW (self));
}

static void
add_entry (PvRatesDialog *self, guint index)
{
  const PvFigureInfo *info = get_info (&self->subject, index);
  GtkWidget *title = g_object_new (GTK_TYPE_LABEL, "label", _ (info->title), "xalign", 1.0, NULL);

  self->entries[index] =
      g_object_new (GTK_TYPE_ENTRY, "activates-default", TRUE, "xalign", 1.0, "hexpand", TRUE,
                    "placeholder-text", info == &pv_figures[PV_FIGURE_MEMORY] ? _ ("No limit") : NULL, NULL);
  atk_object_set_name (gtk_widget_get_accessible (GTK_WIDGET (self->entries[index])), _ (info->title));
  pv_style_set_class (title, "dim-label", TRUE);
  gtk_grid_attach (self->grid, title, 0, (int) index + 1, 1, 1);
  gtk_grid_attach (self->grid, GTK_WIDGET (self->entries[index]), 1, (int) index + 1, 1, 1);
  gtk_grid_attach (self->grid, g_object_new (GTK_TYPE_LABEL, "label", info->unit, "xalign", 0.0, NULL), 2,
                   (int) index + 1, 1, 1);
}

static void
list_cards (PvRatesDialog *self, const PvDevice *device)
{
  for (const PvCard *card = pv_cards; pv_device_is_gpu (device) && card->id; card++)
    gtk_combo_box_text_append_text (self->models, card->title);
  gtk_combo_box_set_active (GTK_COMBO_BOX (self->models),
                            device->profile.card ? (int) (device->profile.card - pv_cards) + 1 : 0);
}

static void
list_links (PvRatesDialog *self, const PvLinkModel *current)
{
  for (const PvLinkModel *model = pv_link_models; model->id; model++)
    gtk_combo_box_text_append_text (self->models, model->title);
  gtk_combo_box_set_active (GTK_COMBO_BOX (self->models), current ? (int) (current - pv_link_models) + 1 : 0);
}

static void
list_models (PvRatesDialog *self)
{
  const Subject *subject = &self->subject;

  gtk_combo_box_text_append_text (self->models, _ ("As measured, or else assumed"));
  if (subject->device)
    list_cards (self, subject->device);
  else
    list_links (self, pv_link_get_model (subject->machine->links[subject->route]));
}

static char *
dup_title (const Subject *subject)
{
  /* Translators: %s is a device, or the title of a link, such as "CPU to GPU". */
  return g_strdup_printf (_ ("%s Properties"),
                          subject->device ? subject->device->label : _ (pv_routes[subject->route].title));
}

/* The dialog covers the inspector, which would otherwise say so. */
static void
tell_memory (PvRatesDialog *self)
{
  const PvStudy *study = pv_workspace_get_study (self->subject.workspace);
  const PvPrediction *prediction = self->subject.device ? pv_study_get_prediction (study) : NULL;
  double needed = 0;
  g_autofree char *size = NULL;
  g_autofree char *text = NULL;

  for (guint device = 0; prediction && device < study->machine->n_devices; device++)
    needed += prediction->schedule->used[device];
  size = pv_text_binary_size (pv_round_amount (needed));
  text = g_strdup_printf (_ ("The step is predicted to need %s in all."), size);
  g_object_set (self->need, "label", text, "visible", needed > 0, NULL);
}

static void
clicked_cb (GtkWidget *button, const Subject *subject)
{
  g_autofree char *title = dup_title (subject);
  PvRatesDialog *self = g_object_new (PV_TYPE_RATES_DIALOG, "transient-for", gtk_widget_get_toplevel (button),
                                      "use-header-bar", TRUE, "title", title, NULL);
  gboolean has_likes =
      subject->device && pv_machine_count_planned_like (subject->machine, subject->device) > 1;

  self->subject = *subject;
  hold_subject (&self->subject);
  for (guint i = 0; i < count_figures (subject); i++)
    add_entry (self, i);
  list_models (self);
  tell_memory (self);
  show_rates (self, get_current_rates (subject));
  g_object_set (self->for_all, "visible", has_likes, "active", has_likes, NULL);
  gtk_widget_show_all (GTK_WIDGET (self->grid));
  gtk_widget_grab_focus (GTK_WIDGET (self->entries[0]));
  gtk_window_present (GTK_WINDOW (self));
}

static void
free_subject (gpointer subject, GClosure *closure)
{
  release_subject (subject);
  g_free (subject);
}

/* The bandwidth of a link, or the memory of a device. */
static char *
dup_amount (const Subject *subject, const PvRates *rates)
{
  if (!subject->device)
    return g_strdup_printf ("%.3g GB/s", rates->figures[LINK_RATE] / GIGABYTE_A_SECOND);
  if (isinf (rates->figures[PV_FIGURE_MEMORY]))
    return g_strdup (_ ("No limit"));
  if (pv_device_is_gpu (subject->device) && fmod (rates->figures[PV_FIGURE_MEMORY], MEBIBYTE) == 0)
    return pv_text_binary_size (pv_round_amount (rates->figures[PV_FIGURE_MEMORY]));
  return pv_text_size (pv_round_amount (rates->figures[PV_FIGURE_MEMORY]));
}

/* "16.0 GiB, assumed rates". */
static char *
describe_basis (const Subject *subject, PvBasis basis)
{
  const PvCard *card = subject->device ? subject->device->profile.card : NULL;

  if (card && basis == PV_BASIS_PUBLISHED)
    /* Translators: %s is the short name of a card, such as "a100". */
    return g_strdup_printf (_ ("%s rates"), card->id);
  return g_strdup (pv_basis_get_title (basis));
}

static GtkWidget *
new_button (Subject subject)
{
  PvRates rates = get_current_rates (&subject);
  g_autofree char *title = dup_title (&subject);
  g_autofree char *amount = dup_amount (&subject, &rates);
  g_autofree char *basis = describe_basis (&subject, rates.basis);
  g_autofree char *text =
      g_strdup_printf (subject.device ? _ ("Memory: %s, %s…") : _ ("%s, %s…"), amount, basis);
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "label", text, "margin", 2, NULL);

  pv_widget_describe (button, title);
  hold_subject (&subject);
  g_signal_connect_data (button, "clicked", G_CALLBACK (clicked_cb), g_memdup2 (&subject, sizeof subject),
                         free_subject, 0);
  return button;
}

GtkWidget *
pv_rates_button_new_for_device (PvWorkspace *workspace, const PvDevice *physical)
{
  g_return_val_if_fail (PV_IS_WORKSPACE (workspace), NULL);
  g_return_val_if_fail (physical != NULL, NULL);

  return new_button ((Subject){ .workspace = workspace,
                                .machine = pv_workspace_get_document (workspace)->machine,
                                .device = physical });
}

GtkWidget *
pv_rates_button_new_for_link (PvWorkspace *workspace, PvRouteKind route)
{
  g_return_val_if_fail (PV_IS_WORKSPACE (workspace), NULL);

  return new_button ((Subject){
      .workspace = workspace, .machine = pv_workspace_get_document (workspace)->machine, .route = route });
}
