/* Shows the selection, and edits it. */
#pragma once

#include "ui/inspector/pv-form.h"

#define PV_TYPE_INSPECTOR (pv_inspector_get_type ())
G_DECLARE_FINAL_TYPE (PvInspector, pv_inspector, PV, INSPECTOR, GtkScrolledWindow)

void pv_inspector_attach (PvInspector *self, PvRunner *runner, PvGraphView *graph_view);

/* Focuses a node's value, or else its first input or attribute. */
void pv_inspector_start_editing (PvInspector *self);

void pv_inspector_start_renaming (PvInspector *self);

/* The parts of the form, a file each. */
void pv_inspect_group (PvForm *form, const GArray *scopes);
void pv_inspect_prediction (PvForm *form);
void pv_inspect_inputs (PvForm *form, guint node);
void pv_inspect_attrs (PvForm *form, guint node);
void pv_inspect_outputs (PvForm *form, guint node);

/* @node is PV_NONE for a group. The second takes the place of the inputs and the attributes. */
void pv_inspect_lineage (PvForm *form, guint node);
void pv_inspect_inlined (PvForm *form, guint node);
