/* Lays the buffers that a step fills out in one block for each device, reusing the space of those that are
 * dead. */
#pragma once

#include "core/program/pv-program.h"

typedef struct
{
  gsize size;
  guint largest; /* the buffer to blame if there is no room; PV_NONE if there is none */
} PvWorkspace;

/* Fills @workspaces, by device, and returns a new array with the offset of each buffer that @is_in_workspace.
 */
gsize *pv_memory_lay_out (const PvProgram *program, const guint8 *is_in_workspace, PvWorkspace *workspaces,
                          guint n_devices);
