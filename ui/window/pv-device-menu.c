#include "ui/window/pv-device-menu.h"

#include "ui/state/pv-signal.h"
#include "ui/widgets/pv-style.h"

#define N_CHOICES_WITH_KEYS 10
#define MAX_DEVICES_OFFERED 128 /* any other can be typed as a scope */
#define ITEM_SPACING 14

/* The menu must not grow under the pointer when a preview comes. */
#define PREVIEW_CHARACTERS 27

#define PREVIEWS_KEY "pv-previews"

/* The devices follow it, in their order. */
#define CHOICE_AUTOMATIC 0

/* The labels that say what a choice would do. */
typedef struct
{
  GtkLabel *copies;
  GtkLabel *forecast;
} Labels;

/* These belong to the menu. The choices are worked out one after another, until the menu closes. */
typedef struct
{
  PvWorkspace *workspace;
  PvStudy *study;
  PvPins *scopes;
  PvMoveFlags flags;
  GArray *labels; /* Labels, by choice */
  PvJob *job;
} Previews;

/* The work on one choice. Its job keeps the menu, and so @previews, alive. */
typedef struct
{
  Previews *previews;
  guint choice;
  PvDifference *difference; /* the result */
} Preview;

static void
free_previews (gpointer data)
{
  Previews *self = data;

  g_object_unref (self->workspace);
  pv_study_unref (self->study);
  pv_pins_unref (self->scopes);
  g_array_unref (self->labels);
  g_free (self);
}

static void
free_preview (gpointer data)
{
  Preview *preview = data;

  g_clear_pointer (&preview->difference, pv_difference_unref);
  g_free (preview);
}

static gboolean
preview_in_thread (gpointer data, PvProgressSink *progress, GError **error)
{
  Preview *preview = data;
  const Previews *self = preview->previews;
  guint device = preview->choice == CHOICE_AUTOMATIC ? PV_NONE : preview->choice - 1;
  g_autoptr (GArray) scopes = pv_pins_dup_array (self->scopes);
  g_autoptr (PvDocument) document = pv_assign_choose (self->study, scopes, device, self->flags);
  g_autoptr (PvStudy) study = pv_study_update (self->study, document);

  /* Worked out here, so that the menu finds it ready. */
  pv_study_get_prediction (study);
  preview->difference = pv_difference_new (self->study, study);
  return TRUE;
}

static void
show_preview (const Labels *labels, const PvDifference *difference)
{
  g_autofree char *copies = pv_difference_dup_preview (difference);
  g_autofree char *forecast = pv_difference_dup_forecast (difference);

  gtk_label_set_text (labels->copies, copies);
  gtk_label_set_text (labels->forecast, forecast);
  pv_style_set_class (GTK_WIDGET (labels->copies), "dim-label", !pv_difference_is_saving (difference));
}

static void start_preview (Previews *self, GtkMenu *menu, guint choice);

static void
previewed_cb (gpointer menu, gpointer data, const GError *error)
{
  const Preview *preview = data;
  Previews *self = preview->previews;

  self->job = NULL;
  show_preview (&g_array_index (self->labels, Labels, preview->choice), preview->difference);
  pv_workspace_keep_preview (self->workspace, preview->difference);
  if (preview->choice + 1 < self->labels->len)
    start_preview (self, menu, preview->choice + 1);
}

static void
start_preview (Previews *self, GtkMenu *menu, guint choice)
{
  static const PvJobKind kind = { .work = preview_in_thread,
                                  .done = previewed_cb,
                                  .free_data = free_preview };
  Preview *preview = g_new (Preview, 1);

  *preview = (Preview){ .previews = self, .choice = choice };
  self->job = pv_job_start (&kind, menu, preview);
}

static void
stop_previews (Previews *self)
{
  pv_job_abandon (&self->job);
}

static GtkLabel *
add_label (GtkGrid *grid, const char *text, const char *style, int column, int row)
{
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, NULL);

  if (style)
    pv_style_set_class (label, style, TRUE);
  gtk_grid_attach (grid, label, column, row, 1, 1);
  return GTK_LABEL (label);
}

/* Its badge has the colour that the device has in the picture. */
static char *
dup_badge (const PvMachine *machine, guint device)
{
  g_autofree guint *places = pv_palette_assign (machine);

  return g_markup_printf_escaped (
      "<span background='#%06x' foreground='white' weight='bold' size='small'>\u00a0%s\u00a0</span>",
      pv_palette_get (places[device]), machine->devices[device].label);
}

/* The copies stand below the time, so that the menu hides little of what it talks about. */
static GtkWidget *
make_item (Previews *self, guint choice)
{
  const PvMachine *machine = self->study->machine;
  const char key[] = { (char) (choice < N_CHOICES_WITH_KEYS ? '0' + choice : 0), '\0' };
  const char *name = choice == CHOICE_AUTOMATIC ? _ ("Automatic") : machine->devices[choice - 1].label;
  g_autofree char *badge =
      choice == CHOICE_AUTOMATIC ? g_markup_escape_text (name, -1) : dup_badge (machine, choice - 1);
  GtkGrid *grid = g_object_new (GTK_TYPE_GRID, "column-spacing", ITEM_SPACING, NULL);
  GtkWidget *item =
      g_object_new (GTK_TYPE_CHECK_MENU_ITEM, "draw-as-radio", TRUE, "child", grid, "action-name",
                    "win.assign", "action-target", g_variant_new_int32 ((int) choice - 1), NULL);
  Labels labels = { .forecast = add_label (grid, "…", "preview", 1, 0),
                    .copies = add_label (grid, "", "preview", 1, 1) };

  atk_object_set_name (gtk_widget_get_accessible (item), name);
  g_object_set (add_label (grid, badge, NULL, 0, 0), "use-markup", TRUE, "hexpand", TRUE, NULL);
  g_object_set (labels.copies, "width-chars", PREVIEW_CHARACTERS, "max-width-chars", PREVIEW_CHARACTERS,
                "ellipsize", PANGO_ELLIPSIZE_END, NULL);
  gtk_label_set_width_chars (add_label (grid, key, "dim-label", 2, 0), 1);
  g_array_append_val (self->labels, labels);
  gtk_widget_show_all (item);
  return item;
}

void
pv_device_menu_fill (GtkMenu *menu, PvWorkspace *workspace, const GArray *scopes, PvMoveFlags flags)
{
  g_return_if_fail (GTK_IS_MENU (menu));
  g_return_if_fail (PV_IS_WORKSPACE (workspace));
  g_return_if_fail (scopes != NULL);

  PvStudy *study = pv_workspace_get_study (workspace);
  g_autofree char *sharing =
      pv_study_dup_shared_function_note (study, g_array_index (scopes, PvPin, 0).scope);
  Previews *self = g_new (Previews, 1);

  *self = (Previews){
    .workspace = g_object_ref (workspace),
    .study = pv_study_ref (study),
    .scopes = pv_pins_new_from_array (scopes),
    .flags = flags,
    .labels = g_array_new (FALSE, FALSE, sizeof (Labels)),
  };
  g_object_set_data_full (G_OBJECT (menu), PREVIEWS_KEY, self, free_previews);

  for (guint choice = 0; choice <= MIN (study->machine->n_devices, MAX_DEVICES_OFFERED); choice++)
    gtk_menu_shell_insert (GTK_MENU_SHELL (menu), make_item (self, choice), (int) choice);
  if (sharing)
    gtk_menu_shell_prepend (GTK_MENU_SHELL (menu), g_object_new (GTK_TYPE_MENU_ITEM, "label", sharing,
                                                                 "sensitive", FALSE, "visible", TRUE, NULL));

  g_signal_connect_swapped (menu, "deactivate", G_CALLBACK (stop_previews), self);
  g_signal_connect_swapped (menu, "destroy", G_CALLBACK (stop_previews), self);
  pv_listen (menu, "destroy", pv_workspace_drop_previews, workspace);
  start_preview (self, menu, CHOICE_AUTOMATIC);
}
