/* Says what a placer proposes, and offers to apply it. The bar shows itself while there is a proposal. */
#pragma once

#include <gtk/gtk.h>

#include "ui/state/pv-workspace.h"

#define PV_TYPE_PROPOSAL_BAR (pv_proposal_bar_get_type ())
G_DECLARE_FINAL_TYPE (PvProposalBar, pv_proposal_bar, PV, PROPOSAL_BAR, GtkBox)

/* Makes the bar follow @workspace, of which it keeps no reference. @menus is built from menus.ui. Call it
 * once. */
void pv_proposal_bar_attach (PvProposalBar *self, GtkBuilder *menus, PvWorkspace *workspace);
