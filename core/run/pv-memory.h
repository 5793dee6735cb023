/* Lays the buffers that a step fills out in one block for each device, reusing the space of those that are
 * dead. */
#pragma once

#include "core/program/pv-program.h"

typedef struct
{
  gsize size;
  guint largest; /* the buffer to blame if there is no room; PV_NONE if there is none */
} PvWorkspace;

/* Fills @workspaces, which has @n_devices elements. It returns the offset of each buffer that
 * @is_in_workspace: an array by buffer, which the caller frees with g_free(). */
gsize *pv_memory_lay_out (const PvProgram *program, const guint8 *is_in_workspace, PvWorkspace *workspaces,
                          guint n_devices);
