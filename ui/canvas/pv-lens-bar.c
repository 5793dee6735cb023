#include "ui/canvas/pv-lens-bar.h"

#include "core/report/pv-filter.h"
#include "ui/state/pv-signal.h"
#include "ui/widgets/pv-style.h"
#include "ui/widgets/pv-widget.h"

#define MAX_CHARACTERS 60
#define SPACING 4

typedef enum
{
  LENS_STEP,
  LENS_BOUNDARIES,
  LENS_ASIDE,
  LENS_ISOLATED,
  LENS_HIGHLIGHT,
  N_LENSES,
} Lens;

static const struct
{
  const char *end_action;
  const char *end_name;
} lenses[N_LENSES] = {
  [LENS_STEP] = { .end_action = "win.step-only", .end_name = N_ ("Show what is outside the step") },
  [LENS_BOUNDARIES] = { .end_action = "win.boundaries-only",
                        .end_name = N_ ("Show what is between the boundaries") },
  [LENS_ASIDE] = { .end_action = "win.bring-back", .end_name = N_ ("Bring back what was set aside") },
  [LENS_ISOLATED] = { .end_action = "win.end-isolation", .end_name = N_ ("End the isolation") },
  [LENS_HIGHLIGHT] = { .end_action = "win.end-highlight", .end_name = N_ ("End the highlight") },
};

struct _PvLensBar
{
  GtkBox parent_instance;

  PvGraphView *graph_view;
  GtkLabel *labels[N_LENSES];
};

G_DEFINE_FINAL_TYPE (PvLensBar, pv_lens_bar, GTK_TYPE_BOX)

/* NULL for one that is not in use. */
static char *
describe (Lens lens, const PvFilter *filter, const PvPicture *picture)
{
  const PvPins *scopes = lens == LENS_ASIDE ? filter->aside : filter->isolated;
  g_autofree char *names = scopes ? pv_scopes_describe (scopes) : NULL;

  switch (lens)
    {
    case LENS_STEP:
      /* That is the usual view of a model, and the legend tells of it. */
      return g_strdup (filter->step_only && !picture->layout->tree->is_folded ? _ ("Step only") : NULL);
    case LENS_BOUNDARIES:
      return g_strdup (filter->boundaries_only ? _ ("Device boundaries only") : NULL);
    case LENS_ASIDE:
      return names ? g_strdup_printf (_ ("Set aside: %s"), names) : NULL;
    case LENS_ISOLATED:
      if (!names)
        return NULL;
      return g_strdup_printf (ngettext ("Within %u edge of %s", "Within %u edges of %s", filter->radius),
                              filter->radius, names);
    case LENS_HIGHLIGHT:
      return pv_highlight_dup_title (&picture->overlay.highlight, picture->study);
    case N_LENSES:
      break;
    }
  g_return_val_if_reached (NULL);
}

static void
update (PvLensBar *self)
{
  const PvPicture *picture = pv_graph_view_get_picture (self->graph_view);
  const PvView *view = pv_workspace_get_view (pv_graph_view_get_workspace (self->graph_view));
  gboolean has_any = FALSE;

  for (Lens lens = 0; lens < N_LENSES; lens++)
    {
      g_autofree char *text = picture ? describe (lens, &view->filter, picture) : NULL;

      if (text)
        gtk_label_set_text (self->labels[lens], text);
      gtk_widget_set_visible (gtk_widget_get_parent (GTK_WIDGET (self->labels[lens])), text != NULL);
      has_any |= text != NULL;
    }
  gtk_widget_set_visible (GTK_WIDGET (self), has_any);
}

void
pv_lens_bar_attach (PvLensBar *self, PvGraphView *graph_view)
{
  g_return_if_fail (PV_IS_LENS_BAR (self));
  g_return_if_fail (PV_IS_GRAPH_VIEW (graph_view));

  self->graph_view = g_object_ref (graph_view);
  pv_listen (graph_view, "picture-changed", update, self);
}

static void
pv_lens_bar_finalize (GObject *object)
{
  g_clear_object (&PV_LENS_BAR (object)->graph_view);
  G_OBJECT_CLASS (pv_lens_bar_parent_class)->finalize (object);
}

static void
pv_lens_bar_class_init (PvLensBarClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = pv_lens_bar_finalize;
}

static void
add_button (GtkContainer *row, const char *icon, const char *action, const char *name)
{
  GtkWidget *button = gtk_button_new_from_icon_name (icon, GTK_ICON_SIZE_MENU);

  g_object_set (button, "visible", TRUE, "relief", GTK_RELIEF_NONE, "focus-on-click", FALSE, "action-name",
                action, NULL);
  pv_widget_describe (button, name);
  gtk_container_add (row, button);
}

static void
pv_lens_bar_init (PvLensBar *self)
{
  g_object_set (self, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", SPACING, NULL);
  for (Lens lens = 0; lens < N_LENSES; lens++)
    {
      GtkContainer *row = g_object_new (GTK_TYPE_BOX, "halign", GTK_ALIGN_CENTER, NULL);

      self->labels[lens] = g_object_new (GTK_TYPE_LABEL, "visible", TRUE, "ellipsize", PANGO_ELLIPSIZE_MIDDLE,
                                         "max-width-chars", MAX_CHARACTERS, "margin-end", SPACING, NULL);
      gtk_container_add (row, GTK_WIDGET (self->labels[lens]));
      if (lens == LENS_ISOLATED)
        {
          add_button (row, "list-remove-symbolic", "win.narrow-isolation", _ ("Narrower"));
          add_button (row, "list-add-symbolic", "win.widen-isolation", _ ("Wider"));
        }
      add_button (row, "window-close-symbolic", lenses[lens].end_action, _ (lenses[lens].end_name));
      pv_style_set_class (GTK_WIDGET (row), "lens", TRUE);
      gtk_container_add (GTK_CONTAINER (self), GTK_WIDGET (row));
    }
}
