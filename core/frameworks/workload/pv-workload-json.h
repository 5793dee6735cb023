/* Workloads: a machine, and a graph whose costs are given. docs/formats.md has the format. */
#pragma once

#include "core/device/pv-machine.h"
#include "core/formats/pv-json.h"
#include "core/graph/pv-graph.h"

/* Whether the object @json is meant as a workload, however faulty. */
gboolean pv_workload_json_sniff (const json_t *json);

/* A new machine from the devices and the link of a workload. Its devices are planned. */
PvMachine *pv_workload_json_read_machine (json_t *json, GError **error);

/* A new graph from the nodes of a workload; see core/frameworks/workload/pv-given.h for what they become. */
PvGraph *pv_workload_json_read_graph (json_t *json, GError **error);

/* Adds a sentence to @notes for each key of the workload @json that reading skips. @machine is the
 * workload's. */
void pv_workload_json_note_slips (json_t *json, const PvMachine *machine, GPtrArray *notes);
