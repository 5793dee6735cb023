/* Builds the inspector's rows. Each editor turns what the user enters into an edit of the workspace. */
#pragma once

#include <gtk/gtk.h>

#include "ui/state/pv-graph-view.h"
#include "ui/state/pv-runner.h"

/* What a row is about. Strings are interned. */
typedef struct
{
  PvGraphView *graph_view;
  PvRunner *runner;
  PvPin subject;
  gboolean is_group;
  const char *key; /* such as the name of an attribute */
  guint index;     /* such as that of an input */
  PvDType dtype;   /* of the placeholder, in the rows of its feed */
} PvRow;

/* An item of a combo box. Its @id does not depend on the language. */
typedef struct
{
  const char *id;
  const char *label; /* not yet translated */
} PvChoice;

/* NULL, with no error, if there is nothing to change. */
typedef PvDocument *(*PvRowFunc) (const PvRow *row, const char *text, GError **error);

typedef struct
{
  GtkGrid *grid;
  int n_rows;
  int first_to_edit; /* the row of the inputs or the attributes, or else the one after the name */
  const PvPicture *picture;
  PvRow row; /* editors get a copy, so set its key and index before adding one */
} PvForm;

/* That of the last run, if it was of the placement on show; else NULL. */
const PvTimeline *pv_form_get_timeline (const PvForm *self);

void pv_form_add_heading (PvForm *self, const char *text);

/* Ends a list that was cut short by saying how much is missing. */
void pv_form_add_overflow (PvForm *self, guint count, guint max_shown);

/* With no @label these take the whole width. @style is a class of style.css, or NULL. */
GtkWidget *pv_form_add (PvForm *self, const char *label, GtkWidget *widget);
GtkWidget *pv_form_add_text (PvForm *self, const char *label, const char *text, const char *style);

/* A badge for the device, and what else there is to say. */
void pv_form_add_device (PvForm *self, const char *label, guint device, const char *remark);

/* A line that names a tensor and goes to its node, with its type and shape; below it, its copy unless
 * PV_NONE. */
void pv_form_add_tensor (PvForm *self, PvEndpoint tensor, guint copy, gboolean is_incoming);
void pv_form_add_copy (PvForm *self, const PvCopy *copy, gboolean is_incoming);

/* The way to the dialog for input sizes, unless all of those are known. */
void pv_form_add_sizes_link (PvForm *self);

/* Commits on Enter and on losing the focus. A refusal shows below it, and the text stays. */
GtkEntry *pv_form_add_entry (PvForm *self, const char *label, const char *name, const char *text,
                             PvRowFunc func);

/* Shows that refusal, or a remark, as the user types. */
void pv_form_show_remark (GtkEntry *entry, const char *text, gboolean is_error);

/* Adds a combo box of @words, which end in NULL and are shown as they are. @current is added if it is none of
 * them. @func gets the word that is chosen. */
void pv_form_add_words (PvForm *self, const char *label, const char *const *words, const char *current,
                        PvRowFunc func);

/* Adds a combo box of @choices, which end in one without an id. @func gets the id of the one that is chosen.
 */
void pv_form_add_choices (PvForm *self, const char *label, const PvChoice *choices, const char *current_id,
                          PvRowFunc func);

/* Adds a check button. @func gets "true" or "false". */
void pv_form_add_check (PvForm *self, const char *label, gboolean is_active, PvRowFunc func);

/* In a row with any buttons just before it. @callback takes the PvRow, then the button. */
GtkWidget *pv_form_add_button (PvForm *self, const char *label,
                               void (*callback) (const PvRow *row, GtkWidget *button));

const PvStudy *pv_row_get_study (const PvRow *row);
PvDocument *pv_row_get_document (const PvRow *row);

/* Edits, or tells the workspace of the refusal and returns FALSE. */
gboolean pv_row_commit (const PvRow *row, PvRowFunc func, const char *text);

/* Keeps a copy of @row with a widget that outlasts the form, for a chooser's callback to find. */
void pv_row_attach (const PvRow *row, GtkWidget *widget);
const PvRow *pv_row_from_widget (GtkWidget *widget);
