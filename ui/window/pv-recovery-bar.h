/* Asks whether to recover or to discard the unsaved work that a crash has left.
 *
 * Signals:
 *   recover-requested   the user wants the work back; the bar stays until the orphan is taken
 */
#pragma once

#include <gtk/gtk.h>

#include "core/jobs/pv-recovery.h"

#define PV_TYPE_RECOVERY_BAR (pv_recovery_bar_get_type ())
G_DECLARE_FINAL_TYPE (PvRecoveryBar, pv_recovery_bar, PV, RECOVERY_BAR, GtkInfoBar)

/* Looks for work that a crash has left. The bar shows itself if there is any, and otherwise hides. */
void pv_recovery_bar_offer (PvRecoveryBar *self);

/* Hides the bar, and returns the work that was on offer, or NULL. The caller owns the result. */
PvRecovery *pv_recovery_bar_steal_orphan (PvRecoveryBar *self);
