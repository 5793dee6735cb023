/* Shows the selection, and edits it. */
#pragma once

#include "ui/inspector/pv-form.h"

#define PV_TYPE_INSPECTOR (pv_inspector_get_type ())
G_DECLARE_FINAL_TYPE (PvInspector, pv_inspector, PV, INSPECTOR, GtkScrolledWindow)

/* Makes the widget follow @runner and @graph_view, and keeps a reference to both. Call it once. */
void pv_inspector_attach (PvInspector *self, PvRunner *runner, PvGraphView *graph_view);

/* Focuses a node's value, or else its first input or attribute. */
void pv_inspector_start_editing (PvInspector *self);

/* Focuses the name of the selection, and selects its last part. */
void pv_inspector_start_renaming (PvInspector *self);

/* Adds the devices, the time, the variables and the copies of the selection. */
void pv_inspect_group (PvForm *form);

/* Adds the devices, the variables and the copies of all that is on show. */
void pv_inspect_whole_graph (PvForm *form);

/* Adds a card for each finding, or a line that says that they are on their way. */
void pv_inspect_findings (PvForm *form);

/* Adds all that there is to say of the picture's selected copy. */
void pv_inspect_copy (PvForm *form);

/* Adds the predicted time and memory of the step, if there is a prediction. */
void pv_inspect_prediction (PvForm *form);

/* Adds an entry for each input of @node, and one for another input. */
void pv_inspect_inputs (PvForm *form, guint node);

/* Adds the editors of the attributes of @node, and of its value or its feed. */
void pv_inspect_attrs (PvForm *form, guint node);

/* Adds the outputs of @node and their copies, and after a run their values. */
void pv_inspect_outputs (PvForm *form, guint node);

/* Adds what there is to say of the function that the subject is in, or calls. @node is PV_NONE for a group.
 */
void pv_inspect_lineage (PvForm *form, guint node);

/* Adds the inputs and the attributes of a @node that cannot be edited, as text. */
void pv_inspect_inlined (PvForm *form, guint node);
