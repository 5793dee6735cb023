/* Makes the calls that change a disk fail on demand, by standing in for them in the C library. */
#pragma once

#include <glib.h>

typedef enum
{
  PV_FAULT_ONCE,  /* one call finds the disk full */
  PV_FAULT_DEATH, /* no call has any effect from then on, not even to clean up: as if the process were killed
                   */
} PvFault;

/* @n_spared calls succeed first. */
void pv_failing_disk_arm (PvFault fault, int n_spared);

/* Whether the fault has struck. */
gboolean pv_failing_disk_disarm (void);

/* NFS, for one, cannot exchange two folders. */
void pv_failing_disk_allow_exchange (gboolean is_allowed);
