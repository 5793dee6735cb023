/* Builds the inspector's rows. Each editor turns what the user enters into an edit of the workspace. */
#pragma once

#include <gtk/gtk.h>

#include "ui/state/pv-advisor.h"
#include "ui/state/pv-graph-view.h"
#include "ui/state/pv-runner.h"

/* What a row is about. Strings are interned. */
typedef struct
{
  PvGraphView *graph_view;
  PvRunner *runner;
  PvAdvisor *advisor;
  PvCopyName copy;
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

/* The timeline of the last run, or NULL unless that was of the placement on show. It is borrowed. */
const PvTimeline *pv_form_get_timeline (const PvForm *self);

/* Adds the heading of a section. */
void pv_form_add_heading (PvForm *self, const char *text);

/* Ends a list that was cut short by saying how much is missing. */
void pv_form_add_overflow (PvForm *self, guint count, guint max_shown);

/* Adds @widget beside @label, or across the whole width if that is NULL. Returns @widget, which now belongs
 * to the form. */
GtkWidget *pv_form_add (PvForm *self, const char *label, GtkWidget *widget);

/* Adds @text beside @label, or across the whole width if that is NULL. @style is a class of style.css, or
 * NULL. The result belongs to the form. */
GtkWidget *pv_form_add_text (PvForm *self, const char *label, const char *text, const char *style);

/* Adds a badge for @device, which may be PV_NONE, followed by @remark. @label may be NULL. */
void pv_form_add_device (PvForm *self, const char *label, guint device, const char *remark);

/* Adds a line with the name, the type and the shape of @tensor, which links to its node. Unless @copy is
 * PV_NONE, the copy between devices with that index follows. */
void pv_form_add_tensor (PvForm *self, PvEndpoint tensor, guint copy, gboolean is_incoming);

/* Adds a line with the type and the shape of @tensor, which links to its node. */
void pv_form_add_shape (PvForm *self, PvEndpoint tensor);

/* Adds a link to @node, with its short name. */
void pv_form_add_node (PvForm *self, guint node);

/* Adds a line with the tensor, the route and the size of @copy, which links to it. */
void pv_form_add_copy_link (PvForm *self, const PvCopy *copy);

/* Adds a box of that @style, and returns a form for what goes into it. */
PvForm pv_form_add_box (PvForm *self, const char *style);

/* Adds @text under a @title that the user can open. */
void pv_form_add_expander (PvForm *self, const char *title, const char *text);

/* Adds a line that says where @copy comes from if @is_incoming, and else where it goes. */
void pv_form_add_copy (PvForm *self, const PvCopy *copy, gboolean is_incoming);

/* Adds a link to the dialog for input sizes, unless all of those are known. */
void pv_form_add_sizes_link (PvForm *self);

/* Adds an entry that calls @func on Enter and on losing the focus. A refusal shows below it, and the text
 * stays. @name is for screen readers, and @label may be NULL. The result belongs to the form. */
GtkEntry *pv_form_add_entry (PvForm *self, const char *label, const char *name, const char *text,
                             PvRowFunc func);

/* Shows @text below an @entry that pv_form_add_entry() made, or with "" hides what is there. */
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

/* Adds a button, in one row with any buttons just before it. @callback may be NULL. The result belongs to the
 * form. */
GtkWidget *pv_form_add_button (PvForm *self, const char *label,
                               void (*callback) (const PvRow *row, GtkWidget *button));

/* The workspace's present study, which may be ahead of the form's picture. It is borrowed. */
const PvStudy *pv_row_get_study (const PvRow *row);

/* The document of the workspace's present study. It is borrowed. */
PvDocument *pv_row_get_document (const PvRow *row);

/* Makes the edit that @func gives for @text. If that is refused, tells the workspace and returns FALSE. */
gboolean pv_row_commit (const PvRow *row, PvRowFunc func, const char *text);

/* Keeps a copy of @row with a widget that outlasts the form, for a chooser's callback to find. */
void pv_row_attach (const PvRow *row, GtkWidget *widget);

/* The row that @widget edits, or that pv_row_attach() gave it. It belongs to @widget. */
const PvRow *pv_row_from_widget (GtkWidget *widget);
