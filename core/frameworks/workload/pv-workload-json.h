/* Workloads: a machine, and a graph whose costs are given. docs/formats.md has the format. */
#pragma once

#include "core/device/pv-machine.h"
#include "core/formats/pv-json.h"
#include "core/graph/pv-graph.h"

/* Whether the object is meant as one, however faulty. */
gboolean pv_workload_json_sniff (const json_t *json);

/* Its devices are planned. */
PvMachine *pv_workload_json_read_machine (json_t *json, GError **error);

/* See core/frameworks/workload/pv-given.h for its nodes. */
PvGraph *pv_workload_json_read_graph (json_t *json, GError **error);

/* Adds a sentence to @notes for each key that the two readers skip. @machine is the workload's. */
void pv_workload_json_note_slips (json_t *json, const PvMachine *machine, GPtrArray *notes);
