/* Joins neighbours on one device, so that what passes between them is never stored. */
#pragma once

#include "core/program/pv-program.h"

/* Fuses the instructions of @program in place, and then marks its constants. A buffer that is sent, fetched
 * or read twice stays as it is. */
void pv_fuse (PvProgram *program, guint n_devices);
