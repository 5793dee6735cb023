/* Joins neighbours on one device, so that what passes between them is never stored. */
#pragma once

#include "core/program/pv-program.h"

/* Whatever is sent, fetched or read twice stays as it is. Leaves @program with its constants found. */
void pv_fuse (PvProgram *program, guint n_devices);
